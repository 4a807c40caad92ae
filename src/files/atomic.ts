import { mkdir, open, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";

/** Writes under a temporary name and renames, so that a reader sees the old file or the new one. */
export async function writeAtomic(path: string, content: string | Uint8Array): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(
    path,
    typeof content === "string"
      ? content
      : Buffer.from(content.buffer, content.byteOffset, content.byteLength),
  );
}

export async function writeJson(path: string, value: unknown): Promise<void> {
  await writeAtomic(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** As `writeAtomic`, for content too large to hold: `produce` appends it piece by piece. */
export async function streamAtomic<T>(
  path: string,
  produce: (append: (piece: string | Uint8Array) => Promise<void>) => Promise<T>,
): Promise<T> {
  const partial = join(dirname(path), `.${basename(path)}.partial`);
  await mkdir(dirname(path), { recursive: true });
  const file = await open(partial, "w");
  try {
    const result = await produce((piece) => file.appendFile(piece));
    await file.sync();
    await rename(partial, path);
    return result;
  } finally {
    await file.close();
    await rm(partial, { force: true });
  }
}

export async function writePieces(
  path: string,
  pieces: AsyncIterable<string | Uint8Array>,
): Promise<void> {
  await streamAtomic(path, async (append) => {
    for await (const piece of pieces) await append(piece);
  });
}
