import { existsSync } from "node:fs";
import { glob, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { withScratchFolder } from "../../files/atomic.js";
import { InputError } from "../../files/errors.js";
import type { Monitored } from "../../files/progress.js";
import { python, runProgram } from "./programs.js";
import { requirePrograms } from "./requirements.js";

const PINNED_VERSION = "2.16.0";
export const OLDEST_VERSION = "2.11";
const CPU_INDEX = "https://download.pytorch.org/whl/cpu";
/** No Python ever runs the wheel, so it need not suit this one, which may be too old or too new. */
const PIP_INSTALL = [
  ...["-m", "pip", "install", "--no-compile"],
  ...["--python-version", "3.15", "--only-binary", ":all:"],
];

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
  const found = await runProgram(python, ["-X", "utf8", "-c", script]);
  return found.ok ? libtorchIn(found.stdout.trim()) : undefined;
}

/** All that the CPU's half of PyPI's Linux wheel links to. */
const CUDA_RUNTIME = ["nvidia-cuda-runtime==13.2.*", "nvidia-cuda-cupti==13.2.*"];

interface Route {
  /** pip's further arguments. */
  args: string[];
  /** Leaves libraries behind that cannot load without the rest of CUDA. */
  isPartial?: boolean;
}

/** In the order to try them. */
async function pipRoutes(): Promise<Route[]> {
  if (process.platform !== "linux") return [{ args: ["--no-deps"] }];
  // PyPI's Linux wheel needs gigabytes of CUDA libraries, which only an NVIDIA card repays.
  if ((await runProgram("nvidia-smi", [])).ok) return [{ args: [] }];
  return [
    { args: ["--no-deps", "--retries", "1", "--index-url", CPU_INDEX] },
    { args: ["--no-deps", ...CUDA_RUNTIME], isPartial: true },
  ];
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
  let reason = "";
  for (const route of await pipRoutes()) {
    const outcome = await withScratchFolder(cache, async (scratch) => {
      const wheels = join(scratch, "wheels");
      const args = [...PIP_INSTALL, "--target", wheels, ...route.args, `torch==${PINNED_VERSION}`];
      const installed = await runProgram(python, args, { scratch, signal });
      if (installed.ok) {
        if (route.isPartial) {
          for await (const unusable of glob("torch/lib/*_cuda*", { cwd: wheels }))
            await rm(join(wheels, unusable));
        }
        await rm(target, { recursive: true, force: true });
        await rename(wheels, target);
      }
      return installed;
    });
    if (outcome.ok) return { folder: join(target, "torch"), version: PINNED_VERSION };
    reason = outcome.reason;
  }
  throw new InputError(
    `pip could not install torch ${PINNED_VERSION}:\n${reason}\n` +
      "Check the network, or set LIBTORCH to a libtorch folder. PyTorch is built for Linux with " +
      "glibc 2.28 or later, macOS 14 or later on Apple silicon, and Windows on x86-64.",
  );
}
