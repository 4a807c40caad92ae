import { z } from "zod";
import { digestOf } from "../../files/digest.js";
import { StoredJson } from "../../files/stored.js";
import type { ProjectFolder } from "./folder.js";
import { requireRevision, type Revised } from "./revisions.js";

const text = z.string().max(200).optional();

/** Options of `trial`, as they were typed. It is `trial` that checks them. */
export const settingsSchema = z.object({
  interval: text,
  sown: text,
  control: text,
  germinated: z.array(z.string()).optional(),
  timeUnit: z.enum(["hour", "day"]).optional(),
  seeds: z.number().optional(),
  dishes: z.number().optional(),
  soil: z.boolean().optional(),
  oneLook: z.boolean().optional(),
});
export type ProjectSettings = z.output<typeof settingsSchema>;

const NAME = "project.json";
const projectFile = new StoredJson(
  1,
  z.object({ trial: settingsSchema }),
  "Delete it, and enter the trial's settings again.",
);

export async function readSettings(folder: ProjectFolder): Promise<Revised<ProjectSettings>> {
  const value = (await projectFile.read(folder.own(NAME)))?.trial ?? {};
  return { value, revision: digestOf([value]) };
}

export async function saveSettings(
  folder: ProjectFolder,
  { value, revision }: Revised<ProjectSettings>,
): Promise<string> {
  requireRevision(revision, (await readSettings(folder)).revision, "The trial's settings");
  await folder.prepare();
  await projectFile.write(folder.own(NAME), { trial: value });
  return (await readSettings(folder)).revision;
}
