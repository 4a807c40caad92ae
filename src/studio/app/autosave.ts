import { computed, type Signal, signal } from "@preact/signals";
import type { Revised } from "../../workflows/project/revisions.js";
import { Conflict } from "./server.js";

export interface Storage<T> {
  read: () => Promise<Revised<T>>;
  /** Gives the new revision. */
  save: (revised: Revised<T>) => Promise<string>;
}

export interface Unsaved {
  trouble: Signal<{ message: string; isConflict: boolean } | undefined>;
  saving?: Promise<void>;
  keepMine: () => Promise<void>;
  discard: () => Promise<void>;
}

/** All that has changes which are not on the disk yet. */
export const unsaved = signal<readonly Unsaved[]>([]);

/** Changes that are on their way to the server and have no `Autosaved` of their own. */
const sending = signal(0);
export const hasUnsaved = computed(() => unsaved.value.length + sending.value > 0);

export function whileSaving<T>(saving: Promise<T>): Promise<T> {
  sending.value++;
  return saving.finally(() => sending.value--);
}

export async function whenSaved(): Promise<void> {
  await Promise.all(unsaved.peek().flatMap(({ saving }) => saving ?? []));
}

addEventListener("beforeunload", (event) => {
  if (hasUnsaved.peek()) event.preventDefault();
});

/** A value that is saved as soon as it changes. A save that is refused waits for the user's choice. */
export class Autosaved<T> implements Unsaved {
  readonly current: Signal<T>;
  readonly trouble: Unsaved["trouble"] = signal();
  /** Changes when the value is replaced by what someone else has stored. */
  readonly loads = signal(0);
  readonly stored: Signal<Revised<T>>;
  saving?: Promise<void>;

  constructor(
    first: Revised<T>,
    private readonly storage: Storage<T>,
  ) {
    this.stored = signal(first);
    this.current = signal(first.value);
  }

  static async open<T>(storage: Storage<T>): Promise<Autosaved<T>> {
    return new Autosaved(await storage.read(), storage);
  }

  get isSaved(): boolean {
    return this.current.peek() === this.stored.peek().value;
  }

  set(value: T): void {
    this.current.value = value;
    if (!this.trouble.peek()?.isConflict) this.saveSoon();
  }

  /** Takes up what was stored since, unless there are changes here. */
  async refresh(): Promise<void> {
    const before = this.stored.peek();
    const found = await this.storage.read();
    const isUntouched = this.isSaved && !this.saving && this.stored.peek() === before;
    if (isUntouched && found.revision !== before.revision) this.load(found);
  }

  async keepMine(): Promise<void> {
    if (this.trouble.peek()?.isConflict) this.stored.value = await this.storage.read();
    this.saveSoon();
  }

  async discard(): Promise<void> {
    this.load(await this.storage.read());
  }

  private load(found: Revised<T>): void {
    this.stored.value = found;
    this.current.value = found.value;
    this.loads.value++;
    this.settle();
  }

  private settle(): void {
    this.trouble.value = undefined;
    unsaved.value = unsaved.peek().filter((each) => each !== this);
  }

  private saveSoon(): void {
    if (!unsaved.peek().includes(this)) unsaved.value = [...unsaved.peek(), this];
    this.saving ??= this.saveAll();
  }

  private async saveAll(): Promise<void> {
    try {
      do {
        const value = this.current.peek();
        const revision = await this.storage.save({ value, revision: this.stored.peek().revision });
        this.stored.value = { value, revision };
      } while (!this.isSaved);
      this.settle();
    } catch (error) {
      this.trouble.value = {
        message: (error as Error).message,
        isConflict: error instanceof Conflict,
      };
    }
    this.saving = undefined;
  }
}

/** One instance for the whole page, so that unsaved changes outlast their screen. */
export function sharedAutosaved<T>(storage: Storage<T>): () => Promise<Autosaved<T>> {
  let shared: Autosaved<T> | undefined;
  return async () => {
    await shared?.refresh();
    return (shared ??= await Autosaved.open(storage));
  };
}
