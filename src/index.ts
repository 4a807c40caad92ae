export { check, type CheckOptions, type CheckResult } from "./workflows/check.js";
export { convert, type ConvertOptions, type ConvertResult } from "./workflows/convert.js";
export { stats, type StatsOptions, type StatsResult } from "./workflows/stats.js";
