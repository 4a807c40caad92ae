import { basename, dirname, resolve } from "node:path";
import { withoutPhotoExtension } from "../photos/find.js";
import { isLayoutFolder, pathParts, type SplitNames } from "./layout.js";
import { originalKey, uploadKey } from "./uploads.js";

/** A path as labels and photos share it: no extension, letter case or folders such as `images`. */
function looseParts(path: string): string[] {
  const parts = pathParts(withoutPhotoExtension(path).normalize("NFC").toLowerCase());
  return parts.filter((part, at) => at === parts.length - 1 || !isLayoutFolder(part));
}

function sharedStart(a: readonly string[], b: readonly string[]): number {
  const differing = a.findIndex((part, at) => part !== b[at]);
  return differing < 0 ? a.length : differing;
}

function keepBest(paths: string[], merit: (path: string) => number): string[] {
  if (paths.length < 2) return paths;
  const merits = paths.map(merit);
  const best = merits.reduce((a, b) => Math.max(a, b));
  return paths.filter((_, at) => merits[at] === best);
}

/** Among namesakes, the same spelling with the same extension wins, then the same spelling. */
function bestSpelled(paths: string[], name: string): string[] {
  const wanted = pathParts(name).at(-1) ?? "";
  return keepBest(paths, (path) => {
    const own = pathParts(path).at(-1)!;
    return own === wanted
      ? 2
      : Number(withoutPhotoExtension(own) === withoutPhotoExtension(wanted));
  });
}

interface NameIndex {
  byName: Map<string, string[]>;
  byFolderAndName: Map<string, string[]>;
  folderNames: Set<string | undefined>;
}

/** Finds the photo that a label file or list means, though the set has moved since it was written. */
export class PhotoIndex {
  private readonly paths: Set<string>;
  private readonly byWholePath: Map<string, string[]>;
  private readonly parts: Map<string, string[]>;
  /** Made on first use, since labels in their usual places need none of it. */
  private byNames?: NameIndex;
  private byUploadKey?: Map<string, string[]>;

  constructor(
    photos: readonly string[],
    private readonly splits?: SplitNames,
  ) {
    this.parts = new Map(photos.map((path) => [path, looseParts(path)]));
    this.paths = new Set(photos);
    this.byWholePath = this.byLast(Infinity);
  }

  private byLast(count: number): Map<string, string[]> {
    return Map.groupBy(this.paths, (path) => this.parts.get(path)!.slice(-count).join("/"));
  }

  /** The photo at this absolute path, give or take its extension and `labels` for `images`. */
  at(path: string): string | undefined {
    if (this.paths.has(path)) return path;
    return bestSpelled(this.byWholePath.get(looseParts(path).join("/")) ?? [], path)[0];
  }

  /** The photo that the file `from` calls `name`. Undefined where none fits, or several equally. */
  find(name: string, from: string): string | undefined {
    const direct = this.at(resolve(dirname(from), name.replaceAll("\\", "/")));
    if (direct) return direct;
    const { byName, byFolderAndName, folderNames } = (this.byNames ??= {
      byName: this.byLast(1),
      byFolderAndName: this.byLast(2),
      folderNames: new Set(Array.from(this.parts.values(), (path) => path.at(-2))),
    });
    const parts = looseParts(name);
    if (!byName.has(parts.at(-1)!)) return this.uploadedAs(name);
    const inFolder = parts.length > 1 && byFolderAndName.get(parts.slice(-2).join("/"));
    // Where the named folder is here without the photo, a namesake elsewhere is another photo.
    if (!inFolder && parts.length > 1 && folderNames.has(parts.at(-2))) return undefined;
    const split = this.splits?.ofFile(from);
    let fitting = (inFolder || byName.get(parts.at(-1)!) || []).filter(
      (path) => !split || (this.splits!.ofFolder(path) ?? split) === split,
    );
    const backwards = parts.toReversed();
    fitting = keepBest(fitting, (path) => sharedStart(looseParts(path).reverse(), backwards));
    fitting = keepBest(fitting, (path) => Number(this.splits?.ofFolder(path) === split));
    fitting = keepBest(fitting, (path) => sharedStart(pathParts(dirname(path)), pathParts(from)));
    fitting = keepBest(fitting, (path) => -looseParts(path).length);
    fitting = bestSpelled(fitting, name);
    return new Set(fitting.map((path) => dirname(path))).size === 1 ? fitting[0] : undefined;
  }

  private uploadedAs(name: string): string | undefined {
    const key = originalKey(name);
    if (key === undefined) return undefined;
    this.byUploadKey ??= Map.groupBy(this.paths, (path) => uploadKey(basename(path)));
    const fitting = this.byUploadKey.get(key);
    return fitting?.length === 1 ? fitting[0] : undefined;
  }

  /**
   * Pairs label files that describe one photo each with their photos; `names` gives each file's
   * photo as if it lay beside it. Names alone decide only where no file is in a usual place, so that
   * stray predictions never become the labels of unlabelled photos.
   */
  pair(names: ReadonlyMap<string, string>): Map<string, string> {
    const pairBy = (
      find: (name: string, file: string) => string | undefined,
    ): Map<string, string> => {
      const byPhoto = new Map<string, string>();
      for (const [file, name] of names) {
        const photo = find(name, file);
        // Of two files for one photo, the one beside it stands.
        if (photo && (!byPhoto.has(photo) || dirname(file) === dirname(photo)))
          byPhoto.set(photo, file);
      }
      return new Map(Array.from(byPhoto, ([photo, file]) => [file, photo]));
    };
    const placed = pairBy((name) => this.at(name));
    return placed.size > 0 ? placed : pairBy((name, file) => this.find(name, file));
  }
}
