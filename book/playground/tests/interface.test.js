// Each request of `playground.js`, with right and with wrong input.

import "./compiling.js";
import "./judging.js";
import "./running.js";
import "./failing.js";
