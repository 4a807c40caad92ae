/** What a long command tells its caller as it works. The CLI draws these on stderr. */
export type ProgressEvent =
  | { kind: "note"; text: string }
  | { kind: "warning"; text: string }
  | { kind: "progress"; task: string; fraction: number; detail?: string; secondsLeft?: number };

export type OnProgress = (event: ProgressEvent) => void;

/** Options that every long command takes. */
export interface Monitored {
  onProgress?: OnProgress;
  /** Stops the work at the next safe point. */
  signal?: AbortSignal;
}
