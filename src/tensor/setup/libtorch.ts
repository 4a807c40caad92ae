import { existsSync } from "node:fs";
import { readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../files/errors.js";
import type { Monitored } from "../../files/progress.js";
import { python, requirePrograms, runProgram } from "./programs.js";

const PINNED_VERSION = "2.13.0";
export const OLDEST_VERSION = "2.11";
const CPU_INDEX = "https://download.pytorch.org/whl/cpu";

/** A folder with libtorch's `include` and `lib`. */
export interface Libtorch {
  folder: string;
  version: string;
}

/** Undefined where the folder holds no libtorch, or one that is too old. */
export async function libtorchIn(folder: string): Promise<Libtorch | undefined> {
  const header = join(folder, "include/torch/headeronly/version.h");
  if (!existsSync(header)) return undefined;
  const version = /define TORCH_VERSION\s[\s\\]*"([\d.]+)/.exec(
    await readFile(header, "utf8"),
  )?.[1];
  if (!version || version.localeCompare(OLDEST_VERSION, "en", { numeric: true }) < 0) {
    return undefined;
  }
  return { folder, version };
}

export async function pythonsLibtorch(): Promise<Libtorch | undefined> {
  // The first path entry is the working folder, whose files are no installation.
  const script =
    "import sys; del sys.path[0]; import importlib.util as u;" +
    "print(u.find_spec('torch').submodule_search_locations[0])";
  const found = await runProgram(python, ["-c", script]);
  return found.ok ? libtorchIn(found.stdout.trim()) : undefined;
}

/** The pinned wheel in the cache, which pip installs there if need be. */
export async function cachedLibtorch(
  cache: string,
  { onProgress, signal }: Monitored,
): Promise<Libtorch> {
  const target = join(cache, `torch-${PINNED_VERSION}`);
  const cached = await libtorchIn(join(target, "torch"));
  if (cached) return cached;

  await requirePrograms({ pip: true });
  onProgress?.({
    kind: "note",
    text: `Installing libtorch ${PINNED_VERSION} into ${cache} (once).`,
  });
  // PyPI's Linux wheel needs gigabytes of CUDA libraries, which only an NVIDIA card repays.
  const wantsCpuBuild = process.platform === "linux" && !(await runProgram("nvidia-smi", [])).ok;
  const cpuRoute = ["--no-deps", "--retries", "1", "--index-url", CPU_INDEX];
  const partial = `${target}.partial`;
  let reason = "";
  for (const route of wantsCpuBuild ? [cpuRoute, []] : [[]]) {
    await rm(partial, { recursive: true, force: true });
    const pip = ["-m", "pip", "install", "--no-compile", "--target", partial, ...route];
    const outcome = await runProgram(python, [...pip, `torch==${PINNED_VERSION}`], signal);
    const installed = outcome.ok ? await libtorchIn(join(partial, "torch")) : undefined;
    if (installed) {
      await rm(target, { recursive: true, force: true });
      await rename(partial, target);
      return { ...installed, folder: join(target, "torch") };
    }
    if (!outcome.ok) reason = outcome.reason;
  }
  await rm(partial, { recursive: true, force: true });
  throw new InputError(
    `pip could not install torch ${PINNED_VERSION}:\n${reason}\n` +
      "Check the network and the free disk space (1 GB), or set LIBTORCH to a libtorch folder.",
  );
}
