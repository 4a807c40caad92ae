import { basename, join } from "node:path";
import { InputError } from "../../files/errors.js";
import { counted, listed } from "../../report/format.js";
import type { Section } from "../../report/page.js";
import { stagesSection } from "../../report/trial/stages.js";
import type { WrittenOutputs } from "../analysis-outputs.js";
import { writeGerminationOutputs } from "../germination-outputs.js";
import { stagingOf, type NamedStaging } from "./classes.js";
import type { TrialContext } from "./context.js";
import { Corrections } from "./corrections.js";
import { DishFinder } from "./dishes.js";
import { scoreOneLook } from "./one-look.js";
import { outputOptions, type TrialExtras } from "./outputs.js";
import { Pictures } from "./pictures.js";
import { scheduleOf, unitsOf } from "./plan.js";
import type { GerminationScore, TrialDish } from "./results.js";
import type { Schedule } from "./schedule.js";
import { seedTables } from "./seed-tables.js";
import type { Series } from "./series.js";
import { analyzeStage } from "./stage-analysis.js";
import { followDishes } from "./time-lapse.js";
import { readTimesSheet } from "./time-sources.js";

/** Seeds with their outcomes, before any statistics. */
export interface ScoredTrial extends Pick<GerminationScore, "kind" | "dishes"> {
  sections: (Section | false)[];
  methods: string[];
  /** Those already written. */
  files: string[];
}

function describeGaps(dishes: readonly TrialDish[]): string | undefined {
  const gaps = new Map(
    dishes.flatMap((dish) => dish.gaps.map(({ photo, reason }) => [photo, reason])),
  );
  const kinds = [...Map.groupBy(gaps, ([, reason]) => reason)].map(
    ([reason, photos]) =>
      `${reason}: ${listed(
        photos.map(([photo]) => basename(photo)),
        2,
      )}`,
  );
  return gaps.size > 0
    ? `${counted(gaps.size, "photo")} counted as a gap in the record (${kinds.join("; ")}). See gaps.csv.`
    : undefined;
}

async function scoreTimeLapse(
  schedule: Schedule,
  staging: NamedStaging,
  finder: DishFinder,
  context: TrialContext,
  extras: TrialExtras,
): Promise<ScoredTrial> {
  const { settings, design, detections, messages } = context;
  const correctionsFile = settings.corrections ?? join(settings.out, "corrections.csv");
  if (!settings.corrections) await Corrections.offer(correctionsFile);
  const corrections = await Corrections.read(correctionsFile, staging.stageNames);
  const sowings = schedule.series.map((series) => {
    finder.check(series);
    const sown = design?.find(series)?.sown ?? settings.sown;
    schedule.sinceSowing(series, sown);
    return sown;
  });
  const isSowingKnown = settings.sown !== undefined || Boolean(design?.givesSowing);
  if (typeof settings.sown !== "object")
    schedule.checkStarts(schedule.series.filter((_, at) => typeof sowings[at] !== "object"));
  const timing = schedule.describe(isSowingKnown);
  messages.note(timing);

  await detections.update(schedule.series.flatMap(({ photos }) => photos.map(({ path }) => path)));
  const pictures = new Pictures(settings, extras.simulated);
  const dishes: TrialDish[] = [];
  for await (const followed of followDishes({ staging, schedule, finder, corrections }, context)) {
    dishes.push(followed.dish);
    await pictures.add(followed);
    await extras.onDish?.(followed);
  }
  await pictures.removeStalePages();
  for (const text of [...corrections.unmatched(), describeGaps(dishes)])
    if (text) messages.warn(text);
  const corrected =
    corrections.applied > 0
      ? [
          `${counted(corrections.applied, "outcome")} came from ${basename(correctionsFile)} instead.`,
        ]
      : [];
  return {
    kind: "time-lapse",
    dishes,
    sections: await pictures.sections(basename(correctionsFile)),
    methods: [
      timing,
      "Photos were aligned by the pattern of their seeds, each seed was followed through them, and its germination was placed at the single change that best explained all its detections. Unusable photos widened the intervals, and a seed that disappeared was censored where it was last seen.",
      ...corrected,
    ],
    files: pictures.files,
  };
}

/** Scores a germination trial's seeds, analyses them and writes the results. */
export async function germinationTrial(
  series: readonly Series[],
  context: TrialContext,
  extras: TrialExtras,
): Promise<GerminationScore & WrittenOutputs> {
  const { settings, model, design } = context;
  const staging = stagingOf(model.card, settings);
  const sheet = settings.times
    ? await readTimesSheet(settings.times)
    : design?.givesTimes
      ? design.table
      : undefined;
  const schedule = await scheduleOf(series, sheet, staging, context);
  const units = schedule ? [] : unitsOf(series, context);
  const finder = new DishFinder(context, (schedule?.series ?? units).length === 1, staging.soil);
  const { kind, dishes, ...scored } = schedule
    ? await scoreTimeLapse(schedule, staging, finder, context, extras)
    : await scoreOneLook(units, staging, finder, context);
  if (dishes.length === 0) {
    throw new InputError(
      `${listed(settings.photos, 3)}: ${model.name} found no seeds. Check that the photos can be read, and that it was trained on photos like these.`,
    );
  }

  const byStage = staging.stageNames.map((name, stage) => ({
    name,
    ...analyzeStage(dishes, stage, settings),
  }));
  const { observed, analysis } = byStage[0]!;
  const laterStages = byStage.slice(1).map(({ name, analysis }) => ({ name, analysis }));
  const stages = stagesSection(laterStages);
  const germinated = model.card.classes.filter((_, id) => staging.stageOfClass[id]);
  const written = await writeGerminationOutputs({
    analysis,
    dishes: observed,
    ...(await outputOptions(context, finder, germinated, extras, {
      sections: [extras.comment?.(analysis), stages.section, ...scored.sections],
      figures: stages.figures,
      methods: [
        `Seeds of the class ${listed(germinated).replace(/ and (?!.* and )/, " or ")} counted as germinated.`,
        ...scored.methods,
      ],
      tables: seedTables(dishes, staging.stageNames, context.root),
    })),
  });
  return {
    kind,
    analysis,
    dishes,
    laterStages,
    ...written,
    files: [...written.files, ...scored.files],
  };
}
