import type { Outcome } from "../../tracking/dish.js";
import { fixed } from "../format.js";
import type { KeyEntry } from "./marked-photo.js";

/** From Okabe and Ito's palette, light enough for dark paper and soil. */
export const STATUS_COLORS: Record<Outcome["status"], string> = {
  germinated: "#e69f00",
  ungerminated: "#56b4e9",
  lost: "#cc79a7",
};

export const STATUS_KEY: KeyEntry[] = [
  { label: "Germinated", color: STATUS_COLORS.germinated },
  { label: "Not germinated", color: STATUS_COLORS.ungerminated },
  { label: "Lost", color: STATUS_COLORS.lost },
];

export function hoursText(hours: number): string {
  return `${+hours.toFixed(2)} h`;
}

export function describeOutcome({ status, after, by, confidence }: Outcome): string {
  const verdicts = {
    germinated:
      by === after
        ? "germinated before the first photo"
        : `germinated between ${hoursText(after)} and ${hoursText(by ?? 0)}`,
    ungerminated: `not germinated by ${hoursText(after)}`,
    lost: `lost after ${hoursText(after)}`,
  };
  return `${verdicts[status]} (confidence ${fixed(confidence, 2)})`;
}
