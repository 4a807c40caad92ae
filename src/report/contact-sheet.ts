import { relative } from "node:path";
import {
  allPhotos,
  type Dataset,
  isLabeled,
  type Photo,
  type Problem,
  SPLITS,
} from "../datasets/dataset.js";
import { commonFolder } from "../datasets/layout.js";
import { summarize } from "../datasets/summary.js";
import { classColor, PALETTE } from "../photos/palette.js";
import { dataTable, facts, note } from "./blocks.js";
import { counted } from "./format.js";
import { renderPage, type Section } from "./page.js";
import { photoGallery } from "./trial/gallery.js";
import type { MarkedPhoto } from "./trial/marked-photo.js";

const MOST_SHOWN = { troubled: 24, labeled: 48, other: 12, problems: 200 };
const SPLIT_NAMES = { train: "training", val: "validation", test: "test" };

function evenlyChosen<T>(items: readonly T[], most: number): T[] {
  const count = Math.min(most, items.length);
  return Array.from({ length: count }, (_, at) => items[Math.floor((at * items.length) / count)]!);
}

/** Photos from all over the set, among them one for each class, however rare. */
function showingEveryClass(photos: readonly Photo[], most: number): Photo[] {
  const firstOfClass = new Map<number, Photo>();
  for (const photo of photos.toReversed()) {
    for (const { classId } of photo.boxes!) firstOfClass.set(classId, photo);
  }
  const needed = new Set([...firstOfClass.values()].slice(0, most));
  const others = photos.filter((photo) => !needed.has(photo));
  const chosen = new Set([...needed, ...evenlyChosen(others, most - needed.size)]);
  return photos.filter((photo) => chosen.has(photo));
}

/** A page of a set's photos with their labels drawn, as training will see them. */
export async function contactSheet(dataset: Dataset): Promise<string> {
  const { classes, problems } = dataset;
  const photos = allPhotos(dataset);
  const summary = summarize(dataset);
  const root = commonFolder([
    ...photos.map(({ path }) => path),
    ...problems.map(({ file }) => file),
  ]);
  const splitOf = new Map(
    SPLITS.flatMap((split) => dataset[split].map((own) => [own, split] as const)),
  );
  const problemsOf = Map.groupBy(problems, ({ file, photo }) => photo ?? file);
  const key = classes.map((label, classId) => ({ label, color: classColor(classId) }));

  const marked = (photo: Photo): MarkedPhoto => ({
    path: photo.path,
    marks: (photo.boxes ?? []).map((box) => ({
      ...box,
      color: classColor(box.classId),
      dashed: box.crowd,
      // Past the palette's end, colours repeat.
      label: classes.length > PALETTE.length ? classes[box.classId] : undefined,
    })),
    caption: [
      `${relative(root, photo.path)}: ${SPLIT_NAMES[splitOf.get(photo)!]}, `,
      photo.boxes ? counted(photo.boxes.length, "box", "boxes") : "unlabelled",
    ],
  });
  const section = async (title: string, all: Photo[], shown: Photo[]): Promise<Section | false> =>
    all.length > 0 && {
      title,
      body: [
        await photoGallery(shown.map(marked), shown.some(({ boxes }) => boxes?.length) ? key : []),
        all.length > shown.length && note(`${shown.length} of ${all.length} are shown.`),
      ],
    };
  const troubled = photos.filter(({ path }) => problemsOf.has(path));
  const sound = photos.filter(({ path }) => !problemsOf.has(path));
  const withBoxes = sound.filter(({ boxes }) => boxes?.length);
  const empty = sound.filter(({ boxes }) => boxes?.length === 0);
  const unlabeled = sound.filter((photo) => !isLabeled(photo));

  return renderPage({
    title: "Contact sheet",
    lead: facts([
      ["Photos", summary.photos],
      ["Labelled", summary.labeled],
      ["Boxes", summary.boxes],
      ["Problems", problems.length],
    ]),
    sections: [
      problems.length > 0 && {
        title: "Problems",
        body: [
          dataTable<Problem>(problems.slice(0, MOST_SHOWN.problems), [
            { header: "Kind", cell: ({ fatal }) => (fatal ? "Error" : "Warning"), text: true },
            { header: "File", cell: ({ file }) => relative(root, file) || ".", text: true },
            { header: "Problem", cell: ({ message }) => message, text: true },
          ]),
          problems.length > MOST_SHOWN.problems && note("plumule check --json lists the others."),
        ],
      },
      await section("Photos with problems", troubled, evenlyChosen(troubled, MOST_SHOWN.troubled)),
      await section("Labelled", withBoxes, showingEveryClass(withBoxes, MOST_SHOWN.labeled)),
      await section("Labelled as empty", empty, evenlyChosen(empty, MOST_SHOWN.other)),
      await section("Unlabelled", unlabeled, evenlyChosen(unlabeled, MOST_SHOWN.other)),
    ],
  });
}
