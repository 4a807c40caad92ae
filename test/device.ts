/** `PLUMULE_TEST_DEVICE=cuda` runs the contract suites and test/gpu on a GPU. */
export const device = process.env.PLUMULE_TEST_DEVICE ?? "cpu";
