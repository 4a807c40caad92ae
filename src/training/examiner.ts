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
import type { Plan, TrainingData } from "./plan.js";
import type { Budget } from "./schedule.js";

/** One examination should cost about 2% of a run: pixels for each second, and in all. */
const PIXELS_PER_SECOND = 0.2e6;
const MOST_PIXELS = 200e6;
/** A heavy detector's first exam stops at this share of a budget of time, and later ones follow it. */
const MOST_TIME_SHARE = 0.02;
const MOST_THOROUGHNESS = 3;
const LEAST_PHOTOS = 4;
/** During a run, training photos only guard against a collapse, for which few will do. */
const GUARD_PHOTOS = 48;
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
  #photos: LabeledPhoto[];
  #usualCount: number;
  /** Infinite once the first exam has set the number of photos. */
  #secondsAllowed: number;

  constructor(
    private readonly plan: Plan,
    { validation, labeled }: TrainingData,
    private readonly store: PhotoStore,
    budget: Budget,
  ) {
    this.unseen = validation.length > 0;
    this.#secondsAllowed = "seconds" in budget ? budget.seconds * MOST_TIME_SHARE : Infinity;
    const pixels = Math.min(
      MOST_PIXELS,
      "seconds" in budget ? budget.seconds * PIXELS_PER_SECOND : Infinity,
    );
    const affordable = Math.max(LEAST_PHOTOS, Math.floor(pixels / plan.recipe.size ** 2));
    this.#photos = new Random(plan.recipe.seed, "exam")
      .shuffled(this.unseen ? validation : labeled)
      .slice(0, affordable);
    this.#usualCount = Math.min(this.#photos.length, this.unseen ? Infinity : GUARD_PHOTOS);
  }

  /** How many times the usual exam's photos a thorough one takes. It chooses the thresholds. */
  get thoroughness(): number {
    return this.#photos.length / this.#usualCount;
  }

  async examine(predictor: Predictor, isThorough = false): Promise<Exam> {
    const { recipe, objectSide, classes } = this.plan;
    const photos: ExaminedPhoto[] = [];
    const deadline = performance.now() + 1000 * this.#secondsAllowed;
    this.#secondsAllowed = Infinity;
    await whileFused(predictor.detector, async () => {
      for (const some of chunksOf(
        this.#photos.slice(0, isThorough ? undefined : this.#usualCount),
        PHOTOS_AT_ONCE,
      )) {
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
        if (performance.now() < deadline || photos.length < LEAST_PHOTOS) continue;
        this.#usualCount = photos.length;
        this.#photos = this.#photos.slice(0, MOST_THOROUGHNESS * photos.length);
        break;
      }
    });
    const precisions = averagePrecisions(photos, classes.length);
    return {
      photos,
      map: meanOfDefined(precisions.map(({ ap }) => ap)) ?? 0,
      map50: meanOfDefined(precisions.map(({ ap50 }) => ap50)) ?? 0,
    };
  }
}
