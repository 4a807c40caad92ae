// Windows' libtorch links only with Microsoft's compiler. Elsewhere GCC and Clang take the same flags.
import { join } from "node:path";
import { type Outcome, runProgram, type RunOptions } from "./programs.js";

export interface Build {
  source: string;
  output: string;
  defines: string[];
  includes: string[];
  libraryFolder: string;
  libraries: string[];
  /** Lists what Node exports, from which Windows' linker needs a library made. */
  nodeExports: string;
}

export interface Compiler {
  /** What to ask of a user whose compiler fails. */
  requirement: string;
  isInstalled(): Promise<boolean>;
  compile(build: Build, options: RunOptions & { scratch: string }): Promise<Outcome>;
}

const cxx = process.env.CXX || "c++";

const gcc: Compiler = {
  requirement: "a C++20 compiler (g++ 11 or later, or Xcode's); CXX names another",
  isInstalled: async () => (await runProgram(cxx, ["--version"])).ok,
  compile({ source, output, defines, includes, libraryFolder, libraries }, options) {
    const args = [
      ...["-std=c++20", "-O1", "-shared", "-fPIC", "-fvisibility=hidden", "-w"],
      ...defines.map((name) => `-D${name}`),
      ...includes.flatMap((include) => ["-isystem", include]),
      ...[source, "-o", output],
      ...["-L", libraryFolder, "-Xlinker", "-rpath", "-Xlinker", libraryFolder],
      // No symbol of torch_cuda need be used, but loading it registers the GPU's operators.
      ...(process.platform === "darwin"
        ? ["-undefined", "dynamic_lookup"]
        : ["-Wl,--no-as-needed"]),
      ...libraries.map((name) => `-l${name}`),
    ];
    return runProgram(cxx, args, options);
  },
};

/** The variables of Visual Studio's own command prompt, if its C++ tools are installed. */
async function visualStudioVariables(): Promise<NodeJS.ProcessEnv | undefined> {
  const installer = join(
    process.env["ProgramFiles(x86)"] ?? "",
    "Microsoft Visual Studio/Installer",
  );
  const found = await runProgram(join(installer, "vswhere.exe"), [
    ...["-latest", "-utf8", "-products", "*", "-property", "installationPath"],
    ...["-requires", "Microsoft.VisualStudio.Component.VC.Tools.x86.x64"],
  ]);
  if (!found.ok || !found.stdout.trim()) return undefined;
  const script = join(found.stdout.trim(), "VC/Auxiliary/Build/vcvars64.bat");
  const listed = await runProgram("cmd.exe", [`/d /u /s /c ""${script}" >nul && set"`], {
    encoding: "utf16le",
    windowsVerbatimArguments: true,
  });
  if (!listed.ok) return undefined;
  const pairs = listed.stdout.matchAll(/^([^=\r\n]+)=(.*)/gm);
  return Object.fromEntries(Array.from(pairs, ([, name, value]) => [name!.toUpperCase(), value]));
}

const msvc: Compiler = {
  requirement: "the C++ build tools of Visual Studio 2022 or later",
  isInstalled: async () => (await visualStudioVariables()) !== undefined,
  async compile(build, options) {
    const { source, output, defines, includes, libraryFolder, libraries, nodeExports } = build;
    const settings = { ...options, cwd: options.scratch, env: await visualStudioVariables() };
    const libArgs = ["/nologo", "/machine:x64", `/def:${nodeExports}`, "/out:node.lib"];
    const made = await runProgram("lib.exe", libArgs, settings);
    if (!made.ok) return made;
    const args = [
      ...[
        "/nologo",
        "/std:c++20",
        "/permissive-",
        "/utf-8",
        "/EHsc",
        "/bigobj",
        "/MD",
        "/O1",
        "/w",
      ],
      ...[...defines, "NOMINMAX"].map((name) => `/D${name}`),
      ...includes.map((include) => `/I${include}`),
      ...["/LD", source, "/link", `/OUT:${output}`, `/LIBPATH:${libraryFolder}`],
      ...["node", ...libraries].map((name) => `${name}.lib`),
      // The linker drops a library none of whose symbols is used, and with it the GPU's operators.
      ...(libraries.includes("torch_cuda") ? ["/INCLUDE:?warp_size@cuda@at@@YAHXZ"] : []),
    ];
    return runProgram("cl.exe", args, settings);
  },
};

export const compiler = process.platform === "win32" ? msvc : gcc;
