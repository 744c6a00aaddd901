// What to do about the errors that code from elsewhere usually meets in the page's compiler.

import { remark } from "./result.js";

/** @type {[RegExp, string][]} */
const ADVICE = [
  [
    /error: '.*' file not found/,
    "There are no headers here, so delete the #include. A kernel has printf, the maths functions and CUDA's own without one.",
  ],
  [
    /error: .*\bcuda[A-Z]\w+/,
    "Only kernels run here. Keep them and their __device__ functions, and delete main and the other host code.",
  ],
  [
    /error: .*'(M_[A-Z0-9_]+|(FLT|DBL|U?INT)_[A-Z]+|INFINITY|NAN|u?int\d+_t)'/,
    "That name comes from a header, and there are none here. Define it yourself, with constexpr or typedef.",
  ],
];

/** @param {string} log The compiler's errors. */
export const advice = (log) =>
  ADVICE.filter(([pattern]) => pattern.test(log)).map(([, words]) => remark(words));
