// The papers' experiments, which ship with the package as files like any user's.
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { InputError } from "../../files/errors.js";
import { readSettingsFile } from "../../files/settings-file.js";
import { kindOf } from "../../photos/find.js";

const FOLDER = join(import.meta.dirname, "../../../protocols");

export interface Protocol {
  name: string;
  title: string;
  /** Its YAML file, to copy and change. */
  file: string;
}

/** The experiments that `experiment` takes by name. */
export async function listProtocols(): Promise<Protocol[]> {
  const names = (await readdir(FOLDER)).map((name) => basename(name, ".yaml")).sort();
  return Promise.all(
    names.map(async (name) => {
      const file = join(FOLDER, `${name}.yaml`);
      return { name, title: ((await readSettingsFile(file)) as Protocol).title, file };
    }),
  );
}

/** `config` itself if there is such a file, and otherwise the file of the protocol of that name. */
export async function findExperimentFile(config: string): Promise<string> {
  if ((await kindOf(config)) === "file") return config;
  const protocols = await listProtocols();
  const named = protocols.find(({ name }) => name === config.toLowerCase());
  if (named) return named.file;
  const names = protocols.map(({ name }) => name).join(", ");
  throw new InputError(`${config} is neither a file nor a protocol. The protocols are: ${names}.`);
}
