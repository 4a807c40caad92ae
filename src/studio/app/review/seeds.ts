import { hoursText, STATUS_COLORS } from "../../../report/trial/seed-status.js";
import type { Outcome } from "../../../tracking/dish.js";
import type { Circle } from "../../../tracking/pose.js";
import type { ReviewedSeed } from "../../../workflows/project/review.js";
import type { CallOutput } from "../../calls/all.js";

export type Film = CallOutput<"film">;
export type SeedInDish = ReviewedSeed & { dish: string };

export const NO_SEED_COLOR = "#8b9490";

export function placeOf({ places }: Film, seed: number, look: number): Circle | undefined {
  const [x, y, radius] = places[seed]?.slice(3 * look, 3 * look + 3) ?? [];
  return radius === undefined ? undefined : { x: x!, y: y!, radius };
}

/** The first look at which a seed had germinated or was gone, or else the last. */
export function eventLook({ looks }: Film, outcome: Outcome | undefined): number {
  const { status, after = 0, by = Infinity } = outcome ?? {};
  const look = looks.findIndex((hours) => (status === "lost" ? hours > after : hours >= by));
  return look < 0 ? looks.length - 1 : look;
}

export function colorAt(outcome: Outcome | undefined, hours: number): string {
  if (!outcome) return NO_SEED_COLOR;
  if (outcome.status === "lost" && hours > outcome.after) return STATUS_COLORS.lost;
  return STATUS_COLORS[hours >= (outcome.by ?? Infinity) ? "germinated" : "ungerminated"];
}

export function outcomeText(outcome: Outcome | undefined): string {
  if (!outcome) return "Not a seed";
  if (outcome.status === "lost") return `Lost after ${hoursText(outcome.after)}`;
  return outcome.by === undefined ? "Not germinated" : `Germinated by ${hoursText(outcome.by)}`;
}
