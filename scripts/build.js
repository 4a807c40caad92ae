// Compiles src/ into a clean dist/.
import { execSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { bundleStudio } from "./bundle-studio.js";

rmSync("dist", { recursive: true, force: true });
execSync("tsc -p tsconfig.build.json", { stdio: "inherit" });
await bundleStudio();
chmodSync("dist/cli/main.js", 0o755);
