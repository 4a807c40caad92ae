import { bridge } from "./bridge.js";

/** The part of a tensor that scopes see. */
export abstract class Scoped {
  /** The scope that will free this tensor; none once it is kept. */
  #owner: Scoped[] | undefined;

  readonly #handle: number;

  constructor(handle: number) {
    this.#handle = handle;
    this.#join(openScopes.at(-1));
  }

  /** What the bridge reads when this is an operator's argument. */
  get handle(): number {
    return this.#handle;
  }

  #join(owner: Scoped[] | undefined): void {
    this.#owner = owner;
    owner?.push(this);
  }

  /** Takes the tensor out of its scope. The caller now owns it, and must dispose it. */
  keep(): this {
    this.#owner = undefined;
    return this;
  }

  dispose(): void {
    bridge().freeHandles([this.#handle]);
  }

  static close(made: Scoped[], result: unknown): void {
    for (const tensor of tensorsIn(result)) {
      if (tensor.#owner === made) tensor.#join(openScopes.at(-1));
    }
    const unused = made.filter((tensor) => tensor.#owner === made);
    if (unused.length > 0) bridge().freeHandles(unused.map((tensor) => tensor.#handle));
  }
}

const openScopes: Scoped[][] = [];

/** Looks through arrays and plain objects only: class instances own their tensors. */
export function tensorsIn(value: unknown, found: Scoped[] = []): Scoped[] {
  if (typeof value !== "object" || value === null) return found;
  if (value instanceof Scoped) found.push(value);
  else if (Array.isArray(value)) for (const item of value) tensorsIn(item, found);
  else if (Object.getPrototypeOf(value) === Object.prototype) {
    for (const key of Reflect.ownKeys(value)) tensorsIn(Reflect.get(value, key), found);
  }
  return found;
}

export type Synchronous<T> = T extends PromiseLike<unknown> ? never : T;

/**
 * Runs `body` and frees every tensor that it made and did not return or keep, on a throw too.
 * Returned tensors pass to the enclosing scope or, where there is none, to the caller.
 */
export function scope<T>(body: () => Synchronous<T>): T {
  const made: Scoped[] = [];
  let result: T | undefined;
  openScopes.push(made);
  try {
    result = body();
    if (result instanceof Promise) {
      // An await would let unrelated work allocate inside this scope.
      throw new TypeError("A scope is synchronous: await first, then open it.");
    }
    return result;
  } finally {
    openScopes.pop();
    Scoped.close(made, result);
  }
}

const shared = new WeakMap<Scoped[], Map<object, unknown>>();

/** Inside a scope: makes tensors once for each `key`, and frees them with the outermost scope. */
export function sharedInScopes<T>(key: object, make: () => T): T {
  const outermost = openScopes[0]!;
  return shared.getOrInsert(outermost, new Map()).getOrInsertComputed(key, () => {
    openScopes.push(outermost);
    try {
      return make();
    } finally {
      openScopes.pop();
    }
  }) as T;
}
