import { createHash } from "node:crypto";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import pMap from "p-map";
import { z } from "zod";
import { writeAtomic } from "../files/atomic.js";
import type { Monitored } from "../files/progress.js";
import { kindOf } from "../photos/find.js";
import { isInside } from "./layout.js";

const FILES_AT_ONCE = { concurrency: 8 };
/** Pairs of a relative path and the hash of what Plumule wrote there. */
const recordSchema = z.array(z.tuple([z.string(), z.string()]));

/** A file to write, by its path within the output folder. */
export type OutputFile = { path: string } & ({ text: string } | { copyOf: string });

export interface WritePlan {
  /** Files in the way that Plumule did not write, or that were edited since. They are left alone. */
  foreign: string[];
  /** Whether this absolute path belongs to the new output or the last one. */
  covers: (path: string) => boolean;
  write: (monitor?: Monitored) => Promise<void>;
}

export function hashOf(content: string | Uint8Array): string {
  return createHash("sha1").update(content).digest("base64url");
}

async function hashOnDisk(path: string): Promise<string | undefined> {
  const kind = await kindOf(path);
  return kind === "file" ? hashOf(await readFile(path)) : kind;
}

async function contentOf(file: OutputFile): Promise<string | Uint8Array> {
  return "text" in file ? file.text : readFile(file.copyOf);
}

async function readRecord(path: string): Promise<z.infer<typeof recordSchema>> {
  // Without a readable record every file counts as foreign, which is the safe side.
  return readFile(path, "utf8")
    .then((text) => recordSchema.parse(JSON.parse(text)))
    .catch(() => []);
}

/**
 * Plans to make `files` the output called `name` in `folder`, in place of the last such output. A
 * hidden record of hashes tells Plumule's files from the user's, also after a killed run.
 */
export async function planWrite(
  folder: string,
  name: string,
  files: readonly OutputFile[],
): Promise<WritePlan> {
  const recordPath = join(folder, `.plumule-${name}.json`);
  const earlier = await readRecord(recordPath);
  const written = new Set(earlier.map((entry) => entry.join("\0")));
  const isOurs = (path: string, hash: string | undefined): boolean =>
    written.has(`${path}\0${hash}`);
  const states = await pMap(
    files,
    async (file) => {
      const hash = hashOf(await contentOf(file));
      const found = await hashOnDisk(join(folder, file.path));
      return {
        file,
        hash,
        isCurrent: found === hash,
        isForeign: !!found && !isOurs(file.path, found),
      };
    },
    FILES_AT_ONCE,
  );
  const own = states.filter(({ isForeign }) => !isForeign);
  const record = own.map(({ file, hash }) => [file.path, hash]);
  const wanted = new Set(files.map(({ path }) => path));
  const stale = earlier.filter(
    ([path]) => !wanted.has(path) && isInside(folder, join(folder, path)),
  );
  const covered = new Set(
    [...wanted, ...stale.map(([path]) => path)].map((path) => join(folder, path)),
  );
  return {
    covers: (path) => covered.has(path),
    foreign: states
      .filter(({ isForeign, isCurrent }) => isForeign && !isCurrent)
      .map(({ file }) => join(folder, file.path)),
    async write({ onProgress, signal } = {}) {
      await writeAtomic(recordPath, JSON.stringify([...earlier, ...record]));
      // Stale files go first: on a disk that ignores letter case, one may share a new file's path.
      for (const [path] of stale) {
        if (isOurs(path, await hashOnDisk(join(folder, path)))) await rm(join(folder, path));
      }
      await pMap(
        own,
        async ({ file, isCurrent }, at) => {
          const path = join(folder, file.path);
          if (!isCurrent || !(await kindOf(path))) await writeAtomic(path, await contentOf(file));
          onProgress?.({ kind: "progress", task: "Writing", fraction: at / own.length });
        },
        { ...FILES_AT_ONCE, signal },
      );
      await writeAtomic(recordPath, JSON.stringify(record));
    },
  };
}
