import { basename, relative } from "node:path";
import type { Value } from "../../files/csv.js";
import { InputError } from "../../files/errors.js";
import { paragraph } from "../../report/blocks.js";
import { counted, listed } from "../../report/format.js";
import { MAX_PHOTOS, photoGallery } from "../../report/trial/gallery.js";
import type { MarkedPhoto } from "../../report/trial/marked-photo.js";
import { analyzeSurvey } from "../../stats/survey/analysis.js";
import type { Plot } from "../../stats/survey/plots.js";
import type { WrittenOutputs } from "../analysis-outputs.js";
import { analysisOptions } from "../stats-options.js";
import { writeSurveyOutputs } from "../survey-outputs.js";
import { classNamed, cropClasses } from "./classes.js";
import type { TrialContext } from "./context.js";
import { countUnits, fullestPhoto } from "./counting.js";
import type { DesignSheet } from "./design-sheet.js";
import { DishFinder } from "./dishes.js";
import { outputOptions, type TrialExtras } from "./outputs.js";
import type { SurveyScore } from "./results.js";
import type { Series } from "./series.js";

/** The figures' colours, less the dark blue and the green, which vanish against soil and leaves. */
const PLANT_COLORS = ["#56b4e9", "#f0e442", "#cc79a7", "#ffffff", "#e69f00", "#d55e00"];

function plantColor(classId: number): string {
  return PLANT_COLORS[classId % PLANT_COLORS.length]!;
}

/** Counts the plants of each species in each plot's photos, and compares the treatments. */
export async function surveyPlots(
  units: readonly Series[],
  design: DesignSheet,
  context: TrialContext,
  extras: TrialExtras,
): Promise<SurveyScore & WrittenOutputs> {
  const {
    settings,
    model: { card },
    messages,
  } = context;
  const ignored = settings.ignore.map((name) => classNamed(card, name, "--ignore"));
  const species = [...card.classes.entries()].filter(([id]) => !ignored.includes(id));
  const crop = cropClasses(card, settings.crop)
    .filter((id) => !ignored.includes(id))
    .map((id) => card.classes[id]!);
  messages.note(
    crop.length > 0
      ? `The crop is ${listed(crop)}; every other class is a weed.`
      : "Every class counts as a weed. Name the crop with --crop.",
  );
  for (const unit of units) {
    const entry = design.find(unit);
    if (entry) design.areaOf(entry.name, unit.shots[0]!.path);
  }

  const finder = new DishFinder(context, units.length === 1);
  const plots: Plot[] = [];
  const marked: MarkedPhoto[] = [];
  const rows: Value[][] = [];
  for await (const unit of countUnits(units, finder, false, context)) {
    const { name, levels, block } = unit;
    const photos = unit.photos.map(({ path, objects }) => {
      const area = design.areaOf(name, path);
      const counts = species.map(
        ([id, plant]) => [plant, objects.filter(({ classId }) => classId === id).length] as const,
      );
      for (const [plant, count] of counts)
        rows.push([name, relative(context.root, path), area, plant, count]);
      return { area, counts: Object.fromEntries(counts) };
    });
    if (plots.push({ name, levels, block, photos }) > MAX_PHOTOS) continue;
    const { path, objects } = fullestPhoto(unit);
    const plants = objects.filter(({ classId }) => !ignored.includes(classId));
    marked.push({
      path,
      region: unit.region,
      marks: plants.map((plant) => ({ ...plant, color: plantColor(plant.classId) })),
      caption: `${name}: ${counted(plants.length, "plant")} in ${basename(path)}, the fullest of ${counted(photos.length, "photo")}.`,
    });
  }
  if (plots.length === 0)
    throw new InputError(`${listed(settings.photos, 3)}: none of the photos could be read.`);

  const analysis = analyzeSurvey(plots, { ...analysisOptions(settings, plots), crop });
  const key = species.map(([id, label]) => ({ label, color: plantColor(id) }));
  const pictures = [
    paragraph("What was counted in a photo of each plot."),
    await photoGallery(marked, key, plots.length),
  ];
  const written = await writeSurveyOutputs({
    analysis,
    ...(await outputOptions(context, finder, [], extras, {
      sections: [{ title: "Plots and plants", body: pictures }],
      methods: [
        "Plants were counted in each photo on its own; ground that two photos share counts twice, in both plants and area.",
      ],
      tables: [{ name: "photos", columns: ["plot", "photo", "area", "species", "count"], rows }],
    })),
  });
  return { kind: "survey", analysis, ...written };
}
