import { sumOf } from "../../lists/numbers.js";
import type { GerminationAnalysis } from "../../stats/results.js";
import { analysisPage, type Report, type ReportAdditions } from "../analysis-page.js";
import { facts } from "../blocks.js";
import { figureBlock } from "../figure.js";
import type { Content } from "../html.js";
import { curveFigures, type TrueCurve } from "./curves.js";
import { doseBlocks } from "./dose.js";
import { indicesSection } from "./indices.js";
import { comparisonsSection, toleranceSection } from "./tests.js";
import { thresholdBlocks } from "./thresholds.js";
import { estimatesFigure, treatmentsTable } from "./treatments.js";
import { levelsLabel } from "./series.js";

function trialFacts({ treatments, dishes }: GerminationAnalysis): Content {
  const total = (field: "seeds" | "germinated" | "lost"): number =>
    sumOf(treatments, (treatment) => treatment[field]);
  const counts: [string, number][] = [
    ["Treatments", treatments.length],
    ["Dishes", dishes.length],
    ["Seeds", total("seeds")],
    ["Germinated", total("germinated")],
  ];
  if (total("lost") > 0) counts.push(["Lost", total("lost")]);
  return facts(counts.map(([label, count]) => [label, count.toLocaleString("en")]));
}

function settingsOf({ settings, timed, timeUnit, factors }: GerminationAnalysis): string[] {
  return [
    factors.length > 0 && `treatments by ${factors.map(({ name }) => name).join(" × ")}`,
    settings.control && `control ${levelsLabel(settings.control)}`,
    `α = ${settings.alpha}`,
    timed && `times in ${timeUnit}s`,
    settings.energyDay !== null && `germination energy on day ${settings.energyDay}`,
  ].filter((setting) => typeof setting === "string");
}

export function germinationReport(
  analysis: GerminationAnalysis,
  additions: ReportAdditions,
  trueCurves: readonly TrueCurve[] = [],
): Report {
  const curves = analysis.timed ? curveFigures(analysis, trueCurves) : [];
  const estimates = estimatesFigure(analysis);
  const doses = doseBlocks(analysis);
  const thresholds = thresholdBlocks(analysis);
  const sections = [
    curves.length > 0 && { title: "Germination over time", body: curves.map(figureBlock) },
    { title: "Treatments", body: [treatmentsTable(analysis), figureBlock(estimates)] },
    comparisonsSection(analysis),
    doses.length > 0 && { title: "Dose response", body: doses.map(({ body }) => body) },
    thresholds.length > 0 && {
      title: "Threshold models",
      body: thresholds.map(({ body }) => body),
    },
    toleranceSection(analysis),
    indicesSection(analysis),
  ];
  const figures = [...curves, estimates, ...[...doses, ...thresholds].map(({ figure }) => figure)];
  const parts = { analysis, sections, facts: trialFacts(analysis), settings: settingsOf(analysis) };
  return {
    html: analysisPage({ title: "Germination trial", ...parts }, additions),
    figures: figures.filter((figure) => figure !== undefined),
  };
}
