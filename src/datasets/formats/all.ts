import { relative } from "node:path";
import type { ClassList } from "../class-list.js";
import type { Problem } from "../dataset.js";
import { readDocuments, type Syntax } from "../documents.js";
import type { Labels } from "../labels.js";
import type { SplitNames } from "../layout.js";
import type { PhotoIndex } from "../photo-index.js";
import { placeEach, placeListed } from "../placement.js";
import { labelsOfShapes } from "../shapes.js";
import { coco } from "./coco.js";
import { cvat } from "./cvat.js";
import { labelStudio } from "./label-studio.js";
import { isPseudoClass, labelMe } from "./labelme.js";
import { voc } from "./voc.js";

const DOCUMENT_FORMATS = [coco, voc, labelMe, cvat, labelStudio];

export const FORMAT_NAMES = "YOLO, COCO, Pascal VOC, LabelMe, CVAT XML and Label Studio JSON";

/** What one format makes of a folder. */
export interface Reading {
  name: string;
  syntax?: Syntax;
  labels: Labels;
}

export interface Readings {
  found: Reading[];
  unparsed: Record<Syntax, Problem[]>;
}

/** Reads the JSON and XML files among `files`. `list` orders the classes of files that declare none. */
export function readNamedLabels(
  files: readonly string[],
  photos: PhotoIndex,
  names: SplitNames,
  list?: ClassList,
): Readings {
  const { documents, faults, unparsed } = readDocuments(files, DOCUMENT_FORMATS, photos);
  const found = Array.from(documents, ([format, own]): Reading => {
    const placed = format.isPerPhoto ? placeEach(own, photos) : placeListed(own, photos, names);
    const warnings = [...own].flatMap(([file, { warnings = [] }]) =>
      warnings.map((message) => ({ file, message })),
    );
    const problems = [...faults.get(format)!, ...warnings, ...placed.problems];
    const stated = [...own.values()].flatMap(({ classes }) => (classes ? [classes] : []));
    const listed = list?.names.filter((name) => !isPseudoClass(name)) ?? [];
    const labels = labelsOfShapes({ ...placed, problems }, stated.length > 0 ? stated : [listed]);
    return { name: format.name, syntax: format.syntax, labels };
  });
  return { found, unparsed };
}

/** The format that labels most photos, or the first of equals. What the others hold is reported. */
export function chooseFormat({ found, unparsed }: Readings, root: string): Labels {
  const faults = ({ problems }: Labels): Problem[] => problems.filter(({ fatal }) => fatal);
  // Labels that are all broken or without photos still tell the format, if no other labels anything.
  const evidence = ({ labels: { byPhoto, problems, splits } }: Reading): number => {
    const traces = problems.length + (splits?.size ?? 0);
    return byPhoto.size || traces / (traces + 1);
  };
  const [chosen, ...others] = found.toSorted((a, b) => evidence(b) - evidence(a));
  const best = chosen!.labels;
  const further = Object.entries(unparsed).flatMap(([syntax, own]) => {
    const fatal = syntax === chosen!.syntax || best.byPhoto.size === 0;
    return own.map((problem): Problem => ({ ...problem, fatal }));
  });
  for (const { name, labels } of others) {
    for (const problem of faults(labels))
      further.push({ ...problem, fatal: best.byPhoto.size === 0 });
    const lost = [...labels.byPhoto].filter(([photo]) => !best.byPhoto.has(photo));
    if (lost.length === 0) continue;
    const message =
      `${lost.length} photos have only ${name} labels, such as ${relative(root, lost[0]![1].file)}. ` +
      `They count as unlabelled, since the rest are read as ${chosen!.name}. Use one format.`;
    further.push({ file: root, message });
  }
  return { ...best, format: chosen!.name, problems: [...further, ...best.problems] };
}
