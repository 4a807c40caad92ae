import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { readFile, rename, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Monitored } from "../../files/progress.js";
import type { Libtorch } from "./libtorch.js";
import { compiler, requirePrograms, runProgram } from "./programs.js";

const nativeFolder = fileURLToPath(new URL("../../../native/", import.meta.url));

/** The bridge itself, and the two that only some computers need. Each is native/NAME.cc. */
export type Addon = "bridge" | "graphs" | "ranks";

/** Where an addon compiled from today's source against `libtorch` is cached. */
export async function addonPath(addon: Addon, cache: string, libtorch: Libtorch): Promise<string> {
  const hash = createHash("sha256").update(`${libtorch.folder} ${process.arch}`);
  for (const name of [`${addon}.cc`, "guarded.h", "pool.h", "gloo/context.h"]) {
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
    join(process.env.CUDA_HOME || "/usr/local/cuda", "include"),
  ];
}

function compilerArguments(addon: Addon, libtorch: Libtorch, output: string): string[] {
  const packageFolder = (name: string): string =>
    dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
  const libraries = join(libtorch.folder, "lib");
  const usesCuda = addon !== "bridge" && existsSync(join(libraries, "libtorch_cuda.so"));
  const includes = [
    nativeFolder,
    join(libtorch.folder, "include"),
    join(libtorch.folder, "include/torch/csrc/api/include"),
    packageFolder("node-addon-api"),
    join(packageFolder("node-api-headers"), "include"),
    ...(usesCuda ? cudaIncludes(libtorch) : []),
  ];
  return [
    ...["-std=c++20", "-O1", "-shared", "-fPIC", "-fvisibility=hidden", "-w"],
    ...["-DNAPI_VERSION=8", "-DNAPI_CPP_EXCEPTIONS", "-DUSE_C10D_GLOO"],
    ...includes.flatMap((include) => ["-isystem", include]),
    ...[join(nativeFolder, `${addon}.cc`), "-o", output],
    ...["-L", libraries, "-Xlinker", "-rpath", "-Xlinker", libraries],
    // No symbol of libtorch itself is used, but loading it registers the GPU's operators.
    ...(process.platform === "darwin" ? ["-undefined", "dynamic_lookup"] : ["-Wl,--no-as-needed"]),
    ...["-ltorch", "-ltorch_cpu", "-lc10"],
    ...(usesCuda ? ["-DUSE_C10D_NCCL", "-ltorch_cuda", "-lc10_cuda"] : []),
  ];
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
  const partial = `${path}.partial.node`;
  let outcome = await runProgram(compiler, compilerArguments(addon, libtorch, partial), signal);
  if (outcome.ok) {
    // In a process of its own, since a libtorch that does not suit this Node may crash it.
    outcome = await runProgram(
      process.execPath,
      ["-e", "require(process.argv[1])", partial],
      signal,
    );
  }
  if (!outcome.ok) {
    await rm(partial, { force: true });
    return outcome.reason;
  }
  await rename(partial, path);
  return undefined;
}
