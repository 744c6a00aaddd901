// All that a page can ask for. `book/theme/scripts/site.js` fetches this, as one bundle.

import ownKernel from "./own-kernel/playground.css";
import workbench from "./workbench.css";

document.head.appendChild(document.createElement("style")).textContent = workbench + ownKernel;

export { openListing } from "./listing.js";
export { openExercise } from "./exercises/exercise.js";
export { showProgress } from "./exercises/list.js";
export { openPlayground } from "./own-kernel/playground.js";
