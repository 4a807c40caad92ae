import { basename, dirname, relative, resolve } from "node:path";
import { InputError } from "../files/errors.js";
import { isPhotoPath, kindOf, listFiles } from "../photos/find.js";
import { type ClassList, isClassList, readClassLists } from "./class-list.js";
import { SPLITS, type Problem, type Split } from "./dataset.js";
import { chooseFormat, readNamedLabels } from "./formats/all.js";
import type { Labels } from "./labels.js";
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
import { listedSplits } from "./split-lists.js";
import {
  configuredPhotos,
  enclosingConfig,
  findYoloConfig,
  isYaml,
  readYoloConfig,
  type YoloConfig,
} from "./formats/yolo-config.js";
import { readYolo } from "./formats/yolo.js";

const UNREAD_PHOTO = /\.(hei[cf]|avif|bmp|jfif|jp2|jxl|dng|cr[23]|nef|arw|orf|raf|rw2)$/i;

/** A data set as its folders and label files describe it, before any photo is opened. */
export interface Survey {
  members: Map<string, Split>;
  labels: Labels;
  problems: Problem[];
  /** Of a folder: every file that was considered, and the lists that name its classes. */
  sources?: { files: string[]; lists: ClassList[] };
}

async function surveyExport(file: string): Promise<Survey> {
  const folder = dirname(file);
  const root = isLabelFolder(basename(folder)) ? dirname(folder) : folder;
  const files = await listFiles(root);
  const names = new SplitNames(root, files);
  const index = new PhotoIndex(files.filter(isPhotoPath), names);
  const { found, unparsed } = readNamedLabels([file], index, names);
  const labels = chooseFormat(
    { found: found.filter(({ labels }) => labels.splits), unparsed },
    root,
  );
  if (labels.splits!.size === 0 && labels.problems.length === 0) {
    throw new InputError(
      `${file}: this is not a COCO, CVAT or Label Studio file that lists photos. Give the folder of photos and labels.`,
    );
  }
  const members = new Map<string, Split>();
  for (const [photo, split] of labels.splits!)
    members.set(photo, heldOutFirst(split, names.ofFolder(photo)));
  return { members, labels, problems: [] };
}

function heldOutFirst(...splits: (Split | undefined)[]): Split {
  return splits.find((split) => split && split !== "train") ?? "train";
}

/** Names the photos in formats that are not read, unless a readable copy lies beside them. */
function unreadPhotos(files: readonly string[], photos: PhotoIndex): Problem[] {
  const unread = files.filter(
    (file) => UNREAD_PHOTO.test(file) && !photos.at(file.replace(UNREAD_PHOTO, "")),
  );
  const message = `photos of this format are not read, so ${unread.length} are left out. Save them as JPEG, PNG or TIFF.`;
  return unread.slice(0, 1).map((file) => ({ file, message }));
}

/** Adds the photos that a `data.yaml` does not name but whose folders say what they are for. */
function addUnlisted(
  members: Map<string, Split>,
  photos: readonly string[],
  config: YoloConfig,
  names: SplitNames,
): Problem[] {
  const unlisted = Map.groupBy(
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
  const { found, unparsed } = readNamedLabels(files, index, names, lists[0]);
  const yolo = {
    name: "YOLO",
    labels: readYolo(files, index, lists, naming?.hasKeypoints ?? false),
  };
  // Of formats that label as many photos, the earlier is read, and YOLO has a data.yaml on its side.
  found.splice(config ? 0 : 2, 0, yolo);
  const labels = chooseFormat({ found, unparsed }, root);
  problems.push(...unreadPhotos(inRoot, index));
  const survey = { members, labels, problems, sources: { files, lists } };
  if (hasSplits) return survey;

  const listed = listedSplits(inRoot, index, problems);
  for (const own of nested) {
    for (const [photo, split] of await configuredPhotos(own, problems)) listed.set(photo, split);
  }
  for (const photo of new Set([...photos, ...(labels.splits?.keys() ?? [])])) {
    members.set(
      photo,
      heldOutFirst(labels.splits?.get(photo), listed.get(photo), names.ofFolder(photo)),
    );
  }
  return survey;
}

/** Recognises the format and layout of `data`: a folder, a `data.yaml` or one file of labels. */
export async function surveyDataset(data: string): Promise<Survey> {
  const path = resolve(data);
  const kind = await kindOf(path);
  if (!kind) throw new InputError(`${data}: there is no such file or folder.`);
  if (kind === "folder") return surveyFolder(path, await findYoloConfig(path));
  if (isYaml(path)) return surveyFolder(dirname(path), readYoloConfig(path));
  if (/\.(json|xml)$/i.test(path)) return surveyExport(path);
  throw new InputError(`${data}: give a folder, a data.yaml, or a .json or .xml file of labels.`);
}
