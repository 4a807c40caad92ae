import { relative } from "node:path";
import type { TidyTable, Value } from "../../files/csv.js";
import { rounded } from "../../lists/numbers.js";
import type { TrialDish } from "./results.js";

function roundedIfAny(value: number | undefined, decimals: number): Value {
  return value === undefined ? undefined : rounded(value, decimals);
}

/** `seeds`, and where there are any, `stages` and `gaps`. Photos are named relative to `root`. */
export function seedTables(
  dishes: readonly TrialDish[],
  stageNames: readonly string[],
  root: string,
): TidyTable[] {
  const seeds = dishes.flatMap(({ name, seeds }) => seeds.map((seed) => ({ dish: name, seed })));
  const hasPhotos = seeds.some(({ seed }) => seed.photo);
  const tables: TidyTable[] = [
    {
      name: "seeds",
      columns: [
        "dish",
        "seed",
        "x",
        "y",
        "status",
        "after",
        "by",
        "confidence",
        hasPhotos ? "photo" : "corrected",
      ],
      rows: seeds.map(
        ({ dish, seed: { seed, x, y, status, after, by, confidence, corrected, photo } }) => [
          ...[
            dish,
            seed,
            roundedIfAny(x, 1),
            roundedIfAny(y, 1),
            status,
            after,
            by,
            roundedIfAny(confidence, 3),
          ],
          hasPhotos ? photo && relative(root, photo) : Boolean(corrected),
        ],
      ),
    },
    {
      name: "stages",
      columns: ["dish", "seed", "stage", "reached", "after", "by", "confidence"],
      rows: (stageNames.length > 1 ? seeds : []).flatMap(({ dish, seed: { seed, stages } }) =>
        stages.map(({ after, by, confidence }, at) => [
          dish,
          seed,
          stageNames[at],
          by !== undefined,
          after,
          by,
          roundedIfAny(confidence, 3),
        ]),
      ),
    },
    {
      name: "gaps",
      columns: ["dish", "photo", "reason"],
      rows: dishes.flatMap(({ name, gaps }) =>
        gaps.map(({ photo, reason }) => [name, relative(root, photo), reason]),
      ),
    },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}
