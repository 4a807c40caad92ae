import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { benchPath } from "../harness.js";

export interface Ending {
  /** Null if it was killed. */
  code: number | null;
  stderr: string;
  seconds: number;
}

/** Starts the built command, as the leader of a process group. */
export function start(
  args: string[],
  env: NodeJS.ProcessEnv = {},
): { child: ChildProcess; ended: Promise<Ending> } {
  const startedAt = performance.now();
  const child = spawn(process.execPath, [benchPath("../dist/cli/main.js"), ...args], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "ignore", "pipe"],
    detached: true,
  });
  const ended = Promise.all([text(child.stderr), once(child, "close")]).then(([stderr]) => ({
    code: child.exitCode,
    stderr,
    seconds: (performance.now() - startedAt) / 1000,
  }));
  return { child, ended };
}

export async function succeed(args: string[], env?: NodeJS.ProcessEnv): Promise<Ending> {
  const ending = await start(args, env).ended;
  if (ending.code !== 0) throw new Error(`plumule ${args.join(" ")} failed:\n${ending.stderr}`);
  return ending;
}

const REPORT_PEAK = "process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

/** The most memory that a command held at once. */
export async function measure(args: string[]): Promise<{ megabytes: number }> {
  const NODE_OPTIONS = `--import=data:text/javascript,${REPORT_PEAK}`;
  const { stderr } = await succeed(args, { NODE_OPTIONS });
  const kibibytes = Number(stderr.trim().split("\n").at(-1));
  return { megabytes: Math.round((kibibytes * 1024) / 1e6) };
}
