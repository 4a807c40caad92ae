// Apart from the settings, whose schemas would slow `--help` down.

// prettier-ignore
export const methodNames = [
  "supervised", "mean-teacher", "soft-teacher", "dense-teacher", "efficient-teacher",
  "small-teacher", "weed-teacher", "kd-ssgd", "patient-teacher",
] as const;
export type MethodName = (typeof methodNames)[number];
