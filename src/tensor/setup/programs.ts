import { execFile, type ExecFileOptionsWithStringEncoding } from "node:child_process";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { fullDiskMessage, InputError } from "../../files/errors.js";

export type Outcome = { ok: true; stdout: string } | { ok: false; reason: string };

export interface RunOptions extends ExecFileOptionsWithStringEncoding {
  /** A folder for its temporary files, which a killed program would otherwise leave for good. */
  scratch?: string;
}

/** Runs a program without a shell. A failure carries the end of what it printed. */
export async function runProgram(
  program: string,
  args: string[],
  { scratch, env = process.env, ...options }: RunOptions = {},
): Promise<Outcome> {
  if (scratch) env = { ...env, TMPDIR: scratch, TMP: scratch, TEMP: scratch };
  try {
    const settings = { ...options, env, maxBuffer: 1 << 26 };
    return { ok: true, stdout: (await promisify(execFile)(program, args, settings)).stdout };
  } catch (error) {
    options.signal?.throwIfAborted();
    const { stdout, stderr, message } = error as Record<"stdout" | "stderr" | "message", string>;
    if (scratch && /No space left on device|quota exceeded/i.test(stderr)) {
      throw new InputError(
        `${fullDiskMessage(dirname(scratch))} PLUMULE_CACHE puts the engine elsewhere.`,
      );
    }
    // Microsoft's compiler prints its errors on stdout.
    const lines = (stderr || stdout || message).trim().split("\n");
    return { ok: false, reason: lines.slice(-8).join("\n") };
  }
}

export const python = process.env.PYTHON || (process.platform === "win32" ? "python" : "python3");
