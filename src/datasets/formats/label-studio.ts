import { z } from "zod";
import { InputError } from "../../files/errors.js";
import { groupsOf } from "../../lists/group.js";
import { isPhotoPath } from "../../photos/find.js";
import { checked, type DocumentFormat, type Entry, hasKey } from "../documents.js";
import { statedSize } from "../labels.js";
import { pathOfAddress } from "../uploads.js";
import { isRegion, type Region, shapeOf } from "./label-studio-regions.js";

const fields = z.record(z.string(), z.unknown());
const anything = z.unknown().optional();
const resultSchema = z.object({
  id: anything,
  from_name: z.string().default("object"),
  to_name: anything,
  item_index: anything,
  original_width: anything,
  original_height: anything,
  // A relation between regions has none.
  value: fields.default({}),
});
const annotationSchema = z.object({
  result: z.array(resultSchema).nullish(),
  was_cancelled: anything,
  skipped: anything,
  ground_truth: anything,
  created_at: z.union([z.string(), z.number()]).nullish(),
  updated_at: z.string().nullish(),
});
const taskSchema = z.object({
  id: anything,
  data: fields,
  annotations: z.array(annotationSchema).nullish(),
  // Their name before version 1.0.
  completions: z.array(annotationSchema).nullish(),
});
type Task = z.output<typeof taskSchema>;
type Annotation = z.output<typeof annotationSchema>;

function photoIn(data: Record<string, unknown>): string | undefined {
  const addresses = [data.image, ...Object.values(data)].flat();
  return addresses
    .filter((value) => typeof value === "string")
    .map(pathOfAddress)
    .find(isPhotoPath);
}

/** JSON-MIN has a flat record for each annotation, with each tool's regions under the tool's name. */
function taskOfRecord(record: Record<string, unknown>): unknown {
  const result = Object.entries(record).flatMap(([from_name, regions]) =>
    (Array.isArray(regions) ? (regions as unknown[]) : [])
      .filter((value) => hasKey(value, "original_width"))
      .map((value) => ({ ...value, from_name, value })),
  );
  const isAnnotated = result.length > 0 || typeof record.annotation_id === "number";
  const annotations = isAnnotated ? [{ result, updated_at: record.updated_at }] : [];
  return { id: record.id, data: record, annotations };
}

/** An item of an export as a task. Cloud storage holds annotations, each with its task inside. */
function asTask(item: unknown): unknown {
  if (hasKey(item, "data")) return item;
  if (hasKey(item, "result") && hasKey(item, "task") && hasKey(item.task, "data")) {
    return { data: item.task.data, annotations: [item] };
  }
  return hasKey(item, "annotator") || hasKey(item, "annotation_id") ? taskOfRecord(item) : item;
}

/** The one marked as ground truth, or else the latest. Predictions and drafts are never labels. */
function chosenAnnotation(tasks: Task[]): Annotation | undefined {
  const rank = ({ ground_truth, updated_at, created_at }: Annotation): string =>
    `${ground_truth ? 1 : 0} ${updated_at ?? created_at ?? ""}`;
  return tasks
    .flatMap(({ annotations, completions }) => annotations ?? completions ?? [])
    .filter(({ was_cancelled, skipped }) => !was_cancelled && !skipped)
    .reduce<Annotation | undefined>((a, b) => (a && rank(a) > rank(b) ? a : b), undefined);
}

function labelsOf({ result }: Annotation): Pick<Entry, "shapes" | "frame"> {
  const drawn = (result ?? []).filter(({ value }) => isRegion(value));
  if (drawn.some(({ to_name, item_index }) => item_index || to_name !== drawn[0]!.to_name)) {
    throw new InputError("its task shows several photos. Label one photo to a task.");
  }
  const size = drawn
    .map((own) => statedSize(own.original_width, own.original_height))
    .find(Boolean);
  // Where one tool draws and another names, a region has several results of one id.
  const shapes = groupsOf(result ?? [], (own) => own.id ?? own).flatMap((parts) => {
    const outlines = parts.filter(({ value }) => isRegion(value));
    const shared: Region = Object.assign({}, ...parts.map(({ value }) => value)) as Region;
    const distinct = groupsOf(outlines, ({ value: { x, y, points } }) =>
      JSON.stringify([x, y, points]),
    );
    return distinct.map(([own]) => shapeOf({ ...shared, ...own!.value }, own!.from_name, size));
  });
  return { shapes, frame: size ?? "fractions" };
}

function isTask(item: unknown): boolean {
  const isAnnotatable = hasKey(item, "annotations") || hasKey(item, "completions");
  return isAnnotatable && hasKey(item, "data");
}

/** Label Studio's exports JSON and JSON-MIN, and single tasks or annotations. */
export const labelStudio: DocumentFormat = {
  name: "Label Studio",
  syntax: "json",
  isPerPhoto: false,
  read(content) {
    const items = [content].flat().map(asTask);
    if (!items.some(isTask)) return undefined;
    const tasks = checked(z.array(taskSchema), items);
    const entries = groupsOf(tasks, ({ data }) => photoIn(data)).map((same): Entry => {
      const photoName = photoIn(same[0]!.data);
      if (photoName === undefined) {
        throw new InputError(`task ${tasks.indexOf(same[0]!) + 1} names no photo in its data.`);
      }
      const annotation = chosenAnnotation(same);
      try {
        return { photoName, ...(annotation && labelsOf(annotation)) };
      } catch (error) {
        throw error instanceof InputError
          ? new InputError(`${photoName}: ${error.message}`)
          : error;
      }
    });
    return { entries };
  },
};
