// Fills the site's `playground/` folder. `cargo xtask site` runs this, and names the paths.

import { bundle } from "./bundle.js";
import { pack } from "./pack.js";

const [site, module, clang, packages] = process.argv.slice(2);
const folder = `${site}/playground`;

await bundle(folder, await pack(folder, module, clang), clang, packages);
