import type { TidyTable } from "../../files/csv.js";
import type { SurveyAnalysis } from "../../stats/survey/plots.js";
import { bounded, reasonsText, tidyTable } from "../tidy.js";

/** Every table has a row per group of plants. Densities are per square metre. */
export function surveyTables(analysis: SurveyAnalysis): TidyTable[] {
  const { treatments, plots, groups, comparisons } = analysis;
  const treatmentRecords = treatments.flatMap((treatment) =>
    treatment.plants.map((plants, group) => ({
      treatment: treatment.label,
      levels: treatment.levels,
      isControl: treatment.isControl,
      plots: treatment.plots,
      photos: treatment.photos,
      area: treatment.area,
      species: plants.group,
      kind: groups[group]!.kind,
      count: plants.count,
      ...bounded("density", plants.density, plants.interval),
      ...bounded("percentControl", plants.percentControl, plants.percentControlInterval),
      letters: plants.letters,
      reasons: reasonsText(plants.reasons),
    })),
  );
  const plotRecords = plots.flatMap((plot) =>
    plot.plants.map(({ group: species, count, density }, group) => ({
      plot: plot.name,
      levels: plot.levels,
      treatment: treatments[plot.treatment]!.label,
      ...(plot.block !== null && { block: plot.block }),
      photos: plot.photos,
      area: plot.area,
      species,
      kind: groups[group]!.kind,
      count,
      density,
    })),
  );
  const testRecords = comparisons.map(({ group, test, dispersion, reason }) => ({
    species: group,
    df: test?.df,
    residualDf: test?.residualDf,
    f: test?.f,
    p: test?.p,
    dispersion,
    reason,
  }));
  const pairRecords = comparisons.flatMap(({ group, pairs }) =>
    pairs.map(({ first, second, difference, p }) => ({
      species: group,
      first: treatments[first]!.label,
      second: treatments[second]!.label,
      differenceOnTestScale: difference,
      adjustedP: p,
    })),
  );
  return [
    tidyTable("treatments", treatmentRecords),
    tidyTable("plots", plotRecords),
    tidyTable("tests", testRecords),
    tidyTable("pairs", pairRecords),
  ];
}
