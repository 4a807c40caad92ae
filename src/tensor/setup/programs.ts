import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { InputError } from "../../files/errors.js";

export type Outcome = { ok: true; stdout: string } | { ok: false; reason: string };

/** Runs a program without a shell. A failure carries the end of what it printed. */
export async function runProgram(
  program: string,
  args: string[],
  signal?: AbortSignal,
): Promise<Outcome> {
  try {
    const { stdout } = await promisify(execFile)(program, args, { signal, maxBuffer: 1 << 26 });
    return { ok: true, stdout };
  } catch (error) {
    signal?.throwIfAborted();
    const { stderr, message } = error as { stderr?: string; message: string };
    return { ok: false, reason: (stderr || message).trim().split("\n").slice(-8).join("\n") };
  }
}

export const compiler = process.env.CXX || "c++";
export const python = process.env.PYTHON || "python3";

/** Stops with one message, and the command that installs them, if programs are missing. */
export async function requirePrograms({ pip }: { pip: boolean }): Promise<void> {
  const missing = [];
  if (!(await runProgram(compiler, ["--version"])).ok) missing.push("a C++ compiler");
  if (pip && !(await runProgram(python, ["-m", "pip", "--version"])).ok) {
    missing.push("Python 3 with pip");
  }
  if (missing.length === 0) return;
  const cure =
    process.platform === "darwin"
      ? "  xcode-select --install && brew install python"
      : "  sudo apt install g++ python3-pip      (Debian, Ubuntu)\n" +
        "  sudo dnf install gcc-c++ python3-pip  (Fedora)";
  throw new InputError(
    `Setting up the engine needs ${missing.join(" and ")}. Run this, then try again:\n${cure}`,
  );
}
