import { join, sep } from "node:path";
import { type Dataset, type Photo, type Problem, SPLITS } from "../../datasets/dataset.js";
import { readDataset } from "../../datasets/read.js";
import { surveyDataset } from "../../datasets/survey.js";
import { digestOf } from "../../files/digest.js";
import { InputError } from "../../files/errors.js";
import { isPhotoPath } from "../../photos/find.js";
import { findSeries, type Series } from "../trial/series.js";
import { ProjectFolder } from "./folder.js";
import { LabelStore } from "./labels.js";
import { readSettings } from "./settings.js";

/** A folder of photos as it was when opened, with the labels that are being made for them. */
export class Project {
  /** Changes when a photo comes or goes. */
  readonly fingerprint: string;
  private readonly known: Set<string>;

  private constructor(
    readonly folder: ProjectFolder,
    /** Absolute paths in natural order. */
    readonly photos: readonly string[],
    /** Those that are left out because they are links to places outside the folder. */
    readonly outsiders: readonly string[],
    /** The photos by dish or plot, as `trial` sorts them. */
    readonly series: readonly Series[],
    readonly labels: LabelStore,
  ) {
    this.known = new Set(photos);
    this.fingerprint = digestOf([photos.map((path) => path.slice(folder.root.length))]);
  }

  /** Opens no photo and writes nothing. */
  static async open(path: string): Promise<Project> {
    const folder = await ProjectFolder.open(path);
    const { interval } = (await readSettings(folder)).value;
    const survey = await surveyDataset(folder.root);
    const inside = join(folder.root, sep);
    const found = survey.sources!.files.filter(isPhotoPath);
    const held = folder.holdsOf(found.filter((photo) => photo.startsWith(inside)));
    const photos = found.filter((photo) => held.has(photo));
    const outsiders = found.filter((photo) => !held.has(photo));
    const series = photos.length > 0 ? findSeries(photos, interval !== undefined) : [];
    const labels = await LabelStore.open(folder, photos, survey);
    return new Project(folder, photos, outsiders, series, labels);
  }

  /** The path of the photo of this name. Any other name is refused. */
  photo(name: string): string {
    const path = join(this.folder.root, name);
    if (this.known.has(path)) return this.folder.confined(path);
    throw new InputError(`${name}: there is no such photo in this project.`);
  }

  /** Without those of files outside the folder, whose messages may quote them. */
  ownProblems(problems: readonly Problem[]): Problem[] {
    return problems.filter(({ file }) => this.folder.holds(file));
  }

  /** The project's photos and finished labels, as the commands read them. */
  async dataset(): Promise<Dataset> {
    const dataset = await readDataset(this.folder.root);
    const confined = ({ boxes, ...photo }: Photo): Photo =>
      boxes && this.labels.progress.get(photo.path)?.done ? { ...photo, boxes } : photo;
    for (const split of SPLITS)
      dataset[split] = dataset[split].filter(({ path }) => this.known.has(path)).map(confined);
    return { ...dataset, problems: this.ownProblems(dataset.problems) };
  }
}
