import { z } from "zod";
import { classNamesSchema } from "../../workflows/project/class-lists.js";
import { convertLabels } from "../../workflows/project/convert-labels.js";
import { labelingSchema } from "../../workflows/project/labels.js";
import { Review } from "../../workflows/project/review.js";
import { editing, nothing, reading, revised } from "./call.js";

const onePhoto = z.object({ photo: z.string() });

export const labelCalls = {
  progress: reading(nothing, ({ project: { folder, labels } }) =>
    Array.from(labels.progress, ([path, progress]) => ({
      photo: folder.nameOf(path),
      ...progress,
    })),
  ),

  labels: reading(onePhoto, ({ project }, { photo }) => project.labels.read(project.photo(photo))),

  saveLabels: editing(
    revised(labelingSchema).extend(onePhoto.shape),
    async ({ project, versions }, { photo, ...labeling }) => {
      const revision = await project.labels.save(project.photo(photo), labeling);
      versions.labels++;
      return revision;
    },
  ),

  saveClasses: editing(revised(classNamesSchema), ({ project }, names) =>
    project.labels.saveClasses(names),
  ),

  convertLabels: editing(nothing, async (session) => {
    await session.reopen();
    await convertLabels(session.project);
    await session.reopen();
  }),

  suggestions: reading(nothing, async ({ project, adviser }) =>
    adviser.suggest(project, await Review.read(project.folder)),
  ),

  proposals: reading(onePhoto, async ({ project, adviser }, { photo }) =>
    adviser.propose(project, photo, await Review.read(project.folder)),
  ),

  carried: reading(onePhoto, ({ project, adviser }, { photo }) => adviser.carry(project, photo)),
};
