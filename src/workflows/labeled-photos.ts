import { isLabeled, type LabeledPhoto, type Problem } from "../datasets/dataset.js";
import { readDataset, requireSound } from "../datasets/read.js";
import { InputError } from "../files/errors.js";

const PROBLEMS_SHOWN = 10;

export function warnOfProblems(problems: readonly Problem[], warn: (text: string) => void): void {
  for (const { file, message } of problems.slice(0, PROBLEMS_SHOWN)) warn(`${file}: ${message}`);
  const more = problems.length - PROBLEMS_SHOWN;
  if (more > 0) warn(`And ${more} more problems, which \`plumule check\` lists.`);
}

/** The labelled photos of a data set's validation split, or of all of it if it has none. */
export async function readScoredPhotos(
  data: string,
  warn: (text: string) => void,
): Promise<{ photos: LabeledPhoto[]; classes: string[]; split: "validation" | "all" }> {
  const dataset = await readDataset(data);
  requireSound(dataset);
  warnOfProblems(dataset.problems, warn);
  const split = dataset.val.length > 0 ? "validation" : "all";
  const photos = (split === "all" ? [...dataset.train, ...dataset.test] : dataset.val).filter(
    isLabeled,
  );
  if (photos.length === 0) {
    const which = split === "all" ? "photo" : "validation photo";
    throw new InputError(
      `${data}: no ${which} has labels to score against. Label some, or name another set.`,
    );
  }
  return { photos, classes: dataset.classes, split };
}
