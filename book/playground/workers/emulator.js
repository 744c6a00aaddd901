// The worker that runs kernels. The compiler has one of its own, which Stop can then leave loaded.

import { Playground } from "../playground.js";
import { serve } from "./serve.js";

serve(async (message, tell) => {
  if (!("ask" in message)) throw new Error("the emulator's worker cannot compile");
  const { module, request } = message.ask;
  return new Playground(module).ask(request, (begun) => tell({ case: begun }));
});
