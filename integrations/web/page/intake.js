// Sorts out the files that the user opens or drops, so that each gets an answer of its own.

import { Mistake } from "./engine.js";
import { fileName, folder, freePath, withoutExtension } from "./paths.js";
import { COMMON, encode, isEdited, keyOf } from "./workspace.js";

/**
 * @import { Bytes, Engine, Survey } from "./engine.js"
 * @import { Entry, Workspace } from "./workspace.js"
 * @typedef {Map<string, Bytes>} Files
 *
 * @typedef {object} Outcome
 * @property {Entry} [play] What is now to be played, or played again.
 * @property {string[]} news
 * @property {Mistake[]} refusals
 */

/** @param {Bytes} a @param {Bytes} b */
const isSame = (a, b) => a.length === b.length && a.every((byte, index) => byte === b[index]);
/** @param {(string | undefined)[]} names */
const inWords = (names) => new Intl.ListFormat("en").format(names.map(String));

export class Intake {
  #engine;
  #workspace;
  /** A drop whose model or sprite sheet lacked a file, which may come next. @type {Files | undefined} */
  #waiting;

  /**
   * @param {Engine} engine
   * @param {Workspace} workspace
   */
  constructor(engine, workspace) {
    this.#engine = engine;
    this.#workspace = workspace;
  }

  /**
   * @param {Files} files
   * @param {Entry} current What is playing.
   * @returns {Outcome}
   */
  take(files, current) {
    const { playable, used, sound, refused } = this.#survey(files);
    if (playable.size > 0) return { ...this.#addBundle(sound, playable, used), refusals: refused };
    if (refused.some((mistake) => mistake.lacksAFile)) {
      this.#waiting = files;
      return { news: ["Open what is missing next, or drop the whole folder."], refusals: refused };
    }
    return { ...(this.#resume(sound, current) ?? this.#addLoose(sound, current)), refusals: refused };
  }

  /** @param {Files} files */
  #survey(files) {
    this.#engine.mount(this.#workspace.mount("", files));
    /** @type {Map<string, Survey>} */
    const playable = new Map();
    /** @type {Map<string, Mistake>} */
    const refusals = new Map();
    /** Files that another one names. @type {Set<string>} */
    const used = new Set();
    const paths = [...files.keys()].sort();
    for (const path of paths) {
      const survey = this.#engine.attempt("survey", { path });
      if (survey instanceof Mistake) refusals.set(path, survey);
      else {
        if (survey.kind !== "art" && survey.kind !== "side") playable.set(path, survey);
        for (const other of survey.files) if (other !== path) used.add(other);
      }
    }
    // What another file names is for that file to judge.
    const sound = new Map([...files].filter(([path]) => used.has(path) || !refusals.has(path)));
    const refused = [...refusals].filter(([path]) => !used.has(path)).map(([, mistake]) => mistake);
    return { playable, used, sound, refused };
  }

  /**
   * Opens the drop that was waiting, if these are what it lacked.
   * @param {Files} files
   * @param {Entry} current
   */
  #resume(files, current) {
    if (!this.#waiting || files.size === 0) return undefined;
    const both = new Map([...this.#waiting, ...files]);
    const { playable, used, sound, refused } = this.#survey(both);
    if (playable.size === 0 && refused.some((mistake) => mistake.lacksAFile)) return undefined;
    this.#waiting = undefined;
    return playable.size > 0 ? this.#addBundle(sound, playable, used) : this.#addLoose(sound, current);
  }

  /**
   * The bundle that already has these very files to play, and no other file in the place of the rest.
   * @param {Files} files
   * @param {Map<string, Survey>} playable
   */
  #knownBundle(files, playable) {
    const bundles = new Set(this.#workspace.all.map((entry) => entry.bundle).filter((bundle) => bundle !== COMMON));
    return [...bundles].find((bundle) =>
      [...files].every(([path, bytes]) => {
        const known = this.#workspace.get(keyOf({ bundle, path }));
        return known ? isSame(known.bytes, bytes) : !playable.has(path);
      }),
    );
  }

  /**
   * @param {Files} files
   * @param {Map<string, Survey>} playable
   * @param {Set<string>} used
   */
  #addBundle(files, playable, used) {
    const workspace = this.#workspace;
    const first = fileName(withoutExtension([...playable.keys()][0])).replaceAll(".", "-") || "files";
    const taken = workspace.all.map((entry) => entry.bundle);
    const bundle = this.#knownBundle(files, playable) ?? freePath(first, taken);
    // It takes a copy of any loose picture that it uses, which a later one of that name then leaves alone.
    const loose = workspace.loose.filter(({ path }) => used.has(path) && !files.has(path));
    for (const [path, bytes] of new Map([...loose.map((e) => /** @type {const} */ ([e.path, e.bytes])), ...files])) {
      if (!workspace.get(keyOf({ bundle, path }))) workspace.keep({ bundle, path, bytes, added: Date.now() });
    }
    const chief = [...playable].filter(([path, { kind }]) => kind === "toml" || !used.has(path));
    // The one that draws on the most files is the scene, and other TOML files may be its effects.
    const reach = (/** @type {Survey} */ { kind, files }) => (kind === "toml" ? files.length : 0);
    const listed = chief.sort(([, a], [, b]) => reach(b) - reach(a)).map((one) => this.#list(bundle, ...one));
    const news = listed.filter(isEdited).map(({ name }) => `${name} was here already, and keeps your edits.`);
    if (listed.length > 1) news.push(`The list now has ${inWords(listed.map(({ name }) => name))}.`);
    return { play: listed[0], news };
  }

  /**
   * Puts a file in the list of things to play. A model goes there as a scene, which can be edited.
   * @param {string} bundle
   * @param {string} path
   * @param {Survey} survey
   */
  #list(bundle, path, { kind, text }) {
    const [workspace, siblings] = [this.#workspace, this.#workspace.inBundle(bundle)];
    const known = siblings.find((entry) => (kind === "model" ? entry.model : entry.path) === path);
    if (known?.name) return known;
    const paths = siblings.map((entry) => entry.path);
    const scene = { bundle, path: freePath(`${withoutExtension(path)}.toml`, paths), model: path, added: Date.now() };
    const names = workspace.all.flatMap((entry) => entry.name ?? []);
    const name = freePath(fileName(path), names);
    const entry = { ...(known ?? { ...scene, bytes: encode(text ?? "") }), name, text: text?.replace(/\r\n?/g, "\n") };
    workspace.keep(entry);
    return entry;
  }

  /**
   * Pictures and the like go to what is playing if it uses them, and are otherwise there for any file to name.
   * @param {Files} files
   * @param {Entry} current
   */
  #addLoose(files, current) {
    const beside = new Map([...files].map(([path, bytes]) => [folder(current.path) + path, bytes]));
    const draft = current.draft ?? current.text;
    const changes = draft === undefined ? beside : new Map([...beside, [current.path, encode(draft)]]);
    this.#engine.mount(this.#workspace.mount(current.bundle, changes));
    const survey = this.#engine.attempt("survey", { path: current.path });
    const wanted = new Set(survey instanceof Mistake ? [] : survey.files);
    /** @type {[used: string[], spare: string[]]} */
    const [used, spare] = [[], []];
    for (const [name, bytes] of files) {
      const own = { bundle: current.bundle, path: folder(current.path) + name };
      const isUsed = wanted.has(own.path);
      this.#workspace.keep({ ...(isUsed ? own : { bundle: COMMON, path: name }), bytes, added: Date.now() });
      (isUsed ? used : spare).push(name);
    }
    const news = [];
    if (used.length > 0) news.push(`${current.name} now uses ${inWords(used)}.`);
    if (spare.length > 0) news.push(`Added ${inWords(spare)}, for a scene, an effect or a model to name.`);
    return { play: used.length > 0 ? current : undefined, news };
  }
}
