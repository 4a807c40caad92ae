// Lets `npm start` and `npm test` work on a fresh clone: installs the locked dependencies unless
// node_modules already holds them. It is JavaScript, since it runs before any tool is installed.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  execSync("npm ci --include=dev --ignore-scripts", { stdio: "inherit" });
}
