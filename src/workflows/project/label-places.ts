import { constants } from "node:fs";
import { copyFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isClassList } from "../../datasets/class-list.js";
import type { Labels } from "../../datasets/labels.js";
import { PhotoIndex } from "../../datasets/photo-index.js";
import { InputError } from "../../files/errors.js";
import { withoutPhotoExtension } from "../../photos/find.js";
import type { ProjectFolder } from "./folder.js";

function describes(index: PhotoIndex, file: string, photo: string): boolean {
  return index.at(file.slice(0, -".txt".length)) === photo;
}

/** Says where each photo's YOLO file is, or must go for every reader to find it. */
export class LabelPlaces {
  private readonly known: Map<string, string>;
  private readonly mirrorsImages: boolean;
  #index?: PhotoIndex;

  constructor(
    private readonly folder: ProjectFolder,
    private readonly photos: readonly string[],
    yolo: Labels["byPhoto"] = new Map(),
  ) {
    this.known = new Map(Array.from(yolo, ([photo, { file }]) => [photo, file]));
    this.mirrorsImages = ![...this.known].some(([photo, file]) => dirname(photo) === dirname(file));
  }

  /** Whether files are paired with photos by name alone, which one in a usual place would end. */
  get areUnusual(): boolean {
    const [[photo, file] = []] = this.known;
    return photo !== undefined && !describes(new PhotoIndex([photo]), file!, photo);
  }

  of(photo: string): string {
    const name = this.folder.nameOf(photo);
    const place = this.mirrorsImages
      ? name.replace(/(?<=^|\/)images\/(?!(.*\/)?images\/)/, "labels/")
      : name;
    const file =
      this.known.get(photo) ??
      [withoutPhotoExtension(place), place]
        .map((stem) => join(this.folder.root, `${stem}.txt`))
        .find((each) => !isClassList(each) && describes(this.index, each, photo));
    if (file) return this.folder.confined(file);
    throw new InputError(`${photo}: another photo would share its label file. Rename one.`);
  }

  /** Copies a file as it was before the project first changed it, outlines and all. */
  async keepOriginal(file: string): Promise<void> {
    const copy = this.folder.own("original-labels", this.folder.nameOf(file));
    await mkdir(dirname(copy), { recursive: true });
    await copyFile(file, copy, constants.COPYFILE_EXCL).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "EEXIST" && error.code !== "ENOENT") throw error;
    });
  }

  private get index(): PhotoIndex {
    return (this.#index ??= new PhotoIndex(this.photos));
  }
}
