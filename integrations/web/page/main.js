// The page around the player: it joins the list of things to play, the editor, dropped files and downloads.

import { downloadClip } from "./clips.js";
import { button, create, element } from "./dom.js";
import { Editor } from "./editor.js";
import { describe, Engine } from "./engine.js";
import { download, dropped, named, read } from "./files.js";
import { Intake } from "./intake.js";
import { clearNotices, notify } from "./notices.js";
import { fileName, freePath, withoutExtension } from "./paths.js";
import { drawFrame, listen } from "./screen.js";
import { Session } from "./session.js";
import { note, Store } from "./store.js";
import { connectButtons, showTransport } from "./transport.js";
import { isEdited, keyOf, Workspace } from "./workspace.js";

/**
 * @import { Order } from "./engine.js"
 * @import { Entry } from "./workspace.js"
 */

/** How long typing must stop for before the text is played. */
const TYPING_MS = 300;
const OWN_GROUP = "Your files";

const canvas = element("picture", HTMLCanvasElement);
const choice = element("choice", HTMLSelectElement);
const picker = element("picker", HTMLInputElement);
const curtain = element("curtain", HTMLElement);

addEventListener("error", ({ error }) => error && notify("error", describe(error)));
addEventListener("unhandledrejection", ({ reason }) => notify("error", describe(reason)));

const module = await Engine.compile();
const engine = await Engine.start(module);
const catalogue = engine.call("catalogue", {});
const store = await Store.open((error) =>
  notify("warning", `This browser will not keep your work, so download what you need. ${describe(error)}`),
);
const workspace = new Workspace(store, catalogue, await store.all());
const session = new Session(engine, workspace);
const intake = new Intake(engine, workspace);
const editor = new Editor(element("text", HTMLElement), edit);
const chosen = note("chosen");

let current = workspace.get(chosen.read()) ?? workspace.all[0];
/** @type {ReturnType<typeof setTimeout> | undefined} */
let typing;
let isExporting = false;

function showList() {
  const groups = ["Scenes", "Effects", OWN_GROUP].map((label) => {
    const entries = workspace.all.filter((entry) => entry.name && (entry.group ?? OWN_GROUP) === label);
    const group = create("optgroup", { label });
    group.append(...entries.map((entry) => new Option(entry.name + (isEdited(entry) ? " •" : ""), keyOf(entry))));
    return group;
  });
  choice.replaceChildren(...groups.filter((group) => group.hasChildNodes()));
  choice.value = keyOf(current);
  const chip = (/** @type {Entry} */ entry) =>
    create("button", { textContent: `${entry.path} ×`, title: "Remove this file", onclick: () => remove(entry) });
  element("loose", HTMLElement).replaceChildren(...workspace.loose.map(chip));
  button("reset").disabled = !isEdited(current);
}

function showState() {
  const { playing, mistake } = session;
  showList();
  document.body.classList.toggle("race", playing?.is_race === true);
  document.body.classList.toggle("textless", current.text === undefined);
  curtain.textContent = playing ? "" : `${current.name} has nothing to play yet.`;
  element("path", HTMLElement).textContent = current.path;
  element("problem", HTMLElement).textContent = mistake?.message ?? "";
  element("fallback", HTMLElement).hidden = !playing || !mistake;
  editor.mark(placeOfMistake(), mistake?.message.split("\n")[0] ?? "");
  button("remove").hidden = current.group !== undefined;
  button("gif").disabled = button("glb").disabled = isExporting || !playing || playing.is_race;
}

/**
 * A mistake in another file, or one that only the world finds, is marked where this text names the culprit.
 * @returns {[number, number] | null}
 */
function placeOfMistake() {
  const { mistake } = session;
  if (!mistake) return null;
  if (mistake.path === current.path && mistake.place) return mistake.place;
  const name = mistake.path ? fileName(withoutExtension(mistake.path)) : mistake.message.match(/`(.+?)`/)?.[1];
  const lines = (current.draft ?? current.text ?? "").split("\n").map((line) => line.replace(/(^|\s)#.*/, ""));
  const line = name ? lines.findIndex((text) => text.includes(name)) : -1;
  return name && line >= 0 ? [line + 1, lines[line].indexOf(name) + 1] : null;
}

/** Plays what has been typed, if that has not been done yet. */
function finishTyping() {
  if (typing === undefined) return;
  clearTimeout(typing);
  typing = undefined;
  clearNotices();
  session.reload(current);
  showState();
}

/** @param {string} draft */
function edit(draft) {
  workspace.keep(Object.assign(current, { draft }));
  clearTimeout(typing);
  typing = setTimeout(finishTyping, TYPING_MS);
}

/** @param {Entry} entry */
function show(entry) {
  current = entry;
  chosen.write(keyOf(entry));
  editor.show(keyOf(entry), entry.draft ?? entry.text ?? "");
  showState();
}

/** @param {Entry} entry */
function play(entry) {
  finishTyping();
  clearNotices();
  session.open(entry);
  show(entry);
}

/** @param {Map<string, File>} given */
async function take(given) {
  const files = await read(given);
  finishTyping();
  clearNotices();
  const outcome = intake.take(files, current);
  if (outcome.play) play(outcome.play);
  else showList();
  const refusals = outcome.refusals.map((mistake) => mistake.message);
  // Beside a model that opened, a licence or a preview is no cause for alarm.
  if (refusals.length > 0) notify(outcome.play ? "warning" : "error", [...refusals, catalogue.formats].join("\n"));
  for (const news of outcome.news) notify("news", news);
  canvas.focus({ preventScroll: true });
}

/** @param {Entry} entry */
function remove(entry) {
  if (isEdited(entry) && !confirm(`Remove ${entry.name}, and your edits to it?`)) return;
  finishTyping();
  workspace.remove(entry);
  if (entry === current) play(workspace.all[0]);
  else showList();
  editor.forget(keyOf(entry));
}

/** Never that of one of the user's files, which a download into their folder would replace. @param {string} name */
function downloadName(name) {
  const taken = workspace.all.map((entry) => fileName(entry.path));
  return freePath(fileName(name), taken);
}

/** @param {Order["format"]} format */
async function exportAs(format) {
  finishTyping();
  if (!session.playing) return;
  clearNotices();
  const name = downloadName(withoutExtension(current.path) + (format === "glb" ? "-baked.glb" : ".gif"));
  if (session.mistake) notify("warning", `${name} is of the last good version, as the text has a mistake.`);
  const order = { path: current.path, format, camera: engine.call("camera", {}).camera };
  isExporting = true;
  showState();
  try {
    await downloadClip(name, { module, mount: session.playing.mount, order });
  } finally {
    isExporting = false;
    showState();
  }
}

function downloadText() {
  finishTyping();
  download(current.path, current.draft ?? current.text ?? "");
  const { files = [], mount } = session.playing ?? {};
  const isUsed = (/** @type {Entry} */ { name }) => files.slice(1).includes(mount?.aliases[name ?? ""] ?? "");
  for (const { name } of workspace.all.filter((entry) => entry.group && isEdited(entry) && isUsed(entry))) {
    notify("warning", `It fires your edited ${name}. Download that too, and write "${name}.toml" for "${name}".`);
  }
}

function carryOutRequests() {
  for (;;) {
    const { save, warn, bytes } = engine.call("take_request", {});
    if (save !== undefined) download(downloadName(save), bytes);
    else if (warn !== undefined) notify("warning", warn);
    else return;
  }
}

/**
 * @param {number} before
 * @param {number} now
 */
function animate(before, now) {
  const frame = drawFrame(canvas, engine, (now - before) / 1000);
  if (frame) {
    showTransport(frame);
    Object.assign(canvas.dataset, { flights: frame.flights, eye: frame.eye });
  }
  carryOutRequests();
  requestAnimationFrame((next) => animate(now, next));
}

choice.addEventListener("change", () => {
  play(workspace.get(choice.value) ?? current);
  canvas.focus({ preventScroll: true });
});
button("browse").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  const given = named(picker.files ?? []);
  picker.value = "";
  if (given.size > 0) take(given);
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  dropped(event.dataTransfer).then(take);
});
button("gif").addEventListener("click", () => exportAs("gif"));
button("glb").addEventListener("click", () => exportAs("glb"));
button("toml").addEventListener("click", downloadText);
button("reset").addEventListener("click", () => editor.reset(current.text ?? ""));
button("remove").addEventListener("click", () => remove(current));
element("problem", HTMLElement).addEventListener("click", () => {
  const place = placeOfMistake();
  if (place && getSelection()?.isCollapsed) editor.goTo(place[0]);
});
store.watch((key, stored) => {
  const before = current.draft;
  workspace.restore(key, stored);
  if (!workspace.get(keyOf(current))) play(workspace.all[0]);
  else if (current.draft !== before) play(current);
  else showList();
});

listen(canvas, engine);
connectButtons(engine, canvas);
if (session.hasStalled(current)) {
  notify("warning", `${current.name} stopped the page last time, so it has not been started. Edit it to try again.`);
} else session.open(current);
show(current);
canvas.focus({ preventScroll: true });
requestAnimationFrame((now) => animate(now, now));
