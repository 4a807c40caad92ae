import { rm } from "node:fs/promises";
import { join } from "node:path";
import { allPhotos, isLabeled } from "../../datasets/dataset.js";
import { formatYolo } from "../../datasets/formats/yolo.js";
import { requireSound } from "../../datasets/read.js";
import { writeAtomic } from "../../files/atomic.js";
import { writeClassList } from "./class-lists.js";
import type { Project } from "./project.js";

/**
 * Rewrites a project's labels of another format as YOLO files, and moves the originals into its own
 * subfolder. The originals go last, so that one whole set is in place at any moment.
 */
export async function convertLabels(project: Project): Promise<void> {
  const { folder, labels } = project;
  const { foreign, places } = labels;
  if (!foreign) return;
  const dataset = await project.dataset();
  requireSound(dataset);
  await folder.prepare();
  const replace = async (file: string, text: string): Promise<void> => {
    await places.keepOriginal(folder.confined(file));
    await writeAtomic(file, text);
  };
  for (const file of labels.lists) {
    await places.keepOriginal(file);
    await writeClassList(file, dataset.classes);
  }
  const statedSplits = new Set(foreign.splits?.values());
  for (const split of (["val", "test"] as const).filter((each) => statedSplits.has(each))) {
    const lines = dataset[split].map(({ path }) => `${folder.nameOf(path)}\n`);
    await replace(join(folder.root, `${split}.txt`), lines.join(""));
  }
  for (const photo of allPhotos(dataset).filter(isLabeled)) {
    const boxes = photo.boxes.filter(({ crowd }) => !crowd);
    await replace(places.of(photo.path), formatYolo({ ...photo, name: photo.path, boxes }));
  }
  for (const file of new Set(Array.from(foreign.byPhoto.values(), (each) => each.file))) {
    await places.keepOriginal(file);
    await rm(file);
  }
}
