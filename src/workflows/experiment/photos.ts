// Which photos each run learns from, and which it is scored on.
import { allPhotos, type Dataset, isLabeled, type LabeledPhoto } from "../../datasets/dataset.js";
import { leakedPhotos } from "../../datasets/leaks.js";
import { withClasses } from "../../datasets/merge.js";
import { groupPhotos, randomSplit, type SplitShares } from "../../datasets/random-split.js";
import { InputError } from "../../files/errors.js";
import { percent } from "../../stats/wording.js";
import { readScoredPhotos } from "../labeled-photos.js";
import { assignPhotos, type GatheredData, readSources, type Sources } from "../train/gather.js";
import { type Design, labelsName } from "./options.js";

type Warn = (text: string) => void;

export interface RunPhotos {
  training: GatheredData;
  test: LabeledPhoto[];
}

export interface ExperimentPhotos {
  /** A sentence on how the photos are split. */
  description: string;
  /** The same for every method and detector. */
  of(seed: number, labeled: number | string): Promise<RunPhotos>;
}

/** For data with no held-out photos of its own. */
const USUAL_SHARES: SplitShares = { val: 0, test: 0.2, by: "series" };

function drawn(
  { dataset, further }: Sources,
  shares: SplitShares,
  seed: number,
  design: Design,
): Sources {
  const photos = allPhotos(dataset);
  const parts = randomSplit(photos, shares, seed);
  if (!parts) {
    const remedy =
      shares.by === "series"
        ? "dishes, plots or videos to split. If the photos are unrelated, add `by: photo` to the experiment's `split`"
        : "photos to split. Label more";
    throw new InputError(`${design.data.join(", ")}: there are too few labelled ${remedy}.`);
  }
  // A held-out dish may have more photos in another folder.
  const held = new Set([...parts.val, ...parts.test]);
  const related = groupPhotos([...photos, ...further.photos], shares.by).filter((group) =>
    group.some((photo) => held.has(photo)),
  );
  const barred = new Set(related.flat());
  return {
    dataset: { ...dataset, ...parts },
    further: { ...further, photos: further.photos.filter((photo) => !barred.has(photo)) },
  };
}

function describeDraw({ val, test, by }: SplitShares): string {
  const whole = by === "series" ? "whole dishes, plots or videos" : "single photos";
  const validation = val > 0 ? ` and ${percent(100 * val)} for validation` : "";
  return `Each seed draws its own split of ${whole}, with about ${percent(100 * test)} of the labelled photos for testing${validation}.`;
}

/** How to split, by the file's `split` and what the data has of its own. */
function chooseSplit(
  sources: Sources,
  design: Design,
): { description: string; split: (seed: number) => Sources } {
  const { dataset } = sources;
  const { split } = design.file;
  const own = (description: string, parts: Partial<Dataset>): ReturnType<typeof chooseSplit> => ({
    description,
    split: () => ({ ...sources, dataset: { ...dataset, ...parts } }),
  });
  if (typeof split !== "object") {
    const test = [...dataset.val, ...dataset.test];
    if (!split && (design.test || dataset.test.some(isLabeled)))
      return own("The data keeps its own splits.", {});
    if (design.test || test.some(isLabeled))
      return own("All of the data's own validation and test photos are for testing.", {
        val: [],
        test,
      });
  }
  const shares = typeof split === "object" ? split : USUAL_SHARES;
  return {
    description: describeDraw(shares),
    split: (seed) => drawn(sources, shares, seed, design),
  };
}

export async function readPhotos(design: Design, warn: Warn): Promise<ExperimentPhotos> {
  const sources = await readSources(design, warn);
  const set = design.test === undefined ? undefined : await readScoredPhotos(design.test, warn);
  const given = set && withClasses(set.photos, set.classes, sources.dataset.classes);
  const { description, split } = chooseSplit(sources, design);

  const assign = async (seed: number, labeled: number | string): Promise<RunPhotos> => {
    const { dataset, further } = split(seed);
    const test = given ?? dataset.test.filter(isLabeled);
    // A photo that chose the weights cannot test them too.
    const tested = await leakedPhotos(dataset.val, test);
    const val = dataset.val.filter(({ path }) => !tested.has(path));
    const training = await assignPhotos(
      { dataset: { ...dataset, val, test: [...dataset.test, ...(given ?? [])] }, further },
      { data: design.data, labeled, val: val.some(isLabeled) ? undefined : "none" },
      seed,
      (text) => warn(`Labels ${labelsName(labeled)}, seed ${seed}: ${text}`),
    );
    return { training, test };
  };
  // Runs that share their photos follow one another.
  let last: { seed: number; labeled: number | string; photos: Promise<RunPhotos> } | undefined;
  return {
    description: given ? `${description} Scores are of a test set given apart.` : description,
    of(seed, labeled) {
      if (last?.seed !== seed || last.labeled !== labeled)
        last = { seed, labeled, photos: assign(seed, labeled) };
      return last.photos;
    },
  };
}
