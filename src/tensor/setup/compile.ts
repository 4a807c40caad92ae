import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Monitored } from "../../files/progress.js";
import type { Libtorch } from "./libtorch.js";
import { compiler, requirePrograms, runProgram } from "./programs.js";

const nativeFolder = fileURLToPath(new URL("../../../native/", import.meta.url));

/** Where the bridge compiled from today's source against `libtorch` is cached. */
export async function bridgePath(cache: string, libtorch: Libtorch): Promise<string> {
  const hash = createHash("sha256").update(`${libtorch.folder} ${process.arch}`);
  for (const name of ["bridge.cc", "pool.h"]) hash.update(await readFile(join(nativeFolder, name)));
  return join(cache, `bridge-${libtorch.version}-${hash.digest("hex").slice(0, 16)}.node`);
}

function compilerArguments({ folder }: Libtorch, output: string): string[] {
  const packageFolder = (name: string): string =>
    dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
  const includes = [
    join(folder, "include"),
    packageFolder("node-addon-api"),
    join(packageFolder("node-api-headers"), "include"),
  ];
  const libraries = join(folder, "lib");
  return [
    ...["-std=c++20", "-O1", "-shared", "-fPIC", "-fvisibility=hidden", "-w"],
    ...["-DNAPI_VERSION=8", "-DNAPI_CPP_EXCEPTIONS"],
    ...includes.flatMap((include) => ["-isystem", include]),
    ...[join(nativeFolder, "bridge.cc"), "-o", output],
    ...["-L", libraries, "-Xlinker", "-rpath", "-Xlinker", libraries],
    // No symbol of libtorch itself is used, but loading it registers the GPU's operators.
    ...(process.platform === "darwin" ? ["-undefined", "dynamic_lookup"] : ["-Wl,--no-as-needed"]),
    ...["-ltorch", "-ltorch_cpu", "-lc10"],
  ];
}

/** Builds the bridge at `path` unless it is there. Returns why it does not work, if it does not. */
export async function compileBridge(
  libtorch: Libtorch,
  path: string,
  { onProgress, signal }: Monitored,
): Promise<string | undefined> {
  if (existsSync(path)) return undefined;
  await requirePrograms({ pip: false });
  onProgress?.({
    kind: "note",
    text: `Compiling the bridge to libtorch ${libtorch.version} (once).`,
  });
  const partial = `${path}.partial.node`;
  let outcome = await runProgram(compiler, compilerArguments(libtorch, partial), signal);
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
