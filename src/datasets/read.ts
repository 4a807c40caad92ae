import { resolve } from "node:path";
import pMap from "p-map";
import { InputError } from "../files/errors.js";
import { wholePhotoSize } from "../photos/decode.js";
import { noPhotosError } from "../photos/find.js";
import { allPhotos, type Dataset, isLabeled, type Photo, type Problem } from "./dataset.js";
import { fitBoxes } from "./fit-boxes.js";
import { isMostlyEmpty } from "./labels.js";
import { surveyDataset } from "./survey.js";

const PHOTOS_AT_ONCE = 32;
const FAULTS_SHOWN = 10;

/** Turns the refusal of a photo into a problem, and passes any other error on. */
export function photoProblem(file: string, error: unknown): Problem {
  if (!(error instanceof InputError)) throw error;
  return { file, message: error.message.replace(`${file}: `, "") };
}

/**
 * Reads a folder, a `data.yaml` or one file of labels. Faults in single files become `problems`; call
 * `requireSound` before trusting the labels.
 */
export async function readDataset(data: string): Promise<Dataset> {
  const { members, labels, ...survey } = await surveyDataset(data);
  const problems = [...survey.problems, ...labels.problems];
  const dataset: Dataset = { classes: labels.classes, train: [], val: [], test: [], problems };
  if (members.size === 0) {
    requireSound(dataset);
    const [first] = problems;
    throw noPhotosError(data, first && `${first.file}: ${first.message}`);
  }
  const opened = await pMap(
    members.keys(),
    (path): Promise<Photo | Problem> =>
      wholePhotoSize(path).then(
        (size) => ({ path, ...size }),
        (error: unknown) => photoProblem(path, error),
      ),
    { concurrency: PHOTOS_AT_ONCE },
  );
  for (const photo of opened) {
    if ("message" in photo) {
      problems.push(photo);
      continue;
    }
    const own = labels.byPhoto.get(photo.path);
    const boxes = own && fitBoxes(photo, own, problems);
    dataset[members.get(photo.path)!].push(boxes ? { ...photo, boxes } : photo);
  }
  const labeled = allPhotos(dataset).filter(isLabeled);
  const empty = labeled.filter(({ boxes }) => boxes.length === 0).length;
  if (isMostlyEmpty(empty, labeled.length)) {
    const message = `${empty} of ${labeled.length} photos are labelled as holding no objects. If they are only not labelled yet, remove their labels, or list the others with --labeled.`;
    problems.push({ file: resolve(data), message });
  }
  return dataset;
}

/** Throws one error that names the fatal problems, if there are any. */
export function requireSound({ problems }: Pick<Dataset, "problems">): void {
  const faults = problems.filter(({ fatal }) => fatal);
  if (faults.length === 0) return;
  const lines = faults.slice(0, FAULTS_SHOWN).map(({ file, message }) => `${file}: ${message}`);
  const more = faults.length - lines.length;
  if (more > 0) lines.push(`And ${more} more, which \`plumule check\` lists.`);
  throw new InputError(lines.join("\n"));
}
