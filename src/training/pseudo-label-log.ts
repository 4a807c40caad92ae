// Counts the pseudo-labels that the student is given, and scores them where labels were hidden.
// Nothing that it finds goes back into training.
import { resizeBox, wholeOf, within } from "../augment/patch.js";
import { MIN_VISIBLE, type Source, type TrainingView } from "../augment/training-views.js";
import { area, byFallingScore } from "../boxes/box.js";
import type { LabeledPhoto, Truth } from "../datasets/dataset.js";
import { countByClass, FOUND_IOU, matchDetections, UNMATCHED } from "../evaluation/matching.js";
import { added, type Tally } from "../evaluation/pseudo-labels.js";
import { sureLabels } from "../methods/calibration.js";

/** Photos with the labels that training may not see, by path. */
export type HiddenLabels = ReadonlyMap<string, LabeledPhoto>;

const REGIONS_KEPT = 6;

/** An object that the region mostly cuts off need not be found, and may be. */
function truthIn({ photo, region }: Source, original: LabeledPhoto): Truth[] {
  return original.boxes.flatMap((box) => {
    const whole = resizeBox(box, original, photo);
    const seen = within(whole, region);
    const isCut = area(seen) < MIN_VISIBLE * area(whole);
    return area(seen) > 0 ? [isCut ? { ...seen, crowd: true } : seen] : [];
  });
}

export function tallyOf(source: Source, classCount: number, original?: LabeledPhoto): Tally {
  const labels = sureLabels(source);
  const counts = {
    photos: area(source.region) / area(wholeOf(source.photo)),
    labels: countByClass(labels, classCount),
  };
  if (!original) return { ...counts, right: 0, wrong: 0, missed: 0 };
  const truth = truthIn(source, original);
  const ranked = byFallingScore(labels.map((box) => ({ score: 1, ...box })));
  const matches = matchDetections(ranked, truth, [FOUND_IOU]);
  const right = matches.filter((match) => match >= 0).length;
  const wrong = matches.filter((match) => match === UNMATCHED).length;
  return { ...counts, right, wrong, missed: truth.filter(({ crowd }) => !crowd).length - right };
}

export class PseudoLabelLog {
  latest: Source[] = [];
  #tally: Tally | undefined;
  /** A round's photos give views on many steps. */
  readonly #known = new WeakMap<Source, Tally>();

  constructor(
    private readonly classCount: number,
    private readonly hidden?: HiddenLabels,
  ) {}

  add(views: readonly TrainingView[]): void {
    const sources = views.flatMap(({ source }) => source ?? []);
    for (const source of sources) {
      const tally = this.#known.getOrInsertComputed(source, () =>
        tallyOf(source, this.classCount, this.hidden?.get(source.photo.path)),
      );
      this.#tally = this.#tally ? added(this.#tally, tally) : tally;
    }
    this.latest = [...new Set([...this.latest, ...sources])].slice(-REGIONS_KEPT);
  }

  /** All since the last call. */
  take(): Tally | undefined {
    const tally = this.#tally;
    this.#tally = undefined;
    return tally;
  }
}
