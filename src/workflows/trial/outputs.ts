import { basename } from "node:path";
import { thresholdText } from "../../report/evaluation.js";
import type { TidyTable } from "../../files/csv.js";
import type { ReportAdditions } from "../../report/analysis-page.js";
import { paragraph } from "../../report/blocks.js";
import { listed } from "../../report/format.js";
import type { TrueCurve } from "../../report/germination/curves.js";
import type { Section } from "../../report/page.js";
import { photoGallery } from "../../report/trial/gallery.js";
import { modelErrorSection } from "../../report/trial/model-error.js";
import type { GerminationAnalysis } from "../../stats/results.js";
import type { OutputOptions } from "../analysis-outputs.js";
import type { TrialContext } from "./context.js";
import type { DishFinder, SharedPhoto } from "./dishes.js";
import type { FollowedDish } from "./time-lapse.js";

/** What a caller that knows more than the photos adds to the report. */
export interface TrialExtras extends Pick<ReportAdditions, "title" | "subtitle" | "simulated"> {
  trueCurves?: readonly TrueCurve[];
  /** A section on a germination trial's results, placed before the trial's own. */
  comment?: (analysis: GerminationAnalysis) => Section;
  /** Sees each dish of a time-lapse before its tracks are let go. */
  onDish?: (followed: FollowedDish) => Promise<void>;
}

function regionsTable(shared: readonly SharedPhoto[]): TidyTable {
  return {
    name: "regions",
    columns: ["series", "dish", "x1", "y1", "x2", "y2"],
    rows: shared.flatMap(({ series, dishes }) =>
      dishes.map(({ name, region: { x1, y1, x2, y2 } }) => [series, name, x1, y1, x2, y2]),
    ),
  };
}

async function regionsSection(shared: readonly SharedPhoto[]): Promise<Section> {
  const photos = shared.map(({ series, path, dishes }) => ({
    path,
    marks: dishes.map(({ name, region }) => ({ ...region, label: name, color: "#f0e442" })),
    caption: `${series}: ${basename(path)}`,
  }));
  return {
    title: "Where the dishes lie",
    body: [
      paragraph(
        "Check that each frame holds one dish, under the right name. If not, edit a copy of regions.csv and give it as the regions sheet.",
      ),
      await photoGallery(photos, []),
    ],
  };
}

/** Joins what one kind of trial has to show to what all of them report. */
export async function outputOptions(
  { settings, model, design, messages }: TrialContext,
  { shared }: DishFinder,
  germinated: readonly string[],
  extras: TrialExtras,
  own: Required<Pick<OutputOptions, "sections" | "methods" | "tables">> &
    Pick<OutputOptions, "figures">,
): Promise<OutputOptions> {
  const { card } = model;
  const absent = design?.unclaimed() ?? [];
  if (absent.length > 0)
    messages.warn(
      `The design sheet lists ${listed(absent, 5)}, but there are no usable photos of that name.`,
    );
  if (shared.length > 0 && !settings.regions) {
    messages.note(
      `Found several dishes in the photos of ${listed(
        shared.map(({ series }) => series),
        3,
      )}. Check them in the report.`,
    );
  }
  const thresholds = card.classes.map((name, id) => `${name} ${thresholdText(card, id)}`);
  return {
    subtitle: listed(
      settings.photos.map((path) => basename(path)),
      3,
    ),
    ...extras,
    out: settings.out,
    command: "trial",
    inputs: [settings.design, settings.times, settings.regions, settings.corrections].flatMap(
      (path) => path ?? [],
    ),
    warnings: [...messages.warnings],
    sections: [
      shared.length > 0 && (await regionsSection(shared)),
      ...own.sections,
      modelErrorSection(card.check, germinated),
    ],
    methods: [
      `Photos were scored with a ${card.detector.name} detector (${model.name}) at ${settings.size ?? card.size} px, with score thresholds of ${listed(thresholds, 8)}.`,
      ...own.methods,
    ],
    tables: [...own.tables, ...(shared.length > 0 ? [regionsTable(shared)] : [])],
    figures: own.figures,
  };
}
