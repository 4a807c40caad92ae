import { mkdtempDisposableSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const root = mkdtempDisposableSync(join(tmpdir(), "plumule-test-"));
afterAll(() => root.remove());

/** A new, empty folder that is removed after the test file. */
export function scratchFolder(): string {
  return mkdtempSync(join(root.path, "case-"));
}
