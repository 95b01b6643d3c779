// Plays a file: its draft if that can be played, and else its last good version.

import { Mistake } from "./engine.js";
import { note } from "./store.js";
import { encode, keyOf } from "./workspace.js";

/**
 * @import { Engine, Mount, Playing } from "./engine.js"
 * @import { Entry, Workspace } from "./workspace.js"
 */

export class Session {
  /** What the engine is playing, and what that was read from. @type {(Playing & { mount: Mount }) | undefined} */
  playing;
  /** What is wrong with the draft. @type {Mistake | undefined} */
  mistake;
  #engine;
  #workspace;
  /** Left set by a file that hung the page or stopped the engine, so that it does not do so at every visit. */
  #starting = note("starting");

  /**
   * @param {Engine} engine
   * @param {Workspace} workspace
   */
  constructor(engine, workspace) {
    this.#engine = engine;
    this.#workspace = workspace;
  }

  /** @param {Entry} entry */
  hasStalled(entry) {
    return this.#starting.read() === keyOf(entry);
  }

  /** @param {Entry} entry */
  open(entry) {
    this.playing = undefined;
    this.reload(entry);
    for (const text of [entry.good, entry.text]) if (!this.playing && text !== undefined) this.#read(entry, text);
  }

  /** Starts a new round from where the camera is. @param {Entry} entry */
  reload(entry) {
    this.mistake = this.#read(entry, entry.draft ?? entry.text);
    if (!this.mistake && entry.good !== entry.draft) this.#workspace.keep(Object.assign(entry, { good: entry.draft }));
  }

  /**
   * @param {Entry} entry
   * @param {string | undefined} text
   */
  #read(entry, text) {
    const { bundle, path } = entry;
    const mount = this.#workspace.mount(bundle, text === undefined ? [] : [[path, encode(text)]]);
    this.#starting.write(keyOf(entry));
    this.#engine.mount(mount);
    const reply = this.playing ? this.#engine.attempt("reload", {}) : this.#engine.attempt("open", { path });
    this.#starting.write("");
    if (reply instanceof Mistake) return reply;
    this.playing = { is_race: reply.is_race, files: reply.files, mount };
    return undefined;
  }
}
