// Downloads of the scripted round, which a worker makes.

import { download } from "./files.js";
import { notify } from "./notices.js";

/** @import { Job, Report } from "./exporter.js" */

/**
 * @param {string} name
 * @param {Job} job
 */
export async function downloadClip(name, job) {
  const worker = new Worker(new URL("exporter.js", import.meta.url), { type: "module" });
  const progress = notify("progress", `Making ${name}…`);
  /** @type {Exclude<Report, { share: number }>} */
  const outcome = await new Promise((resolve) => {
    worker.onerror = () => resolve({ error: `${name} could not be made: the worker failed` });
    worker.onmessage = (/** @type {MessageEvent<Report>} */ { data }) => {
      if ("share" in data) progress.textContent = `Making ${name}: ${Math.floor(data.share * 100)}%`;
      else resolve(data);
    };
    worker.postMessage(job);
  });
  worker.terminate();
  progress.parentElement?.remove();
  if ("error" in outcome) throw new Error(outcome.error);
  download(name, outcome.bytes);
  for (const warning of outcome.warnings) notify("warning", `${name}: ${warning}`);
  notify("result", `${name}: ${outcome.steps} steps, hash ${outcome.hash}`);
}
