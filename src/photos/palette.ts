/** Okabe and Ito's colours, which stay apart under colour blindness, with white for their black. */
export const PALETTE: readonly string[] = [
  "#e69f00",
  "#56b4e9",
  "#f0e442",
  "#cc79a7",
  "#009e73",
  "#d55e00",
  "#0072b2",
  "#ffffff",
];

export function classColor(classId: number): string {
  return PALETTE[classId % PALETTE.length]!;
}
