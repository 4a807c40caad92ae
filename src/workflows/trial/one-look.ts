import { basename } from "node:path";
import { center } from "../../boxes/box.js";
import { paragraph } from "../../report/blocks.js";
import { listed } from "../../report/format.js";
import { MAX_PHOTOS, photoGallery } from "../../report/trial/gallery.js";
import type { MarkedPhoto } from "../../report/trial/marked-photo.js";
import { STATUS_COLORS, STATUS_KEY } from "../../report/trial/seed-status.js";
import type { Outcome } from "../../tracking/dish.js";
import type { NamedStaging } from "./classes.js";
import type { TrialContext } from "./context.js";
import { countUnits, fullestPhoto, type CountedUnit } from "./counting.js";
import type { DishFinder } from "./dishes.js";
import type { ScoredTrial } from "./germination.js";
import type { TrialDish, TrialSeed } from "./results.js";
import type { Series } from "./series.js";

function dishOf(unit: CountedUnit, { stageOfClass, stageNames }: NamedStaging): TrialDish {
  const { name, levels, block, gaps, sown } = unit;
  const hours = typeof sown === "number" ? sown : 0;
  const seedAt = (stage: number, confidence: number): Omit<TrialSeed, "seed"> => {
    const stages = stageNames.map((_, earlier): Outcome =>
      stage > earlier
        ? { status: "germinated", after: 0, by: hours, confidence }
        : { status: "ungerminated", after: hours, confidence },
    );
    return { ...stages[0]!, stages };
  };
  const seen = unit.photos.flatMap(({ path, objects }) =>
    objects
      .filter(({ classId }) => stageOfClass[classId] !== undefined)
      .sort((a, b) => a.y1 - b.y1)
      .map((object) => ({
        ...seedAt(stageOfClass[object.classId]!, object.score),
        ...center(object),
        photo: path,
      })),
  );
  const unseen = Array.from({ length: Math.max(0, (unit.seeds ?? 0) - seen.length) }, () =>
    seedAt(0, 0),
  );
  const seeds = [...seen, ...unseen].map((seed, at) => ({ ...seed, seed: at + 1 }));
  return { name, levels, block, gaps, looks: [hours], seeds };
}

function markedUnit(
  unit: CountedUnit,
  dish: TrialDish,
  { stageOfClass }: NamedStaging,
): MarkedPhoto {
  const { path, objects } = fullestPhoto(unit);
  const marks = objects.flatMap((object) => {
    const stage = stageOfClass[object.classId];
    if (stage === undefined) return [];
    return [
      {
        ...object,
        color: STATUS_COLORS[stage > 0 ? "germinated" : "ungerminated"],
        dashed: stage === 0,
      },
    ];
  });
  const germinated = dish.seeds.filter(({ status }) => status === "germinated").length;
  const shown =
    unit.photos.length > 1
      ? ` in ${unit.photos.length} photos, of which this is ${basename(path)}`
      : "";
  return {
    path,
    region: unit.region,
    marks,
    caption: `${dish.name}: ${germinated} of ${dish.seeds.length} germinated${shown}.`,
  };
}

/** Counts each dish's seeds in photos that were all taken at one time. */
export async function scoreOneLook(
  units: readonly Series[],
  staging: NamedStaging,
  finder: DishFinder,
  context: TrialContext,
): Promise<ScoredTrial> {
  const { settings, messages } = context;
  if (settings.corrections)
    messages.warn("--corrections was not used, as it applies to a time-lapse.");
  const dishes: TrialDish[] = [];
  const marked: MarkedPhoto[] = [];
  const [empty, miscounted]: [string[], string[]] = [[], []];
  for await (const unit of countUnits(units, finder, true, context)) {
    const dish = dishOf(unit, staging);
    const found = dish.seeds.filter(({ photo }) => photo).length;
    if (found === 0 && !staging.soil) {
      empty.push(dish.name);
      continue;
    }
    const sown = unit.seeds ?? found;
    if (found > sown || (found < sown && !staging.soil))
      miscounted.push(`${dish.name} (${found} of ${sown})`);
    if (dishes.push(dish) <= MAX_PHOTOS) marked.push(markedUnit(unit, dish, staging));
  }
  if (empty.length > 0)
    messages.warn(`Left out, as no seeds were found in its photos: ${listed(empty, 5)}.`);
  if (miscounted.length > 0) {
    messages.warn(
      `The seeds found are not those sown, and percentages are of the larger number: ${listed(miscounted, 5)}.`,
    );
  }
  return {
    kind: "one-look",
    dishes,
    sections: [
      {
        title: "Dishes and seeds",
        body: [
          paragraph("What was counted in a photo of each dish."),
          await photoGallery(marked, STATUS_KEY.slice(0, 2), dishes.length),
        ],
      },
    ],
    methods: ["Each seed was scored once, and the photos of a dish were added up."],
    files: [],
  };
}
