import { resizeBox, scaledPhoto } from "../augment/patch.js";
import type { PhotoStore } from "../augment/photo-store.js";
import { withSizeBand } from "../boxes/box.js";
import type { LabeledPhoto } from "../datasets/dataset.js";
import { averagePrecisions } from "../evaluation/average-precision.js";
import type { ScoredPhoto } from "../evaluation/matching.js";
import { LOWEST_SCORE } from "../inference/detect-photos.js";
import { predictPhotos, type Predictor, whileFused } from "../inference/predict.js";
import { chunksOf } from "../lists/group.js";
import { meanOfDefined } from "../lists/numbers.js";
import { Random } from "../random/random.js";
import { ALONE } from "../tensor/ranks.js";
import type { Plan, TrainingData } from "./plan.js";
import type { Budget } from "./schedule.js";

/**
 * The usual exam is sat ten times in a run. The thorough one is sat once, and chooses the thresholds.
 * Each takes its share of a budget of time. Training photos say little, so few of them are used.
 */
const EXAMS = {
  usual: { timeShare: 0.01, leastPhotos: 4, trainingPhotos: 6 },
  thorough: { timeShare: 0.04, leastPhotos: 12, trainingPhotos: 48 },
};
const MOST_PIXELS = 200e6;
const PHOTOS_AT_ONCE = 4;

export interface ExaminedPhoto extends ScoredPhoto {
  photo: LabeledPhoto;
}

export interface Exam {
  photos: ExaminedPhoto[];
  map: number;
  map50: number;
}

/** Scores a model on the validation photos or, where there are none, on labelled training photos. */
export class Examiner {
  /** Whether the photos are ones that the model does not learn from. */
  readonly unseen: boolean;
  readonly #photos: LabeledPhoto[];
  readonly #seconds: number;
  /** The photos that would fill the budget, once the first exam has measured that. */
  #affordable: number | undefined;

  constructor(
    private readonly plan: Plan,
    { validation, labeled }: TrainingData,
    private readonly store: PhotoStore,
    budget: Budget,
  ) {
    this.unseen = validation.length > 0;
    this.#seconds = "seconds" in budget ? budget.seconds : Infinity;
    this.#photos = new Random(plan.recipe.seed, "exam")
      .shuffled(this.unseen ? validation : labeled)
      .slice(0, Math.max(EXAMS.usual.leastPhotos, MOST_PIXELS / plan.recipe.size ** 2));
  }

  #countFor(kind: keyof typeof EXAMS): number {
    const { timeShare, leastPhotos, trainingPhotos } = EXAMS[kind];
    const affordable = Math.max(
      leastPhotos,
      Math.floor(timeShare * (this.#affordable ?? Infinity)),
    );
    return Math.min(this.#photos.length, this.unseen ? Infinity : trainingPhotos, affordable);
  }

  /** How many times the usual exam's photos a thorough one takes. */
  get thoroughness(): number {
    return this.#countFor("thorough") / this.#countFor("usual");
  }

  async examine(predictor: Predictor, isThorough = false): Promise<Exam> {
    const { ranks = ALONE } = predictor.runtime;
    const { recipe, objectSide, classes } = this.plan;
    const photos: ExaminedPhoto[] = [];
    const startedAt = performance.now();
    let affordable = Infinity;
    const chosen = this.#photos.slice(0, this.#countFor(isThorough ? "thorough" : "usual"));
    await whileFused(predictor.detector, async () => {
      for (const some of chunksOf(chosen, PHOTOS_AT_ONCE * ranks.count)) {
        const pixels = await this.store.load(some.map((photo) => scaledPhoto(photo, recipe.size)));
        const sound = some.filter(({ path }) => pixels.has(path));
        const scaled = sound.map((photo) => scaledPhoto(photo, recipe.size));
        const found = predictPhotos(predictor, scaled, pixels, {
          minScore: LOWEST_SCORE,
          objectSide,
        });
        sound.forEach((photo, at) => {
          const detections = found[at]!.map((box) => resizeBox(box, scaled[at]!, photo));
          const truth = photo.boxes.map((box) =>
            withSizeBand(box, scaled[at]!.width / photo.width),
          );
          photos.push({ photo, truth, detections });
        });
        if (this.#affordable !== undefined) continue;
        const seconds = Math.max(...ranks.gather(performance.now() - startedAt)) / 1000;
        affordable = (Math.max(1, photos.length) * this.#seconds) / seconds;
        if (affordable * EXAMS.usual.timeShare <= photos.length) break;
      }
    });
    this.#affordable ??= Math.max(affordable, (photos.length + 0.5) / EXAMS.usual.timeShare);
    const precisions = averagePrecisions(photos, classes.length);
    return {
      photos,
      map: meanOfDefined(precisions.map(({ ap }) => ap)) ?? 0,
      map50: meanOfDefined(precisions.map(({ ap50 }) => ap50)) ?? 0,
    };
  }
}
