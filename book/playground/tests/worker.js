// Judges an answer in a worker, as a page does. It posts each case, and then the verdict.

import { parentPort, workerData } from "node:worker_threads";

import { Playground } from "../playground.js";

const post = (message) => parentPort.postMessage(message);
post(await new Playground(workerData.module).judge(workerData.answer, post));
