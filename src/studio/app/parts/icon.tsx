import type { VNode } from "preact";

/** Strokes on a grid of 16. */
const PATHS = {
  check: "M3 8.5 6.5 12 13 4.5",
  close: "m4 4 8 8m0-8-8 8",
  left: "M10 3 5 8l5 5",
  right: "m6 3 5 5-5 5",
  undo: "M5.5 3 2.5 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  redo: "m10.5 3 3 3-3 3M13 6H6.5a3.5 3.5 0 0 0 0 7H9",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6m4 0h3.5V6m0 4v3.5H10m-4 0H2.5V10",
  play: "M5 3v10l8-5z",
  pause: "M5.5 3v10m5-10v10",
  download: "M8 2.5V10M4.5 7 8 10.5 11.5 7M3 13.5h10",
  trash: "M3 4.5h10M6.5 4.5v-2h3v2m-5 0 .5 9h6l.5-9",
  edit: "m3 13 .7-3 7-7L13 5.3l-7 7z",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
