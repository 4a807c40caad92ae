import type { Monitored, ProgressEvent } from "../files/progress.js";

const BAR_WIDTH = 24;
/** Seconds between redraws: often on a terminal, seldom in a log file. */
const REDRAW_SECONDS = process.stderr.isTTY ? 0.1 : 15;

function clock(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

function progressLine(event: Extract<ProgressEvent, { kind: "progress" }>): string {
  const filled = Math.round(Math.min(1, event.fraction) * BAR_WIDTH);
  return [
    event.task,
    `[${"#".repeat(filled).padEnd(BAR_WIDTH, "-")}]`,
    `${Math.floor(event.fraction * 100)}%`,
    event.secondsLeft === undefined ? "" : `${clock(event.secondsLeft)} left`,
    event.detail ?? "",
  ]
    .filter(Boolean)
    .join("  ");
}

let barIsOpen = false;

export function clearProgress(): void {
  if (barIsOpen) process.stderr.write("\r\x1b[K");
  barIsOpen = false;
}

/** Draws a command's progress on stderr. */
export function terminalMonitor(): Required<Pick<Monitored, "onProgress">> {
  let drawnAt = performance.now();
  return {
    onProgress(event) {
      if (event.kind !== "progress") {
        clearProgress();
        console.error(event.kind === "warning" ? `Warning: ${event.text}` : event.text);
        return;
      }
      if (performance.now() - drawnAt < REDRAW_SECONDS * 1000) return;
      drawnAt = performance.now();
      if (!process.stderr.isTTY) return console.error(progressLine(event));
      clearProgress();
      process.stderr.write(progressLine(event).slice(0, process.stderr.columns - 1));
      barIsOpen = true;
    },
  };
}

/** Prints a result on stdout: as one JSON object under `--json`, otherwise as `describe` words it. */
export function printResult<T>(
  result: T,
  json: boolean | undefined,
  describe: (result: T) => string,
): void {
  clearProgress();
  console.log(json ? JSON.stringify(result, null, 2) : describe(result));
}

/** Aligns rows under their header: columns of names to the left, the others to the right. */
export function textTable(rows: readonly (readonly string[])[], nameColumns = 1): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell[column < nameColumns ? "padEnd" : "padStart"](widths[column]!))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
