import { basename, dirname, parse, relative, resolve } from "node:path";
import { InputError } from "../files/errors.js";
import { groupBy } from "../lists/group.js";
import { isPhotoPath, kindOf, listFiles } from "../photos/find.js";
import { isClassList, readClassLists } from "./class-list.js";
import { readCoco } from "./coco.js";
import { SPLITS, type LabelFormat, type Problem, type Split } from "./dataset.js";
import { readLines, type Labels } from "./labels.js";
import {
  filesAround,
  filesIn,
  isInside,
  isLabelFolder,
  isLayoutFolder,
  splitNamed,
  SplitNames,
} from "./layout.js";
import { PhotoIndex } from "./photo-index.js";
import { readVoc } from "./voc.js";
import {
  configuredPhotos,
  enclosingConfig,
  findYoloConfig,
  isYaml,
  readYoloConfig,
  type YoloConfig,
} from "./yolo-config.js";
import { readYolo } from "./yolo.js";

/** A data set as its folders and label files describe it, before any photo is opened. */
export interface Survey {
  members: Map<string, Split>;
  labels: Labels;
  problems: Problem[];
}

async function surveyCocoFile(file: string): Promise<Survey> {
  const folder = dirname(file);
  const root = isLabelFolder(basename(folder)) ? dirname(folder) : folder;
  const files = await listFiles(root);
  const names = new SplitNames(root, files);
  const labels = readCoco([file], new PhotoIndex(files.filter(isPhotoPath), names), names);
  if (labels.splits!.size === 0 && labels.problems.length === 0) {
    throw new InputError(`${file}: this is not a COCO file that lists images and categories.`);
  }
  const members = new Map<string, Split>();
  for (const [photo, split] of labels.splits!)
    members.set(photo, heldOutFirst(split, names.ofFolder(photo)));
  return { members, labels, problems: [] };
}

function heldOutFirst(...splits: (Split | undefined)[]): Split {
  return splits.find((split) => split && split !== "train") ?? "train";
}

/** The splits that lists give, such as Darknet's `valid.txt` and VOC's `ImageSets/Main/val.txt`. */
function listedSplits(files: readonly string[], photos: PhotoIndex): Map<string, Split> {
  const splits = new Map<string, Split>();
  for (const file of files.filter((path) => /\.txt$/i.test(path))) {
    const split = splitNamed(parse(file).name);
    if (!split || split === "train" || /ImageSets.(?!Main)/.test(file)) continue;
    if (photos.at(file.slice(0, -".txt".length))) continue; // The labels of test.jpg.
    for (const line of readLines(file).filter(Boolean)) {
      const photo = photos.find(line, file) ?? photos.find(line.split(/\s/)[0]!, file);
      if (photo && splits.get(photo) !== "val") splits.set(photo, split);
    }
  }
  return splits;
}

/** The format that labels most photos. Any other that labels further photos is reported. */
function chooseFormat(found: [LabelFormat, Labels][], root: string, problems: Problem[]): Labels {
  const faults = (labels: Labels): Problem[] => labels.problems.filter(({ fatal }) => fatal);
  // Labels that are all broken or without photos still tell the format, if no other labels anything.
  const evidence = ({ byPhoto, problems }: Labels): number =>
    byPhoto.size || problems.length / (problems.length + 1);
  const [[format, best], ...others] = found.toSorted(
    ([, a], [, b]) => evidence(b) - evidence(a),
  ) as [[LabelFormat, Labels], ...[LabelFormat, Labels][]];
  for (const [other, labels] of others) {
    for (const problem of faults(labels)) problems.push({ ...problem, fatal: false });
    const lost = [...labels.byPhoto].filter(([photo]) => !best.byPhoto.has(photo));
    if (lost.length === 0) continue;
    const message =
      `${lost.length} photos have only ${other} labels, such as ${relative(root, lost[0]![1].file)}. ` +
      `They count as unlabelled, since the rest are read as ${format}. Use one format.`;
    problems.push({ file: root, message });
  }
  return best;
}

/** Adds the photos that a `data.yaml` does not name but whose folders say what they are for. */
function addUnlisted(
  members: Map<string, Split>,
  photos: readonly string[],
  config: YoloConfig,
  names: SplitNames,
): Problem[] {
  const unlisted = groupBy(
    photos.filter((photo) => !members.has(photo)),
    (photo) => {
      const split = names.ofFolder(photo);
      if (split && split !== "train") return config.places[split].length === 0 ? split : undefined;
      return /unlabell?ed/i.test(relative(dirname(config.file), dirname(photo)))
        ? "train"
        : undefined;
    },
  );
  for (const split of SPLITS)
    for (const photo of unlisted.get(split) ?? []) members.set(photo, split);
  const strays = unlisted.get(undefined);
  if (!strays) return [];
  const example = relative(dirname(config.file), strays[0]!);
  const message = `${strays.length} photos are in none of its splits and are left out, such as ${example}.`;
  return [{ file: config.file, message }];
}

/** Class lists in the folders above a part of a set, such as `train/images`. */
async function classListsAbove(folder: string): Promise<string[]> {
  if (!isLayoutFolder(basename(folder)) && !splitNamed(basename(folder))) return [];
  const own = (await filesIn(dirname(folder))).filter(isClassList);
  return own.length > 0 ? own : classListsAbove(dirname(folder));
}

async function surveyFolder(root: string, config: YoloConfig | undefined): Promise<Survey> {
  const problems: Problem[] = [];
  const inRoot = await listFiles(root);
  const photos = inRoot.filter(isPhotoPath);
  // An unpacked archive often wraps the set in one more folder.
  const inner = inRoot.filter((file) => /^data(set)?\.ya?ml$/i.test(basename(file)));
  if (
    !config &&
    inner.length === 1 &&
    photos.every((photo) => isInside(dirname(inner[0]!), photo))
  ) {
    return surveyFolder(dirname(inner[0]!), readYoloConfig(inner[0]!));
  }
  const names = new SplitNames(root, inRoot);
  const hasSplits = config && SPLITS.some((split) => config.places[split].length > 0);
  const members = hasSplits ? await configuredPhotos(config, problems) : new Map<string, Split>();
  if (hasSplits) problems.push(...addUnlisted(members, photos, config, names));
  const around = await filesAround(hasSplits ? members.keys() : photos);
  const files = [...new Set([...inRoot, ...around])];
  const index = new PhotoIndex(files.filter(isPhotoPath), names);

  const naming = config ?? (await enclosingConfig(root));
  const nested = inner.filter((file) => file !== config?.file).map(readYoloConfig);
  const lists = naming?.names.length
    ? [naming]
    : [
        ...nested.filter((own) => own.names.length > 0),
        ...readClassLists([...files, ...(await classListsAbove(root))]),
      ];
  const found: [LabelFormat, Labels][] = [
    ["coco", readCoco(files, index, names)],
    ["voc", readVoc(files, index, lists[0]?.names ?? [])],
    ["yolo", readYolo(files, index, lists, naming?.hasKeypoints ?? false)],
  ];
  const labels = chooseFormat(config ? found.toReversed() : found, root, problems);
  if (hasSplits) return { members, labels, problems };

  const listed = listedSplits(inRoot, index);
  for (const own of nested) {
    for (const [photo, split] of await configuredPhotos(own, problems)) listed.set(photo, split);
  }
  for (const photo of new Set([...photos, ...(labels.splits?.keys() ?? [])])) {
    members.set(
      photo,
      heldOutFirst(labels.splits?.get(photo), listed.get(photo), names.ofFolder(photo)),
    );
  }
  return { members, labels, problems };
}

/** Recognises the format and layout of `data`: a folder, a `data.yaml` or a COCO file. */
export async function surveyDataset(data: string): Promise<Survey> {
  const path = resolve(data);
  const kind = await kindOf(path);
  if (!kind) throw new InputError(`${data}: there is no such file or folder.`);
  if (kind === "folder") return surveyFolder(path, await findYoloConfig(path));
  if (isYaml(path)) return surveyFolder(dirname(path), readYoloConfig(path));
  if (/\.json$/i.test(path)) return surveyCocoFile(path);
  throw new InputError(`${data}: give a folder, a data.yaml or a COCO .json file.`);
}
