import { z } from "zod";
import { center } from "../../boxes/box.js";
import { InputError } from "../../files/errors.js";
import {
  checked,
  type DocumentFormat,
  type Entry,
  hasKey,
  type LabelDocument,
  repeated,
  type Shape,
} from "../documents.js";
import { isMostlyEmpty, labelName, labelNumber, labelValue, statedSize } from "../labels.js";
import { splitNamed } from "../layout.js";
import { ellipseBounds, isFiniteBox, polygonBounds, turnedBounds } from "../outlines.js";

const text = z.string().optional();
const common = z.object({
  label: labelName.optional(),
  frame: text,
  outside: text,
  // CVAT's number for "in no group" is 0.
  group_id: text.transform((group) => (group === "0" ? undefined : group)),
});
const turned = common.extend({ rotation: labelValue.default(0) });
const [x, y] = [labelValue, labelValue];

/** The shapes of an image, or of a track through the frames of a video. */
const drawnSchema = z.object({
  box: repeated(
    turned.extend({ xtl: x, ytl: y, xbr: x, ybr: y }).transform((own) => {
      const box = { x1: own.xtl, y1: own.ytl, x2: own.xbr, y2: own.ybr };
      return { ...own, group_id: undefined, box: turnedBounds(box, own.rotation, center(box)) };
    }),
  ),
  ellipse: repeated(
    turned.extend({ cx: x, cy: y, rx: x, ry: y }).transform((own) => ({
      ...own,
      group_id: undefined,
      box: ellipseBounds({ x: own.cx, y: own.cy }, own.rx, own.ry, own.rotation),
    })),
  ),
  polygon: repeated(
    common
      .extend({ points: z.string() })
      .transform((own) => ({
        ...own,
        box: polygonBounds(own.points.split(/[,;]/).map(labelNumber)),
      }))
      .refine(({ box }) => isFiniteBox(box)),
  ),
  mask: repeated(
    common.extend({ left: x, top: y, width: x, height: y }).transform((own) => ({
      ...own,
      box: { x1: own.left, y1: own.top, x2: own.left + own.width, y2: own.top + own.height },
    })),
  ),
  polyline: repeated(common),
  points: repeated(common),
  skeleton: repeated(common),
  cuboid: repeated(common),
});
const KINDS = drawnSchema.keyof().options;

/** An empty element is read as "". */
function element<T extends z.ZodRawShape>(fields: T): z.ZodType<z.output<z.ZodObject<T>>> {
  return z.preprocess((value) => value || {}, z.object(fields));
}

const ownerSchema = element({
  subset: text,
  labels: element({ label: repeated(z.object({ name: labelName, type: text, parent: text })) }),
  original_size: element({ width: text, height: text }),
});
const schema = z.object({
  meta: element({
    project: ownerSchema,
    task: ownerSchema,
    job: ownerSchema,
    original_size: element({ width: text, height: text }),
  }),
  image: repeated(
    drawnSchema.extend({ name: z.string(), subset: text, width: text, height: text }),
  ),
  track: repeated(drawnSchema.extend({ label: labelName, subset: text, task_id: text })),
});
type Annotations = z.output<typeof schema>;

function shapesOf(
  drawn: z.output<typeof drawnSchema>,
  trackLabel?: string,
): (Shape & { frame?: string })[] {
  return KINDS.flatMap((kind) =>
    drawn[kind].flatMap((own) => {
      const className = trackLabel ?? own.label;
      if (className === undefined) throw new InputError(`a ${kind} has no label. Give it one.`);
      const box = "box" in own ? own.box : undefined;
      return own.outside === "1" ? [] : [{ className, box, group: own.group_id, frame: own.frame }];
    }),
  );
}

/** A project's export keeps the photos of each subset in a folder of that name. */
function placed(name: string, subset: string | undefined): Pick<Entry, "photoName" | "split"> {
  return { photoName: subset ? `${subset}/${name}` : name, split: splitNamed(subset ?? "") };
}

/** The frames that a track is seen in. The others may never have been looked at. */
function frameEntries({ track, meta }: Annotations): Entry[] {
  if (new Set(track.map(({ task_id }) => task_id)).size > 1) {
    throw new InputError('it holds several videos. Export them as "CVAT for images".');
  }
  const size = [meta, meta.task, meta.job]
    .map(({ original_size: { width, height } }) => statedSize(width, height))
    .find(Boolean);
  const byFrame = Map.groupBy(
    track.flatMap((own) => shapesOf(own, own.label)),
    ({ frame = "" }) => `frame_${frame.padStart(6, "0")}`,
  );
  return Array.from(byFrame, ([name, shapes]) => ({
    ...placed(name, track[0]!.subset),
    shapes,
    frame: size,
  }));
}

function documentOf(annotations: Annotations): LabelDocument {
  const { project, task, job } = annotations.meta;
  const split = splitNamed(task.subset ?? job.subset ?? "");
  const entries = annotations.image
    .map((image): Entry => ({
      ...placed(image.name, image.subset),
      shapes: shapesOf(image),
      frame: statedSize(image.width, image.height),
    }))
    .concat(frameEntries(annotations))
    .map((entry) => ({ ...entry, split: entry.split ?? split }));
  const classes = [project, task, job]
    .flatMap(({ labels }) => labels.label)
    .filter(({ type = "any", parent }) => !parent && /any|rect|ellipse|polygon|mask/.test(type))
    .map(({ name }) => name);
  const bare = entries.filter(({ shapes }) => shapes!.length === 0);
  if (!isMostlyEmpty(bare.length, entries.length)) return { entries, classes };
  // CVAT lists every photo of a task alike, whether or not anyone has opened it.
  for (const entry of bare) delete entry.shapes;
  const warning = `${bare.length} of its ${entries.length} photos have no shapes, and are taken as not labelled yet.`;
  return { entries, classes, warnings: [warning] };
}

/** "CVAT for images 1.1" and "CVAT for video 1.1". */
export const cvat: DocumentFormat = {
  name: "CVAT",
  syntax: "xml",
  isPerPhoto: false,
  read(content) {
    const root = hasKey(content, "annotations") && content.annotations;
    const isOwn = hasKey(root, "image") || hasKey(root, "track");
    return isOwn ? documentOf(checked(schema, root)) : undefined;
  },
};
