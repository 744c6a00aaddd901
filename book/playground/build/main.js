// Fills the site's `playground/` folder. `cargo xtask site` runs this, and names the paths.
// It prints the name of each npm package that went into a bundle, for its licence.

import { bundle } from "./bundle.js";
import { prebuild } from "./kernels.js";
import { pack } from "./pack.js";

const [folder, module, clang, packages] = process.argv.slice(2);

const [packed] = await Promise.all([pack(folder, module, clang), prebuild(folder, module, clang)]);
const inputs = await bundle(folder, packed, clang, packages);
const names = inputs.flatMap((path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
console.log([...new Set(names)].sort().join("\n"));
