import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { area, clipBox, type LabeledBox, type Size } from "../../boxes/box.js";
import type { ClassList } from "../../datasets/class-list.js";
import type { Problem } from "../../datasets/dataset.js";
import { fitBoxes } from "../../datasets/fit-boxes.js";
import { formatYolo, readYolo } from "../../datasets/formats/yolo.js";
import type { Labels } from "../../datasets/labels.js";
import { PhotoIndex } from "../../datasets/photo-index.js";
import type { Survey } from "../../datasets/survey.js";
import { writeAtomic } from "../../files/atomic.js";
import { InputError } from "../../files/errors.js";
import { StoredJson } from "../../files/stored.js";
import { photoSize } from "../../photos/decode.js";
import { listFiles } from "../../photos/find.js";
import { requireDistinct, writeClassList } from "./class-lists.js";
import type { ProjectFolder } from "./folder.js";
import { LabelPlaces } from "./label-places.js";
import { requireRevision, type Revised, revisionOf } from "./revisions.js";

export const boxShape = { x1: z.number(), y1: z.number(), x2: z.number(), y2: z.number() };
const boxesSchema = z.array(z.object({ ...boxShape, classId: z.int().min(0) })).max(100_000);
export const labelingSchema = z.object({ boxes: boxesSchema, done: z.boolean() });

/** A photo's boxes. Until they are `done` they are a draft, which nothing learns from. */
export type Labeling = z.output<typeof labelingSchema>;

export interface PhotoLabeling extends Revised<Labeling>, Size {
  /** What is wrong with the label file, or was repaired in reading it. */
  problems: string[];
}

export interface LabelProgress {
  done: boolean;
  /** Boxes by class. Classes without any may be missing. */
  counts: Record<number, number>;
}

const DRAFTS = "drafts";
const draftFile = new StoredJson(
  1,
  z.object({ boxes: boxesSchema }),
  "Delete it, and label its photo again.",
);

function progressOf({ boxes, done }: Labeling): LabelProgress {
  const counts: Record<number, number> = {};
  for (const { classId } of boxes) counts[classId] = (counts[classId] ?? 0) + 1;
  return { done, counts };
}

/** Reads a project's labels in any format, and edits them as YOLO files. Photos are given by path. */
export class LabelStore {
  /** Of the photos that have labels or a draft. */
  readonly progress = new Map<string, LabelProgress>();
  readonly places: LabelPlaces;
  /** The files that name the classes. */
  readonly lists: string[];
  /** The labels as they were found, where they are in a format that must be converted to be edited. */
  readonly foreign?: Labels;
  /** Why the labels cannot be edited, where they cannot. */
  readonly locked?: string;
  classes: Revised<string[]>;
  private readonly hasKeypoints: boolean;

  private constructor(
    private readonly folder: ProjectFolder,
    photos: readonly string[],
    { labels, sources }: Survey,
  ) {
    const lists: ClassList[] = sources?.lists ?? [];
    const shown = new Set(photos);
    const held = folder.holdsOf(new Set(Array.from(labels.byPhoto.values(), ({ file }) => file)));
    for (const [photo, { file, boxes }] of labels.byPhoto) {
      if (shown.has(photo) && held.has(file))
        this.progress.set(photo, progressOf({ boxes, done: true }));
      else labels.byPhoto.delete(photo);
    }
    if (labels.format !== "YOLO" && labels.byPhoto.size > 0) this.foreign = labels;
    this.places = new LabelPlaces(folder, photos, this.foreign ? undefined : labels.byPhoto);
    this.lists =
      lists.length > 0 ? lists.map(({ file }) => file) : [join(folder.root, "classes.txt")];
    this.lists.forEach((file) => folder.confined(file));
    this.classes = { value: labels.classes, revision: "" };
    this.hasKeypoints = lists.some((list) => "hasKeypoints" in list && list.hasKeypoints);
    const remedy = "Edit a copy made by `plumule convert --to yolo` instead.";
    if (this.foreign) this.locked = `These labels are in ${labels.format} format.`;
    else if (lists.some(({ names }) => !isDeepStrictEqual(names, labels.classes)))
      this.locked = `The lists of classes in this folder differ. ${remedy}`;
    else if (this.places.areUnusual)
      this.locked = `The label files lie neither beside their photos nor in a folder "labels". ${remedy}`;
    else if (this.hasKeypoints) this.locked = `These labels have key points. ${remedy}`;
  }

  static async open(
    folder: ProjectFolder,
    photos: readonly string[],
    survey: Survey,
  ): Promise<LabelStore> {
    const store = new LabelStore(folder, photos, survey);
    store.classes.revision = await revisionOf(...store.lists);
    const drafts = folder.own(DRAFTS);
    const drafted = new Set(existsSync(drafts) ? await listFiles(drafts) : []);
    for (const photo of drafted.size > 0 ? photos : []) {
      if (store.progress.has(photo) || !drafted.has(join(drafts, `${folder.nameOf(photo)}.json`)))
        continue;
      // A damaged draft is named when its photo is opened.
      const draft = await store.readDraft(photo).catch(() => ({ boxes: [], done: false }));
      store.progress.set(photo, progressOf(draft));
    }
    return store;
  }

  /** From the disk, so that what another program has changed is seen. */
  async read(photo: string): Promise<PhotoLabeling> {
    const size = await photoSize(photo);
    // Taken first: a change in between then causes a conflict, and is never overwritten.
    const revision = await this.revisionOf(photo);
    const problems: Problem[] = [];
    const labels = (this.foreign ?? this.readFile(photo, problems))?.byPhoto.get(photo);
    const value = labels
      ? { boxes: fitBoxes({ path: photo, ...size }, labels, problems) ?? [], done: true }
      : await this.readDraft(photo);
    const messages = problems.map(({ file, message }) => `${basename(file)}: ${message}`);
    return { ...size, value, revision, problems: messages };
  }

  /** Gives the new revision. A label file outranks a draft, so a kill between two steps loses nothing. */
  async save(photo: string, { value, revision }: Revised<Labeling>): Promise<string> {
    this.requireEditable();
    const size = await photoSize(photo);
    const boxes = value.boxes.map((box) => clipBox(box, size)).filter((box) => area(box) > 0);
    if (boxes.some(({ classId }) => classId >= this.classes.value.length))
      throw new InputError("A box has a class that was removed. Give it another class.");
    requireRevision(revision, await this.revisionOf(photo), `The labels of ${basename(photo)}`);
    await this.folder.prepare();
    if (!existsSync(this.lists[0]!) && this.classes.value.length > 0)
      await this.saveClasses(this.classes);
    const [file, draft] = [this.places.of(photo), this.draftPath(photo)];
    if (await this.isOthersWork(photo)) await this.places.keepOriginal(file);
    if (value.done) await writeAtomic(file, formatYolo({ name: photo, ...size, boxes }));
    else if (boxes.length > 0) await draftFile.write(draft, { boxes });
    if (value.done || boxes.length === 0) await rm(draft, { force: true });
    if (!value.done) await rm(file, { force: true });
    if (value.done || boxes.length > 0) this.progress.set(photo, progressOf({ ...value, boxes }));
    else this.progress.delete(photo);
    return this.revisionOf(photo);
  }

  /** Classes are renamed in place, and added or removed at the end, so that no box is renumbered. */
  async saveClasses({ value: names, revision }: Revised<string[]>): Promise<void> {
    this.requireEditable();
    requireRevision(revision, await revisionOf(...this.lists), "The list of classes");
    requireDistinct(names, this.classes.value);
    const used = this.classes.value.find(
      (_, id) => id >= names.length && [...this.progress.values()].some(({ counts }) => counts[id]),
    );
    if (used) throw new InputError(`Some boxes are "${used}". Change or delete them first.`);
    for (const file of this.lists) await writeClassList(this.folder.confined(file), names);
    this.classes = { value: names, revision: await revisionOf(...this.lists) };
  }

  private requireEditable(): void {
    if (this.locked) throw new InputError(this.locked);
  }

  private draftPath(photo: string): string {
    return this.folder.own(DRAFTS, `${this.folder.nameOf(photo)}.json`);
  }

  private async readDraft(photo: string): Promise<Labeling> {
    return { boxes: (await draftFile.read(this.draftPath(photo)))?.boxes ?? [], done: false };
  }

  private revisionOf(photo: string): Promise<string> {
    return revisionOf(this.places.of(photo), this.draftPath(photo));
  }

  private readFile(photo: string, problems: Problem[]): Labels | undefined {
    const file = this.places.of(photo);
    if (!existsSync(file)) return undefined;
    const list = { file: this.lists[0]!, names: this.classes.value };
    const labels = readYolo([file], new PhotoIndex([photo]), [list], this.hasKeypoints);
    problems.push(...labels.problems);
    return labels;
  }

  /** Whether the photo's label file says anything that the store would not have written itself. */
  private async isOthersWork(photo: string): Promise<boolean> {
    const boxes: LabeledBox[] | undefined = this.readFile(photo, [])?.byPhoto.get(photo)?.boxes;
    if (!boxes) return false;
    const text = await readFile(this.places.of(photo), "utf8");
    return text !== formatYolo({ name: photo, width: 1, height: 1, boxes });
  }
}
