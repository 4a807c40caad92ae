import type { Treatment } from "../design.js";
import { someOf } from "../wording.js";
import { mostLettered, type Outcome } from "./compare.js";

/** What a design kept the comparison from doing. `unit` is "dish" or "plot". */
export function designWarnings(
  treatments: readonly Treatment<{ block?: string | null }>[],
  { reason, blocked }: Outcome,
  unit: string,
): string[] {
  const warnings: string[] = [];
  const single = treatments.filter(({ units }) => units.length === 1).map(({ label }) => label);
  if (single.length > 0) {
    const which = single.length === treatments.length ? "" : ` (${someOf(single)})`;
    warnings.push(
      `Treatments with one ${unit}${which} are described, not tested, and their intervals leave ` +
        `out the variation from ${unit} to ${unit}.`,
    );
  }
  if (reason) return warnings;
  const blocks = new Set(treatments.flatMap(({ units }) => units.map(({ block }) => block)));
  if (blocks.size > 1 && !blocked) {
    warnings.push("Blocks were left out of the tests: too few treatments share a block.");
  }
  if (treatments.length - single.length > mostLettered) {
    warnings.push(
      `With over ${mostLettered} treatments there are no letters; only pairs with a control are tested.`,
    );
  }
  return warnings;
}
