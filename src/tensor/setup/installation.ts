import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { InputError } from "../../files/errors.js";
import type { Monitored } from "../../files/progress.js";
import { writeAtomic } from "../../files/atomic.js";
import { withFolderLock } from "../../files/lock.js";
import { type Addon, addonPath, compileAddon, requireAddon } from "./compile.js";
import { compiler } from "./compilers.js";
import {
  cachedLibtorch,
  type Libtorch,
  libtorchIn,
  OLDEST_VERSION,
  pythonsLibtorch,
} from "./libtorch.js";

export interface Installation {
  libtorch: Libtorch;
  /** The compiled Node addon. */
  bridge: string;
}

/** Names the libtorch folder that set-up chose, so that later commands start without a search. */
const CHOICE_FILE = "libtorch.txt";

/** For another command's set-up, which may download gigabytes. */
function waiting({ signal }: Monitored): Parameters<typeof withFolderLock>[2] {
  return { waitSeconds: 3600, signal };
}

export function cacheFolder(): string {
  return resolve(process.env.PLUMULE_CACHE || envPaths("plumule", { suffix: "" }).cache);
}

async function namedLibtorch(): Promise<Libtorch | undefined> {
  if (!process.env.LIBTORCH) return undefined;
  const libtorch = await libtorchIn(resolve(process.env.LIBTORCH));
  if (libtorch) return libtorch;
  throw new InputError(
    `LIBTORCH is ${process.env.LIBTORCH}, which holds no libtorch ${OLDEST_VERSION} or later. ` +
      "Point it at the folder that has include/ and lib/, or unset it.",
  );
}

async function chosenLibtorch(cache: string): Promise<Libtorch | undefined> {
  const choice = join(cache, CHOICE_FILE);
  return existsSync(choice) ? libtorchIn(await readFile(choice, "utf8")) : undefined;
}

async function install(cache: string, monitor: Monitored): Promise<Installation> {
  const named = await namedLibtorch();
  const pythons = named ? undefined : await pythonsLibtorch();
  const build = async (libtorch: Libtorch): Promise<Installation | string> => {
    const bridge = await addonPath("bridge", cache, libtorch);
    const fault = await compileAddon("bridge", libtorch, bridge, monitor);
    if (fault) return `The bridge does not work with the libtorch in ${libtorch.folder}:\n${fault}`;
    if (!named) await writeAtomic(join(cache, CHOICE_FILE), libtorch.folder);
    return { libtorch, bridge };
  };
  if (pythons) {
    const built = await build(pythons);
    if (typeof built !== "string") return built;
    monitor.onProgress?.({ kind: "note", text: "Python's torch does not load under Node." });
  }
  const built = await build(named ?? (await cachedLibtorch(cache, monitor)));
  if (typeof built !== "string") return built;
  throw new InputError(`${built}\nIt needs ${compiler.requirement}.`);
}

/** In order: `LIBTORCH`, a torch that Python can import, the pinned wheel in the cache. */
export async function findOrInstallEngine(monitor: Monitored): Promise<Installation> {
  const cache = cacheFolder();
  const libtorch = (await namedLibtorch()) ?? (await chosenLibtorch(cache));
  const bridge = libtorch && (await addonPath("bridge", cache, libtorch));
  if (bridge && existsSync(bridge)) return { libtorch, bridge };
  monitor.onProgress?.({ kind: "note", text: "Setting up the engine." });
  return withFolderLock(cache, () => install(cache, monitor), waiting(monitor));
}

/** One of the optional addons, compiled on its first use. A text says why it does not work. */
export async function loadAddon<Exports extends object>(
  addon: Addon,
  libtorch: Libtorch,
  monitor: Monitored,
): Promise<Exports | string> {
  const cache = cacheFolder();
  const path = await addonPath(addon, cache, libtorch);
  const compile = (): Promise<string | undefined> => compileAddon(addon, libtorch, path, monitor);
  const fault = !existsSync(path) && (await withFolderLock(cache, compile, waiting(monitor)));
  return fault || requireAddon<Exports>(path, libtorch);
}
