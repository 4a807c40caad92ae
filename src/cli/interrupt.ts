import { clearProgress } from "./output.js";

const INTERRUPTED_EXIT_CODE = 130;

/** Aborts on the first Ctrl-C or termination, so that work can be saved. A later one ends the process. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAt = Infinity;
  const stop = (): void => {
    // npm passes on the Ctrl-C that the terminal has already sent, so one press arrives twice.
    if (performance.now() - firstAt > 1000) process.exit(INTERRUPTED_EXIT_CODE);
    if (controller.signal.aborted) return;
    firstAt = performance.now();
    clearProgress();
    console.error("Stopping. Press Ctrl-C again to quit without saving.");
    process.exitCode = INTERRUPTED_EXIT_CODE;
    controller.abort();
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return controller.signal;
}
