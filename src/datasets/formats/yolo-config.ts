import { basename, dirname, join, resolve } from "node:path";
import { stringify } from "yaml";
import { z } from "zod";
import { InputError } from "../../files/errors.js";
import { parseYaml } from "../../files/yaml.js";
import { isPhotoPath, kindOf, listFiles } from "../../photos/find.js";
import type { ClassList } from "../class-list.js";
import { SPLITS, type Problem, type Split } from "../dataset.js";
import { isGarbled, NOT_UTF8, readLabelText, readNames, readStart } from "../label-files.js";
import { tidyName } from "../labels.js";
import { filesIn, isInside, isLayoutFolder, pathParts, splitNamed, SplitNames } from "../layout.js";

const places = z.union([z.string(), z.array(z.string())]).optional();
const schema = z.object({
  path: z.string().optional(),
  train: places,
  val: places,
  valid: places,
  validation: places,
  test: places,
  names: z
    .union([z.array(z.string()), z.record(z.string(), z.string()), z.literal("")], {
      error: "expected a list of class names",
    })
    .optional(),
  kpt_shape: z.unknown().optional(),
});

/** A `data.yaml`. */
export interface YoloConfig extends ClassList {
  base: string;
  places: Record<Split, string[]>;
  /** Label lines carry key points after the box. */
  hasKeypoints: boolean;
}

export function isYaml(path: string): boolean {
  return /\.ya?ml$/i.test(path);
}

export function readYoloConfig(file: string): YoloConfig {
  // Classes named `no` or `007` must stay as they were typed.
  const content = parseYaml(file, readLabelText(file), { schema: "failsafe" });
  if (content === null) throw new InputError(`${file}: this file is empty. Restore or delete it.`);
  const { data, error } = schema.safeParse(content);
  if (!data) {
    const { path, message } = error.issues[0]!;
    throw new InputError(`${file}: ${path.join(".") || "the content"} is not usable (${message}).`);
  }
  if (isGarbled(Object.values(data.names ?? []).join()))
    throw new InputError(`${file}: ${NOT_UTF8}`);
  const numbered = Object.entries(data.names ?? []);
  if (numbered.some(([id], at) => id !== String(at))) {
    throw new InputError(`${file}: number the names from 0, without gaps.`);
  }
  const listed = (entry: z.infer<typeof places>): string[] =>
    [entry ?? []].flat().filter((place) => !/^(|null|~|none)$/i.test(place));
  return {
    file,
    names: numbered.map(([id, name]) => tidyName(name) || `class ${id}`),
    base: listed(data.path)[0] ?? ".",
    places: {
      train: listed(data.train),
      val: listed(data.val ?? data.valid ?? data.validation),
      test: listed(data.test),
    },
    hasKeypoints: data.kpt_shape !== undefined,
  };
}

/** The file in `folder` that describes a YOLO set, if any. */
export async function findYoloConfig(folder: string): Promise<YoloConfig | undefined> {
  const all = (await filesIn(folder)).filter(isYaml);
  const usual = all.filter((file) => /^data(set)?\./i.test(basename(file)));
  const fitting = usual[0] ? [usual[0]] : all.filter((file) => /^names:/m.test(readStart(file)));
  if (fitting.length > 1) {
    const names = fitting.map((file) => basename(file)).join(", ");
    throw new InputError(`${folder}: ${names} each describe a data set. Give the one to use.`);
  }
  return fitting[0] === undefined ? undefined : readYoloConfig(fitting[0]);
}

/** Where a path from a file in `folder` leads now that the set may have been moved or copied. */
async function locate(place: string, folder: string, base = "."): Promise<string | undefined> {
  const stated = resolve(folder, base.replaceAll("\\", "/"), place.replaceAll("\\", "/"));
  const parts = pathParts(place).filter((part) => part !== "..");
  // A tail keeps the split's name, or a missing `valid/images` would become the training `images`.
  const named = parts.findLastIndex((part) => splitNamed(part));
  const tails = parts
    .slice(0, named < 0 ? undefined : named + 1)
    .map((_, from) => join(folder, ...parts.slice(from)));
  // Roboflow writes `../train/images` for a folder that lies beside the file.
  const local = isInside(folder, stated) ? [] : tails.slice(0, 1);
  for (const path of [...local, stated, ...tails]) if (await kindOf(path)) return path;
  return undefined;
}

async function photosOfList(list: string, root: string, problems: Problem[]): Promise<string[]> {
  const photos: string[] = [];
  for (const line of readNames(list).filter(isPhotoPath)) {
    const path = (await locate(line, dirname(list))) ?? (await locate(line, root));
    if (path) photos.push(path);
    else problems.push({ file: list, message: `lists ${line}, which is missing.` });
  }
  return photos;
}

/** The photos that a `data.yaml` names, with their splits. */
export async function configuredPhotos(
  config: YoloConfig,
  problems: Problem[],
): Promise<Map<string, Split>> {
  const { file, base } = config;
  const members = new Map<string, Split>();
  for (const split of SPLITS) {
    const photos = new Map<string, Split>();
    for (const place of config.places[split]) {
      const path = await locate(place, dirname(file), base);
      if (!path) {
        const message = `${split}: ${place} is missing. Correct the path or remove it.`;
        problems.push({ file, message, ...(split === "train" && { fatal: true }) });
      } else if ((await kindOf(path)) === "folder") {
        const inner = new SplitNames(path, []);
        for (const photo of (await listFiles(path)).filter(isPhotoPath)) {
          photos.set(photo, split === "train" ? (inner.ofFolder(photo) ?? split) : split);
        }
      } else {
        const listed = isPhotoPath(path)
          ? [path]
          : await photosOfList(path, dirname(file), problems);
        for (const photo of listed) photos.set(photo, split);
      }
    }
    const shared = [...photos.keys()].filter((photo) => members.get(photo) === "train").length;
    const training = [...members.values()].filter((own) => own === "train").length;
    if (shared > 0 && shared === training) {
      const message = `${split} holds all the training photos, so they are used for training only.`;
      problems.push({ file, message });
    } else if (shared > 0) {
      const message = `${shared} training photos are also in ${split}, and are not trained on.`;
      problems.push({ file, message });
    }
    for (const [photo, own] of photos) {
      const earlier = members.get(photo);
      if (!earlier || (earlier === "train" && shared < training)) members.set(photo, own);
    }
  }
  return members;
}

/** The `data.yaml` of the set that `folder`, such as `valid/images`, is a part of. */
export async function enclosingConfig(folder: string): Promise<YoloConfig | undefined> {
  const name = basename(folder);
  if (!isLayoutFolder(name) && !splitNamed(name)) return undefined;
  return (await findYoloConfig(dirname(folder))) ?? enclosingConfig(dirname(folder));
}

export function formatYoloConfig(classes: readonly string[], splits: readonly Split[]): string {
  const folders = Object.fromEntries(splits.map((split) => [split, `images/${split}`]));
  // Python's readers follow YAML 1.1, in which an unquoted `no` is false.
  return stringify({ ...folders, nc: classes.length, names: classes }, { version: "1.1" });
}
