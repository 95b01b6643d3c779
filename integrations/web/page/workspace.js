// Every file that the page has: the built-in ones, the user's, and the edits to both.
//
// Files that came together are a bundle, which the engine reads as a folder of its own. So two models can
// each have a colormap.png, and no file of the user's takes a preset's place.

import { fileName } from "./paths.js";

/**
 * @import { Bytes, Calls, Mount } from "./engine.js"
 * @import { Store } from "./store.js"
 *
 * @typedef {object} Entry One file.
 * @property {string} bundle
 * @property {string} path
 * @property {Bytes} bytes As it came.
 * @property {number} added When it came.
 * @property {string} [name] What the list calls it, if it can be played.
 * @property {"Scenes" | "Effects"} [group] Where the list has it, if it is built in.
 * @property {string} [model] The model that the page wrote this scene for.
 * @property {string} [text] The TOML as it came.
 * @property {string} [draft] The TOML as it is in the editor.
 * @property {string} [good] The last draft that could be played.
 */

/** The bundle of the built-in files, and of pictures that came alone. Every other bundle can use them. */
export const COMMON = "built-in";

/** @param {string} text */
export const encode = (text) => new TextEncoder().encode(text);
/** @param {{ bundle: string, path: string }} entry */
export const keyOf = ({ bundle, path }) => `${bundle}/${path}`;
/** @param {Entry} entry */
export const isEdited = ({ draft, text }) => draft !== undefined && draft !== text;

export class Workspace {
  /** @type {Map<string, Entry>} */
  #entries = new Map();
  #store;

  /**
   * @param {Store} store
   * @param {Calls["catalogue"][1]} catalogue
   * @param {Entry[]} stored
   */
  constructor(store, { scenes, effects }, stored) {
    this.#store = store;
    /** @param {Entry["group"]} group @param {string} name @param {string} [text] */
    const builtIn = (group, name, text) => {
      const path = text === undefined ? name : `${name}.toml`;
      const entry = { bundle: COMMON, path, bytes: encode(text ?? ""), added: 0, name, group, text };
      this.#entries.set(keyOf(entry), entry);
    };
    for (const [name, text] of scenes) builtIn("Scenes", name, text);
    builtIn("Scenes", "race");
    for (const [name, text] of effects) builtIn("Effects", name, text);
    for (const entry of stored.sort((a, b) => a.added - b.added)) this.restore(keyOf(entry), entry);
  }

  /** In the order that they came. */
  get all() {
    return [...this.#entries.values()];
  }

  /** @param {string} key */
  get(key) {
    return this.#entries.get(key);
  }

  /** @param {string} bundle */
  inBundle(bundle) {
    return this.all.filter((entry) => entry.bundle === bundle);
  }

  /**
   * Takes in what the store has. Of a built-in file only the edits count, so that the rest is today's.
   * @param {string} key
   * @param {Entry | undefined} stored
   */
  restore(key, stored) {
    const known = this.get(key);
    if (known?.group) Object.assign(known, { draft: stored?.draft, good: stored?.good });
    else if (stored) this.#entries.set(key, Object.assign(known ?? {}, stored));
    else this.#entries.delete(key);
  }

  /** @param {Entry} entry */
  keep(entry) {
    this.#entries.set(keyOf(entry), entry);
    this.#store.put(keyOf(entry), entry.group && !isEdited(entry) ? undefined : entry);
  }

  /**
   * The last thing to play in a bundle takes the rest of the bundle with it.
   * @param {Entry} entry
   */
  remove(entry) {
    const others = this.inBundle(entry.bundle).filter((other) => other !== entry);
    for (const gone of others.some((other) => other.name) ? [entry] : [entry, ...others]) {
      this.#entries.delete(keyOf(gone));
      this.#store.put(keyOf(gone), undefined);
    }
  }

  /** Those that came alone, for any scene or effect to name. */
  get loose() {
    return this.inBundle(COMMON).filter((entry) => !entry.name);
  }

  /**
   * What the engine is to see when it reads a file of a bundle. Each TOML file is its last good version.
   * @param {string} bundle
   * @param {Iterable<[string, Bytes]>} changes Files in place of the bundle's own.
   * @returns {Mount}
   */
  mount(bundle, changes) {
    /** @param {Entry} entry */
    const contents = ({ good, bytes }) => (good === undefined ? bytes : encode(good));
    /** @type {Mount["files"]} */
    const files = new Map([...this.loose, ...this.inBundle(bundle)].map((entry) => [entry.path, contents(entry)]));
    for (const [path, bytes] of changes) files.set(path, bytes);

    /** @type {Map<string, string>} */
    const aliases = new Map();
    const texts = [...files]
      .filter(([path]) => /\.toml$/i.test(path))
      .map(([, bytes]) => new TextDecoder().decode(bytes));
    const own = new Set(this.inBundle(bundle).map((entry) => fileName(entry.path)));
    /** @param {string} name @param {Entry} entry */
    const borrow = (name, entry) => {
      aliases.set(name, entry.bundle === bundle ? entry.path : keyOf(entry));
      if (entry.bundle === bundle || files.has(keyOf(entry))) return;
      for (const other of this.inBundle(entry.bundle)) {
        files.set(keyOf(other), contents(other));
        texts.push(other.good ?? other.text ?? "");
      }
    };
    for (const preset of this.all) if (preset.group === "Effects" && preset.name) borrow(preset.name, preset);
    // A file that came at another time can be named too, and brings its bundle. The latest of a name wins.
    for (const text of texts) {
      for (const [, , name] of text.matchAll(/(["'])([^"'\n]+\.\w+)\1/g)) {
        const entry = !own.has(name) && this.all.findLast((entry) => fileName(entry.path) === name);
        if (entry) borrow(name, entry);
      }
    }
    return { files, aliases: Object.fromEntries(aliases) };
  }
}
