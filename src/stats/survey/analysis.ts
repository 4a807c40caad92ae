import { InputError } from "../../files/errors.js";
import { mean, smallest, sumOf } from "../../lists/numbers.js";
import { designWarnings } from "../comparisons/cautions.js";
import { alphaOf, compareTreatments, type Outcome } from "../comparisons/compare.js";
import { designOf, type Treatment } from "../design.js";
import { settle } from "../reasons.js";
import type { Reasons } from "../results.js";
import {
  densityBounds,
  dispersionOf,
  meanDensity,
  patchinessOf,
  ratioBounds,
  type Tally,
} from "./densities.js";
import { surveyFinding, surveyMethods } from "./narrative.js";
import type {
  GroupDensity,
  PlantGroup,
  Plot,
  PlotResult,
  SurveyAnalysis,
  SurveyComparison,
  SurveyOptions,
} from "./plots.js";

function plantGroups(plots: readonly Plot[], crop: readonly string[]): PlantGroup[] {
  const seen = plots.flatMap(({ photos }) => photos.flatMap(({ counts }) => Object.keys(counts)));
  const species = [...new Set(seen)];
  const isCrop = (name: string): boolean =>
    crop.some((c) => c.toLowerCase() === name.toLowerCase());
  return [
    { name: "All weeds", kind: "all weeds" },
    ...species.filter((name) => !isCrop(name)).map((name) => ({ name, kind: "weed" as const })),
    ...species.filter(isCrop).map((name) => ({ name, kind: "crop" as const })),
  ];
}

function summarizePlot(
  { name, levels, block, photos }: Plot,
  groups: readonly PlantGroup[],
): PlotResult {
  if (photos.length === 0) throw new InputError(`Plot ${name} has no photos. Leave it out.`);
  const totals = new Map<string, number>();
  for (const { area, counts } of photos) {
    if (!(area > 0 && area < Infinity)) {
      throw new InputError(`Plot ${name}: a photo's area is ${area}. Give square metres above 0.`);
    }
    for (const [species, count] of Object.entries(counts)) {
      if (!(count >= 0 && count < Infinity)) {
        throw new InputError(`Plot ${name}: ${count} is not a count of ${species}.`);
      }
      totals.set(species, (totals.get(species) ?? 0) + count);
    }
  }
  const area = sumOf(photos, (photo) => photo.area);
  const countOf = (group: PlantGroup): number =>
    group.kind === "all weeds"
      ? sumOf(groups, (other) => (other.kind === "weed" ? countOf(other) : 0))
      : (totals.get(group.name) ?? 0);
  const plants = groups.map((group) => {
    const count = countOf(group);
    return { group: group.name, count, density: count / area };
  });
  return { name, levels, block: block ?? null, treatment: 0, photos: photos.length, area, plants };
}

function analyzeGroup(
  treatments: readonly Treatment<PlotResult>[],
  { name, kind }: PlantGroup,
  position: number,
  options: SurveyOptions,
): { densities: GroupDensity[]; comparison: SurveyComparison; outcome: Outcome } {
  const tallies = treatments.map(({ units }) =>
    units.map(({ plants, area, block }): Tally => ({
      count: plants[position]!.count,
      area,
      block,
    })),
  );
  // The spread of patchy counts grows with their mean, which the logarithm evens out. The offset
  // is one plant in the smallest plot, so that emptiness in a small plot is not over-read.
  const offset = 1 / smallest(tallies.flat(), ({ area }) => area);
  const typicalCount = mean(tallies.flat().map(({ count }) => count));
  const outcome = compareTreatments(
    treatments,
    {
      value: ({ plants }) => Math.log1p(plants[position]!.density / offset),
      stabilized: { limits: [0], samplingVariance: 1 / (1 + typicalCount) },
    },
    options,
  );

  const patchiness = patchinessOf(tallies);
  const densities = treatments.map(({ isControl, control }, at): GroupDensity => {
    const plots = tallies[at]!;
    const untreated = tallies[control ?? -1];
    const obstacles: [boolean, string][] = [
      [kind === "crop", "This is the crop."],
      [isControl, "These are the untreated plots."],
      [!untreated, "There are no untreated plots for this treatment."],
      [!untreated?.some(({ count }) => count > 0), "The untreated plots had none."],
    ];
    const obstacle = obstacles.find(([applies]) => applies)?.[1];
    const ratio = obstacle ? null : ratioBounds(plots, untreated!, patchiness);
    const reasons: Reasons = {};
    if (outcome.letters[at] === null) {
      reasons["letters"] = outcome.reason ?? "This treatment was not compared with every other.";
    }
    return {
      group: name,
      count: sumOf(plots, ({ count }) => count),
      density: meanDensity(plots),
      interval: densityBounds(plots, patchiness),
      percentControl: settle<number>(
        reasons,
        "percentControl",
        obstacle ?? 100 * (1 - meanDensity(plots) / meanDensity(untreated!)),
      ),
      percentControlInterval: settle(
        reasons,
        "percentControlInterval",
        ratio
          ? { low: 100 * (1 - ratio.high), high: 100 * (1 - ratio.low) }
          : (obstacle ?? "The plots vary too much for an interval."),
      ),
      letters: outcome.letters[at]!,
      reasons,
    };
  });
  const [overall] = outcome.anova;
  const test = overall && {
    f: overall.f,
    df: overall.df,
    residualDf: overall.residualDf,
    p: overall.p,
  };
  const { reason, pairs } = outcome;
  const dispersion = dispersionOf(tallies);
  return {
    densities,
    outcome,
    comparison: { group: name, reason, test: test ?? null, dispersion, pairs },
  };
}

/** Densities, percent control and comparisons of a weed survey, with the plot as the unit. */
export function analyzeSurvey(plots: readonly Plot[], options: SurveyOptions = {}): SurveyAnalysis {
  if (plots.length === 0) throw new InputError("There are no plots to analyse.");
  const groups = plantGroups(plots, options.crop ?? []);
  const results = plots.map((plot) => summarizePlot(plot, groups));
  const design = designOf(results, options);
  for (const { position, units } of design.treatments) {
    for (const plot of units) plot.treatment = position;
  }
  const analyzed = groups.map((group, at) => analyzeGroup(design.treatments, group, at, options));
  const treatments = design.treatments.map(({ label, levels, isControl, units }, at) => ({
    label,
    levels,
    isControl,
    plots: units.length,
    photos: sumOf(units, (plot) => plot.photos),
    area: sumOf(units, (plot) => plot.area),
    plants: analyzed.map(({ densities }) => densities[at]!),
  }));

  const { outcome, comparison } = analyzed[0]!;
  const warnings = designWarnings(design.treatments, outcome, "plot");
  if (!design.control && treatments.length > 1) {
    warnings.push("No treatment is named as untreated, so there is no percent control.");
  }
  if (groups.every(({ kind }) => kind !== "crop")) {
    const named = options.crop?.length
      ? `The crop (${options.crop.join(", ")}) was not found`
      : "No crop was named";
    warnings.push(`${named}, so every species counts as a weed.`);
  }
  return {
    finding: surveyFinding(treatments, comparison, alphaOf(options)),
    warnings,
    groups,
    treatments,
    plots: results,
    comparisons: analyzed.map((group) => group.comparison),
    methods: surveyMethods(outcome, design.control !== null),
  };
}
