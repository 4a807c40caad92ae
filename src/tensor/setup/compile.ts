import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { readFile, rename } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { withScratchFolder } from "../../files/atomic.js";
import type { Monitored } from "../../files/progress.js";
import { type Build, compiler } from "./compilers.js";
import type { Libtorch } from "./libtorch.js";
import { runProgram } from "./programs.js";
import { requirePrograms } from "./requirements.js";

const nativeFolder = join(import.meta.dirname, "../../../native");

/** The bridge itself, and the two that only some computers need. Each is native/NAME.cc. */
export type Addon = "bridge" | "graphs" | "ranks";

/** Where an addon compiled from today's source against `libtorch` is cached. */
export async function addonPath(addon: Addon, cache: string, libtorch: Libtorch): Promise<string> {
  const hash = createHash("sha256").update(`${libtorch.folder} ${process.arch}`);
  for (const name of [`${addon}.cc`, "guarded.h", "pool.h", "preconditions.h", "gloo/context.h"]) {
    hash.update(await readFile(join(nativeFolder, name)));
  }
  return join(cache, `${addon}-${libtorch.version}-${hash.digest("hex").slice(0, 16)}.node`);
}

/** pip puts CUDA's headers beside torch, but for a few that only Triton or a toolkit has. */
function cudaIncludes({ folder }: Libtorch): string[] {
  const wheels = join(folder, "../nvidia");
  return [
    ...(existsSync(wheels) ? readdirSync(wheels) : []).map((name) => join(wheels, name, "include")),
    join(folder, "../triton/backends/nvidia/include"),
    join(process.env.CUDA_HOME || process.env.CUDA_PATH || "/usr/local/cuda", "include"),
  ];
}

function buildOf(addon: Addon, libtorch: Libtorch, output: string): Build {
  const packageFolder = (name: string): string =>
    dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
  const libraryFolder = join(libtorch.folder, "lib");
  const has = (library: string): boolean => existsSync(join(libraryFolder, library));
  const usesCuda = addon !== "bridge" && has("libtorch_cuda.so");
  return {
    source: join(nativeFolder, `${addon}.cc`),
    output,
    defines: [
      ...["NAPI_VERSION=8", "NAPI_CPP_EXCEPTIONS", "USE_C10D_GLOO"],
      ...(usesCuda ? ["USE_C10D_NCCL"] : []),
    ],
    includes: [
      nativeFolder,
      join(libtorch.folder, "include"),
      join(libtorch.folder, "include/torch/csrc/api/include"),
      packageFolder("node-addon-api"),
      join(packageFolder("node-api-headers"), "include"),
      ...(addon === "bridge" ? [] : cudaIncludes(libtorch).filter(existsSync)),
    ],
    libraryFolder,
    libraries: [
      ...["torch_cpu", "c10"],
      ...(has("libtorch_cuda.so") || has("torch_cuda.lib") ? ["torch_cuda", "c10_cuda"] : []),
    ],
    nodeExports: join(packageFolder("node-api-headers"), "def/node_api.def"),
  };
}

/** Windows finds an addon's libraries along the PATH. Elsewhere the addon names their folder. */
function exposeLibraries({ folder }: Libtorch): void {
  if (process.platform === "win32") process.env.PATH = `${join(folder, "lib")};${process.env.PATH}`;
}

export function requireAddon<Exports>(path: string, libtorch: Libtorch): Exports {
  exposeLibraries(libtorch);
  return createRequire(import.meta.url)(path) as Exports;
}

/** Builds an addon at `path` unless it is there. Returns why it does not work, if it does not. */
export async function compileAddon(
  addon: Addon,
  libtorch: Libtorch,
  path: string,
  { onProgress, signal }: Monitored,
): Promise<string | undefined> {
  if (existsSync(path)) return undefined;
  await requirePrograms({ pip: false });
  onProgress?.({
    kind: "note",
    text: `Compiling ${addon}.cc against libtorch ${libtorch.version} (once).`,
  });
  return withScratchFolder(dirname(path), async (scratch) => {
    const built = join(scratch, basename(path));
    let outcome = await compiler.compile(buildOf(addon, libtorch, built), { scratch, signal });
    if (outcome.ok) {
      exposeLibraries(libtorch);
      // In a process of its own, since a libtorch that does not suit this Node may crash it.
      const trial = ["-e", "require(process.argv[1])", built];
      outcome = await runProgram(process.execPath, trial, { signal });
    }
    if (!outcome.ok) return outcome.reason;
    await rename(built, path);
    return undefined;
  });
}
