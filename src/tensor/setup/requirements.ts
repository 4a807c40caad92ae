import { InputError } from "../../files/errors.js";
import { compiler } from "./compilers.js";
import { python, runProgram } from "./programs.js";

const LINUX_CURES = [
  "sudo apt install g++ python3-pip      (Debian, Ubuntu)",
  "sudo dnf install gcc-c++ python3-pip  (Fedora)",
];
const CURES: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["xcode-select --install"],
  win32: [
    'winget install Microsoft.VisualStudio.2022.BuildTools --override "--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended"',
    "winget install Python.Python.3.15",
  ],
};

/** Stops with one message, and the command that installs them, if programs are missing. */
export async function requirePrograms({ pip }: { pip: boolean }): Promise<void> {
  const missing = [];
  if (!(await compiler.isInstalled())) missing.push("a C++ compiler");
  if (pip && !(await runProgram(python, ["-m", "pip", "--version"])).ok) {
    missing.push("Python 3 with pip");
  }
  if (missing.length === 0) return;
  const cure = (CURES[process.platform] ?? LINUX_CURES).join("\n  ");
  throw new InputError(
    `Setting up the engine needs ${missing.join(" and ")}. Run this, then try again:\n  ${cure}`,
  );
}
