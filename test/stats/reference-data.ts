import { existsSync, readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { groupsOf } from "../../src/lists/group.js";
import { dishFromCounts } from "../../src/stats/dish.js";

const folder = new URL("../../../shared/data/counts/", import.meta.url);
export const hasReferenceData = existsSync(folder);

export function referenceSet(name, keep = (row) => Boolean(row)) {
  const read = (ending) => readFileSync(new URL(`${name}.${ending}`, folder), "utf8");
  const expected = JSON.parse(read("expected.json"));
  const rows = parse(read("counts.csv"), { columns: true, cast: true }).filter(keep);
  const dishes = groupsOf(rows, (row) => row.dish).map((looks) =>
    dishFromCounts({
      name: String(looks[0].dish),
      seeds: looks[0].seeds,
      levels: Object.fromEntries(expected.treatmentColumns.map((key) => [key, looks[0][key]])),
      counts: looks.map((look) => ({ time: look.time, count: look.new })),
    }),
  );
  return { expected, dishes };
}
