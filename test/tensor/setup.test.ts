import { readdirSync } from "node:fs";
import { afterEach, expect, it, vi } from "vitest";
import { scratchFolder } from "../scratch.js";

afterEach(() => vi.unstubAllEnvs());

async function install(environment: Record<string, string>) {
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  vi.resetModules();
  const { findOrInstallEngine } = await import("../../src/tensor/setup/installation.js");
  return findOrInstallEngine({});
}

it("starts from the cache with no compiler and no Python", async () => {
  const { bridge } = await install({ CXX: "no-such-compiler", PYTHON: "no-such-python" });
  expect(bridge).toMatch(/bridge-2\.\d+\.\d+-\w+\.node$/);
});

it("names every missing program in one message, and leaves the cache clean", async () => {
  const cache = scratchFolder();
  await expect(
    install({
      PLUMULE_CACHE: cache,
      LIBTORCH: "",
      CXX: "no-such-compiler",
      PYTHON: "no-such-python",
    }),
  ).rejects.toThrow(/a C\+\+ compiler and Python 3 with pip[^]*install/);
  expect(readdirSync(cache)).toEqual([]);
});

it("refuses a LIBTORCH that holds no libtorch", async () => {
  await expect(install({ LIBTORCH: scratchFolder() })).rejects.toThrow(/holds no libtorch 2.11/);
});
