import process from "node:process";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/engine-setup.ts",
    env: {
      // Tests download nothing.
      PLUMULE_WEIGHTS: "none",
      // Exact resumption is a promise of the CPU, so a GPU is used only on request.
      ...(!process.env.PLUMULE_TEST_DEVICE && { CUDA_VISIBLE_DEVICES: "" }),
    },
    // libtorch takes every core, so files run one after another.
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
