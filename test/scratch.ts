import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const root = mkdtempSync(join(tmpdir(), "plumule-test-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** A new, empty folder that is removed after the test file. */
export function scratchFolder(): string {
  return mkdtempSync(join(root, "case-"));
}
