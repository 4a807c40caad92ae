import { LRUCache } from "lru-cache";
import { type Detection, iou, type LabeledBox, scaleBox } from "../../boxes/box.js";
import { classFinder } from "../../datasets/class-names.js";
import { countedDetections, lowestThreshold } from "../../evaluation/counted.js";
import { type ModelCard, readModelCard } from "../../inference/model-card.js";
import { mean } from "../../lists/numbers.js";
import { photoSize } from "../../photos/decode.js";
import { correctedPhotos, reviewedBoxes } from "./lessons.js";
import type { Project } from "./project.js";
import type { Review } from "./review.js";
import { modelInUse, type ProjectModel } from "./runs.js";
import { farthestFirst, Variety } from "./variety.js";

const SUGGESTIONS = 8;
/** The photos that are looked at to choose those. */
const CANDIDATES = 24;
/** A box at this share of its threshold is one that the model nearly counted. */
const NEAR_MISS = 0.5;

export interface Suggestion {
  photo: string;
  reason: "corrected" | "unsure" | "varied";
}

export interface Carried {
  boxes: LabeledBox[];
  /** `framesLater` is negative for an earlier photo. */
  from?: { photo: string; framesLater: number };
}

/** A model's detections on each photo, none for a damaged one. It may run in another process. */
export type Detect = (model: string, paths: string[], minScore: number) => Promise<Detection[][]>;

/** From 0 to 1: how near a photo's objects are to being left out, or to being of another class. */
export function doubtOf(
  detections: readonly Detection[],
  { thresholds }: Pick<ModelCard, "thresholds">,
): number {
  const objects = countedDetections(detections, {
    thresholds: thresholds.map((each) => NEAR_MISS * each),
  });
  const doubts = objects.map((object) => {
    const threshold = thresholds[object.classId]!;
    const room = object.score < threshold ? threshold : 1 - threshold;
    const rival = detections.find(
      (box) => box.classId !== object.classId && iou(box, object) > 0.5,
    );
    const nearness = 1 - Math.abs(object.score - threshold) / (room || 1);
    return Math.max(nearness, Math.min(1, (rival?.score ?? 0) / object.score));
  });
  // A photo in which it sees nothing may be empty, or unlike anything that it knows.
  return doubts.length > 0 ? mean(doubts) : 0.5;
}

/** Says which photos to label next, and proposes their boxes. It saves nothing. */
export class Adviser {
  private readonly variety = new Variety();
  private readonly detections = new LRUCache<string, Promise<Detection[]>>({ max: 500 });

  constructor(private readonly detect: Detect) {}

  async suggest(project: Project, review?: Review): Promise<Suggestion[]> {
    const { folder, labels } = project;
    const { open, done } = await this.variety.survey(project, CANDIDATES);
    const model = await modelInUse(folder);
    if (model) {
      const card = await readModelCard(model.path);
      const found = await this.detectionsOn(
        model,
        card,
        open.map(({ path }) => path),
      );
      // Squared, so that doubt leads and variety only keeps near copies out.
      open.forEach((each, at) => (each.weight = doubtOf(found[at]!, card) ** 2));
    }
    const present = new Set(project.photos.map((path) => folder.nameOf(path)));
    const corrected = (review ? correctedPhotos(review) : []).filter(
      (name) => present.has(name) && !labels.progress.get(project.photo(name))?.done,
    );
    const others = farthestFirst(open, done, SUGGESTIONS)
      .map(({ path }) => folder.nameOf(path))
      .filter((name) => !corrected.includes(name));
    return [
      ...corrected.slice(0, SUGGESTIONS).map((photo) => ({ photo, reason: "corrected" as const })),
      ...others.map((photo): Suggestion => ({ photo, reason: model ? "unsure" : "varied" })),
    ];
  }

  /** The model's boxes in the project's classes, amended by a review of the same model's work. */
  async propose(project: Project, name: string, review?: Review): Promise<LabeledBox[]> {
    const model = await modelInUse(project.folder);
    if (!model) return [];
    const card = await readModelCard(model.path);
    const [found] = await this.detectionsOn(model, card, [project.photo(name)]);
    const counted = countedDetections(found!, card);
    const boxes =
      review?.scoring.inputs.model === model.fingerprint
        ? await reviewedBoxes(review, name, counted)
        : counted;
    const classes = project.labels.classes.value;
    const [ours, theirs] = [classFinder(classes), classFinder(card.classes)];
    return boxes.flatMap(({ x1, y1, x2, y2, classId: id }) => {
      // A class that was renamed since has kept its number.
      const isRenamed = id < classes.length && theirs(classes[id]!) < 0;
      const named = ours(card.classes[id]!);
      const classId = named < 0 && isRenamed ? id : named;
      return classId < 0 ? [] : [{ x1, y1, x2, y2, classId }];
    });
  }

  /** The boxes of the nearest frame of the same series that has any. */
  async carry(project: Project, name: string): Promise<Carried> {
    const { labels, series, folder } = project;
    const photo = project.photo(name);
    const paths =
      series
        .find(({ shots }) => shots.some(({ path }) => path === photo))
        ?.shots.map(({ path }) => path) ?? [];
    const own = paths.indexOf(photo);
    const [nearest] = [...paths.keys()]
      .filter(
        (at) => at !== own && Object.keys(labels.progress.get(paths[at]!)?.counts ?? {}).length > 0,
      )
      .sort((a, b) => Math.abs(a - own) - Math.abs(b - own));
    if (nearest === undefined) return { boxes: [] };
    const [source, size] = await Promise.all([labels.read(paths[nearest]!), photoSize(photo)]);
    const [byX, byY] = [size.width / source.width, size.height / source.height];
    return {
      from: { photo: folder.nameOf(paths[nearest]!), framesLater: nearest - own },
      boxes: source.value.boxes.map((box) => scaleBox(box, byX, byY)),
    };
  }

  private detectionsOn(
    model: ProjectModel,
    card: ModelCard,
    paths: string[],
  ): Promise<Detection[][]> {
    const keyOf = (path: string): string => `${model.fingerprint} ${path}`;
    const unseen = paths.filter((path) => !this.detections.has(keyOf(path)));
    if (unseen.length > 0) {
      const found = this.detect(model.path, unseen, NEAR_MISS * lowestThreshold(card));
      unseen.forEach((path, at) =>
        this.detections.set(
          keyOf(path),
          found.then((all) => all[at]!),
        ),
      );
      found.catch(() => unseen.forEach((path) => this.detections.delete(keyOf(path))));
    }
    return Promise.all(paths.map((path) => this.detections.get(keyOf(path))!));
  }
}
