// A worker that makes one download with an engine of its own, so that the game goes on meanwhile.

import { describe, Engine } from "./engine.js";

/**
 * @import { Bytes, Clip, Mount, Order } from "./engine.js"
 * @typedef {{ module: WebAssembly.Module, mount: Mount, order: Order }} Job
 * @typedef {{ share: number } | { error: string } | Clip & { bytes: Bytes }} Report
 */

/** @param {Report} message */
const report = (message) => postMessage(message);

addEventListener("message", async (/** @type {MessageEvent<Job>} */ { data: { module, mount, order } }) => {
  try {
    const engine = await Engine.start(module, (share) => report({ share }));
    engine.mount(mount);
    const clip = engine.call("export", order);
    report({ ...clip, bytes: clip.bytes.slice() });
  } catch (error) {
    report({ error: describe(error) });
  }
});
