import type { OnProgress } from "../../files/progress.js";

/** What a trial has to tell its user, passed on at once and kept for the report. */
export class Messages {
  readonly notes: string[] = [];
  readonly warnings: string[] = [];

  constructor(private readonly onProgress?: OnProgress) {}

  note(text: string): void {
    this.notes.push(text);
    this.onProgress?.({ kind: "note", text });
  }

  warn(text: string): void {
    this.warnings.push(text);
    this.onProgress?.({ kind: "warning", text });
  }
}
