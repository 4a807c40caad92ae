import { createHash } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readSync,
  statSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { setImmediate } from "node:timers/promises";
import { deserialize, serialize } from "node:v8";
import { explainWriteError } from "../files/errors.js";

export const CACHE_FOLDER = ".cache";

const KEY_BYTES = 16;
const HEADER_BYTES = KEY_BYTES + 4;

export interface CacheFile {
  path: string;
  /** Photos are known by their paths from this folder. */
  base: string;
  /** Leaves the file as it is, so that no lock is needed. */
  readOnly?: boolean;
}

export function cacheFile(out: string, name: string): CacheFile {
  return { path: join(out, CACHE_FOLDER, `${name}.bin`), base: out };
}

/**
 * Remembers one value per photo until the photo changes. The file is a log of (key, length, value)
 * records, so a killed run keeps all that it finished, and only the index is held in memory.
 */
export class PhotoCache<Value> {
  private readonly file: number;
  private readonly path: string;
  private readonly base: string;
  private readonly offsets = new Map<string, number>();
  /** A photo is looked at once, so that one still being copied keeps its key throughout a run. */
  private readonly keys = new Map<string, string>();
  private end = 0;

  private constructor({ path, base, readOnly }: CacheFile) {
    this.path = path;
    this.base = base;
    if (!readOnly) {
      mkdirSync(dirname(path), { recursive: true });
      appendFileSync(path, "");
    }
    const { size } = statSync(path);
    const existing = openSync(path, readOnly ? "r" : "r+");
    while (this.end + HEADER_BYTES <= size) {
      const header = read(existing, this.end, HEADER_BYTES);
      const length = header.readUInt32LE(KEY_BYTES);
      if (length === 0 || this.end + HEADER_BYTES + length > size) break;
      this.offsets.set(header.toString("latin1", 0, KEY_BYTES), this.end);
      this.end += HEADER_BYTES + length;
    }
    // Windows cannot shorten a file that is open for appending.
    if (!readOnly) ftruncateSync(existing, this.end);
    closeSync(existing);
    this.file = openSync(path, readOnly ? "r" : "a+");
  }

  /** Opens the cache called `name` of the results in `out`, whose lock the caller holds. */
  static using<Value, Result>(
    out: string,
    name: string,
    work: (cache: PhotoCache<Value>) => Promise<Result>,
  ): Promise<Result> {
    return PhotoCache.usingFile(cacheFile(out, name), work);
  }

  static async usingFile<Value, Result>(
    file: CacheFile,
    work: (cache: PhotoCache<Value>) => Result | Promise<Result>,
  ): Promise<Result> {
    const cache = new PhotoCache<Value>(file);
    try {
      return await work(cache);
    } finally {
      closeSync(cache.file);
    }
  }

  /** Undefined for a photo that is new or changed, and for a damaged record. */
  get(photo: string): Value | undefined {
    const offset = this.offsets.get(this.keyOf(photo));
    if (offset === undefined) return undefined;
    try {
      return deserialize(this.payloadAt(offset)) as Value;
    } catch {
      return undefined;
    }
  }

  set(photo: string, value: Value): Value {
    this.append(this.keyOf(photo), serialize(value));
    return value;
  }

  /** Copies the values that this cache lacks from one with the same `base`. */
  async absorb(other: PhotoCache<Value>): Promise<void> {
    for (const [key, offset] of other.offsets) {
      if (this.offsets.has(key)) continue;
      this.append(key, other.payloadAt(offset));
      // Lets the folder's lock be refreshed.
      if (this.offsets.size % 1000 === 0) await setImmediate();
    }
  }

  private payloadAt(offset: number): Buffer {
    const length = read(this.file, offset + KEY_BYTES, 4).readUInt32LE();
    return read(this.file, offset + HEADER_BYTES, length);
  }

  private append(key: string, payload: Buffer): void {
    const header = Buffer.alloc(HEADER_BYTES, key, "latin1");
    header.writeUInt32LE(payload.length, KEY_BYTES);
    try {
      appendFileSync(this.file, Buffer.concat([header, payload]));
    } catch (error) {
      throw explainWriteError(error, this.path);
    }
    this.offsets.set(key, this.end);
    this.end += HEADER_BYTES + payload.length;
  }

  /** The path is relative, so that photos and results can be moved together. */
  private keyOf(photo: string): string {
    let key = this.keys.get(photo);
    if (key === undefined) {
      const file = statSync(photo, { throwIfNoEntry: false });
      key = createHash("sha256")
        .update(`${relative(this.base, photo)}|${file?.size}|${file?.mtimeMs}`)
        .digest()
        .toString("latin1", 0, KEY_BYTES);
      this.keys.set(photo, key);
    }
    return key;
  }
}

function read(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(length);
  readSync(file, bytes, 0, length, position);
  return bytes;
}
