import type { Monitored, OnProgress } from "../../files/progress.js";

/** Every run would repeat the warnings about the data, so each is passed on once, and kept. */
export class Warnings {
  readonly texts = new Set<string>();
  readonly monitor: Monitored & { onProgress: OnProgress };

  constructor({ onProgress, signal }: Monitored) {
    this.monitor = {
      signal,
      onProgress: (event) => {
        if (event.kind === "warning" && this.texts.has(event.text)) return;
        if (event.kind === "warning") this.texts.add(event.text);
        onProgress?.(event);
      },
    };
  }

  readonly warn = (text: string): void => this.monitor.onProgress({ kind: "warning", text });
}
