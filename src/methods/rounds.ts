// Labelling in rounds, by test-time augmentation and weighted boxes fusion at calibrated thresholds.
//
// Four views cost the teacher as much as a training pass costs the student, so photos are labelled
// whole, and each gives several crops. Calibration uses the round's own detections.
import { type ScaledPhoto, wholeOf } from "../augment/patch.js";
import { STORE_BYTES } from "../augment/photo-store.js";
import {
  type Augmentation,
  drawView,
  type Source,
  type TrainingView,
} from "../augment/training-views.js";
import { area } from "../boxes/box.js";
import { capabilitiesOf } from "../detectors/capabilities.js";
import type { Random } from "../random/random.js";
import { calibrate, DOUBTFUL_SCORE, pseudoLabels } from "./calibration.js";
import type { CalibrationConfig } from "./config.js";
import { type MethodContext, type Step, unlabeledCount } from "./method.js";
import { type Look, sight, type Sighting } from "./sightings.js";

/** WeedTeacher calibrates in each of its 36 epochs. Long runs here do so more often. */
const ROUNDS_IN_RUN = 36;
const LEAST_ROUNDS = 10;
const ROUND_STEPS = { least: 4, most: 100 };
/** Where labels are kept, fewer rounds give each enough photos for steady thresholds. */
const REMEMBERED_STRETCH = 3;
/** The photos whose labels are kept fill at most half the store. */
const REMEMBERED_PIXELS = STORE_BYTES / 2 / 3;
const LEAST_PHOTOS = 8;
/** How often, on average, the student sees a pixel that the teacher has labelled. */
const REUSE = 2;
/** The teacher labels at most this square of a large photo, unless views are larger. */
const WINDOW_SIDE = 640;

export interface Round {
  /** The step at which the next round is due. */
  until: number;
  /** Empty until the teacher begins to teach. */
  sources: Source[];
}

export type RoundSettings = CalibrationConfig & {
  unlabeledShare: number;
  weight: number;
  /** Labelled in one round. */
  mostPhotos: number;
  /** Rounds are longer, and the student keeps their labels, which holds the teacher from drifting. */
  remembers?: boolean;
  augmentation: Augmentation;
};

/** What the teacher saw in one round. */
export interface Labeling {
  sightings: Sighting[];
  /** Labels from several photos together, which replace those that each gives alone. */
  joint?: Source[];
}

/** Sights about `count` photos of `shuffled`, which holds all the unlabelled ones. */
export type Labeler = (shuffled: ScaledPhoto[], count: number, look: Look) => Promise<Labeling>;

function bounded(value: number, { least, most }: { least: number; most: number }): number {
  return Math.min(most, Math.max(least, Math.round(value)));
}

/** What stands for a paper's epoch in a run of any length. */
export function roundSteps(plannedSteps: number): number {
  return bounded(plannedSteps / ROUNDS_IN_RUN, ROUND_STEPS);
}

/** The last of `sources`, as many as fit. */
function remembered(sources: Source[]): Source[] {
  let pixels = 0;
  const isPast = ({ photo }: Source): boolean =>
    (pixels += area(wholeOf(photo))) > REMEMBERED_PIXELS;
  return sources.slice(sources.findLastIndex(isPast) + 1);
}

export class Rounds {
  current: Round = { until: 0, sources: [] };
  /** Unlabelled views in a step. */
  readonly viewCount: number;

  constructor(
    private readonly context: MethodContext,
    private readonly settings: RoundSettings,
    private readonly labeler: Labeler = async (photos, count, look) => ({
      sightings: await sight(context, photos.slice(0, count), look),
    }),
  ) {
    this.viewCount = unlabeledCount(context, settings.unlabeledShare);
  }

  look(random: Random): Omit<Look, "views"> {
    return {
      windowSide: Math.max(WINDOW_SIDE, 2 * this.context.viewSide),
      minScore: Math.min(DOUBTFUL_SCORE, this.settings.lowestThreshold),
      random,
    };
  }

  /** Labels enough photos for one round. If all are damaged, the last round's labels serve again. */
  async begin({ index, plannedSteps, random }: Step): Promise<void> {
    const { context, settings, labeler } = this;
    const steps = roundSteps(plannedSteps) * (settings.remembers ? REMEMBERED_STRETCH : 1);
    const look = this.look(random);
    const photos = random.shuffled(context.unlabeled);
    const windowArea = Math.min(area(wholeOf(photos[0]!)), look.windowSide ** 2);
    const stepsForPhoto = (REUSE * windowArea) / (this.viewCount * context.viewSide ** 2);
    const wanted = bounded(steps / stepsForPhoto, {
      least: LEAST_PHOTOS,
      most: settings.mostPhotos,
    });
    const { sightings, joint = [] } = await labeler(photos, wanted, {
      ...look,
      views: settings.flips,
    });
    // A short run has longer rounds, rather than label more than it can learn from.
    const length = bounded(sightings.length * stepsForPhoto, {
      least: steps,
      most: Math.max(steps, plannedSteps / LEAST_ROUNDS),
    });
    this.current = { ...this.current, until: index + length };
    if (sightings.length === 0) return;
    const heedsDoubt = capabilitiesOf(context.networks.student.name).includes("doubt");
    const seen = sightings.map(({ views, ...place }) => ({
      ...place,
      labelsAt: pseudoLabels(views, settings, heedsDoubt),
    }));
    const thresholds = calibrate(seen, context, settings);
    const sources = seen.map(({ labelsAt, ...place }) => ({ ...place, ...labelsAt(thresholds) }));
    const fresh = new Map([...sources, ...joint].map((source) => [source.photo.path, source]));
    const earlier = this.current.sources.filter(({ photo }) => !fresh.has(photo.path));
    const kept = settings.remembers ? remembered(earlier) : [];
    this.current.sources = [...kept, ...fresh.values()];
  }

  views(random: Random): TrainingView[] {
    const { sources } = this.current;
    const { augmentation, weight } = this.settings;
    return Array.from({ length: sources.length > 0 ? this.viewCount : 0 }, () => ({
      ...drawView(random.pick(sources), sources, this.context.viewSide, augmentation, random),
      weight,
    }));
  }
}
