#!/usr/bin/env bash
# Installs the last commit as a user would, with empty caches and whichever Node is on the PATH. Then,
# with no network, it runs the demo and a strict TypeScript program. For Linux.
#
#   bench/installs.sh tarball|git
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PLUMULE_CACHE=$work/engine npm_config_cache=$work/npm
offline() { unshare --map-root-user --net "$@"; }

git clone --quiet "$root" clone
case $1 in
  tarball)
    (cd clone && npm ci --ignore-scripts && npm pack --silent --pack-destination ..)
    package=$(echo "$work"/plumule-*.tgz)
    ;;
  git) package=git+file://$work/clone ;;
esac

# A name that quoting and encodings must survive.
mkdir "Keimprüfung (2) & co"
cd "Keimprüfung (2) & co"
echo '{ "type": "module", "private": true }' >package.json
npm install "$package" typescript @types/node@26
rm -rf ../clone
npx --no plumule setup

cat >program.ts <<'TS'
import { detect, InputError, listProtocols, stats, type StatsResult } from "plumule";

const model = "demo/training/model.safetensors";
const { photos } = await detect({ model, photos: ["demo/simulation/photos/dish01"], out: "counts" });
const { treatments }: StatsResult = await stats({ counts: "demo/counts.csv" });
// @ts-expect-error The types are real, so an unknown format does not compile.
const refusal: unknown = await detect({ model, photos: ["."], out: "x", format: "gif" }).catch((e) => e);
if (!(photos > 0 && treatments.length === 4 && refusal instanceof InputError)) process.exit(1);
console.log(`${photos} photos, ${(await listProtocols()).length} protocols`);
TS
npx tsc program.ts --strict --exactOptionalPropertyTypes --module nodenext --target es2025 --lib es2025 --types node
offline npx --no plumule demo --minutes "${MINUTES:-1}" --out demo
test -s demo/report.html
offline node program.js
echo "The install from $1 works on Node $(node --version)."
