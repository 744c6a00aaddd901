// All that a page can ask for. `book/theme/scripts/site.js` fetches this, as one bundle.

import workbench from "./workbench.css";

document.head.appendChild(document.createElement("style")).textContent = workbench;

export { openListing } from "./listing.js";
export { Workbench } from "./workbench.js";
