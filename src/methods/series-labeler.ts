// Labels a round's photos series by series, so that those which prove to be a time-lapse can be
// labelled by their tracks. The others keep the labels that each photo gives alone.
import { type ScaledPhoto, within } from "../augment/patch.js";
import { MIN_VISIBLE, type Source } from "../augment/training-views.js";
import { area, type Box } from "../boxes/box.js";
import { fuseBoxes } from "../boxes/fusion.js";
import { germinatedClasses } from "../datasets/class-meaning.js";
import { meanOfDefined } from "../lists/numbers.js";
import type { Random } from "../random/random.js";
import type { Staging } from "../tracking/sightings.js";
import { SAME_OBJECT } from "./calibration.js";
import type { MethodContext, Shot } from "./method.js";
import type { Labeler } from "./rounds.js";
import { sight, type Sighting } from "./sightings.js";
import { type Frame, labelsFromTracks, LEAST_FRAMES } from "./track-labels.js";

/** Taken of one series in a round, unless it needs more photos than all series then give. */
const FRAMES = { unlabeled: 16, labeled: 4 };
/** Fainter boxes than a label still tell a track where its object is. */
const FAINT_SCORE = 0.03;

/** At most `count` of the items, evenly spaced from a random start. */
function spread<T>(items: readonly T[], count: number, random: Random): T[] {
  const [step, start] = [Math.max(1, items.length / count), random.uniform()];
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, at) => items[Math.floor((at + start) * step)]!);
}

/** Orders the classes by what their names say, and then by how late in a series their labels are. */
export function stageOfEachClass({
  classes,
  series,
  labeled,
}: Pick<MethodContext, "classes" | "series" | "labeled">): number[] {
  const lateness = new Map(
    series.flatMap((shots) => shots.map(({ path }, at) => [path, at / shots.length] as const)),
  );
  const germinated = germinatedClasses(classes);
  const keys = classes.map((_, classId) => {
    const times = labeled.flatMap(({ photo, boxes }) =>
      boxes.filter((box) => box.classId === classId).map(() => lateness.get(photo.path) ?? null),
    );
    return 2 * Number(germinated.includes(classId)) + (meanOfDefined(times) ?? 1);
  });
  const order = [...keys.keys()].sort((a, b) => keys[a]! - keys[b]!);
  return classes.map((_, classId) => order.indexOf(classId));
}

function labeledFrame({ boxes }: Source, region: Box, time: number): Frame {
  const inView = boxes.filter((box) => area(within(box, region)) >= MIN_VISIBLE * area(box));
  const detections = inView.map((box) => ({ ...within(box, region), score: 1 }));
  return { time, detections, isLabeled: true };
}

/** A box from `threshold` on is confident. */
export function seriesLabeler(context: MethodContext, threshold: number): Labeler {
  const unlabeled = new Map(context.unlabeled.map((photo) => [photo.path, photo]));
  const labeled = new Map(context.labeled.map((source) => [source.photo.path, source]));
  const long = context.series.filter(
    (shots) => shots.length >= LEAST_FRAMES && shots.some(({ path }) => unlabeled.has(path)),
  );
  const seriesOf = new Map(long.flatMap((shots) => shots.map(({ path }) => [path, shots])));
  const anchored = long.filter((shots) => shots.some(({ path }) => labeled.has(path)));
  const staging: Staging = {
    stageOfClass: stageOfEachClass(context),
    stages: context.classes.length - 1,
    thresholds: context.classes.map(() => threshold),
  };

  function tracked(shots: Shot[], seen: Map<string, Sighting>): Source[] {
    const { region, photo: like } = seen.values().next().value!;
    const isAlike = (photo?: ScaledPhoto): boolean =>
      photo?.width === like.width && photo.height === like.height;
    const anchors = shots.filter(({ path }) => isAlike(labeled.get(path)?.photo));
    const used = shots.filter(
      (shot) => anchors.includes(shot) || isAlike(seen.get(shot.path)?.photo),
    );
    const frames = used.map(({ path, time }): Frame => {
      const sighting = seen.get(path);
      if (!sighting) return labeledFrame(labeled.get(path)!, region, time);
      return { time, detections: fuseBoxes(sighting.views, SAME_OBJECT), isLabeled: false };
    });
    return labelsFromTracks(frames, staging).flatMap((labels, at) => {
      const photo = seen.get(used[at]!.path)?.photo;
      return labels && photo ? [{ photo, region, ...labels }] : [];
    });
  }

  return async (shuffled, count, look) => {
    const { random } = look;
    const first = anchored.length > 0 && random.chance(0.5) ? [random.pick(anchored)] : [];
    const turns = new Set([...first, ...shuffled.map((each) => seriesOf.get(each.path) ?? each)]);
    const [sightings, joint, alone]: [Sighting[], Source[], ScaledPhoto[]] = [[], [], []];
    for (const turn of turns) {
      const left = count - sightings.length - alone.length;
      if (left <= 0) break;
      if (!Array.isArray(turn)) {
        alone.push(turn);
        continue;
      }
      const among = (paths: Map<string, unknown>, most: number): Shot[] =>
        spread(
          turn.filter(({ path }) => paths.has(path)),
          most,
          random,
        );
      const shots = among(unlabeled, Math.max(FRAMES.unlabeled, Math.ceil(left / long.length)));
      const photos = shots.map(({ path }) => unlabeled.get(path)!);
      const faint = { isFixed: true, minScore: Math.min(look.minScore, FAINT_SCORE) };
      const seen = await sight(context, photos, { ...look, ...faint });
      const frames = [...shots, ...among(labeled, FRAMES.labeled)].sort((a, b) => a.time - b.time);
      sightings.push(...seen);
      if (seen.length > 0)
        joint.push(...tracked(frames, new Map(seen.map((each) => [each.photo.path, each]))));
    }
    return { sightings: [...sightings, ...(await sight(context, alone, look))], joint };
  };
}
