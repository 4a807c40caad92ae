import { createHash } from "node:crypto";

/** A short fingerprint of a sequence of bytes or JSON values, for telling whether it has changed. */
export function digestOf(parts: Iterable<unknown>): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part instanceof Uint8Array ? part : JSON.stringify([part]));
  return hash.digest("hex").slice(0, 16);
}
