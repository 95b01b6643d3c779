// The WebAssembly module, behind typed calls. `src/call.rs` has the same list.

/**
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 * @typedef {{ files: Map<string, Bytes>, aliases: Record<string, string> }} Mount All that the engine may read.
 * @typedef {{ kind: "toml" | "model" | "track" | "art" | "side", files: string[], text: string | null }} Survey
 * @typedef {{ is_race: boolean, files: string[] }} Playing
 * @typedef {{ steps: number, hash: string, warnings: string[] }} Clip
 * @typedef {[eye: number[], target: number[]] | null} Camera
 * @typedef {{ path: string, format: "gif" | "glb", camera: Camera }} Order
 * @typedef {Record<never, never>} Nothing
 *
 * @typedef {object} Frame
 * @property {[number, number]} [size] There is none if the picture has not changed.
 * @property {string} title
 * @property {number} flights
 * @property {number[]} eye
 * @property {boolean} is_running
 * @property {boolean} is_reconstructing
 * @property {boolean} is_steered
 * @property {number} slowness
 * @property {number} share
 * @property {number} seconds
 *
 * @typedef {object} Calls What each call takes, and what it gives.
 * @property {[Nothing, { scenes: [string, string][], effects: [string, string][], formats: string }]} catalogue
 * @property {[{ path: string }, Nothing]} add_file
 * @property {[{ path: string }, Nothing]} remove_file
 * @property {[{ aliases: Mount["aliases"] }, Nothing]} set_aliases
 * @property {[{ path: string }, Survey]} survey
 * @property {[{ path: string }, Playing]} open
 * @property {[Nothing, Playing]} reload
 * @property {[{ code: string, key: string, down: boolean }, { used: boolean }]} key
 * @property {[{ at: [number, number] | null }, Nothing]} pointer
 * @property {[{ button: number, down: boolean }, Nothing]} button
 * @property {[{ notches: number }, Nothing]} wheel
 * @property {[{ share: number }, Nothing]} scrub
 * @property {[{ size: [number, number] }, Nothing]} resize
 * @property {[Nothing, Nothing]} blur
 * @property {[{ seconds: number }, Frame]} frame
 * @property {[Nothing, { save?: string, warn?: string }]} take_request
 * @property {[Nothing, { camera: Camera }]} camera
 * @property {[Order, Clip]} export
 *
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} flinders_inbox
 * @property {(jsonLength: number) => number} flinders_call
 */

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

/** What the engine refused, in words for the user. */
export class Mistake extends Error {
  /** @param {{ error: string, path: string | null, place: [number, number] | null, lacks_a_file: boolean }} reply */
  constructor({ error, path, place, lacks_a_file }) {
    super(error);
    this.path = path;
    /** Its line and column, counted from 1. */
    this.place = place;
    this.lacksAFile = lacks_a_file;
  }
}

export class Engine {
  #exports;
  /** @type {Mount["files"]} */
  #mounted = new Map();

  /** @param {WebAssembly.Instance} instance */
  constructor(instance) {
    this.#exports = /** @type {Exports} */ (/** @type {unknown} */ (instance.exports));
  }

  /** Streaming is not used, as it needs a server that knows the type of a .wasm file. */
  static async compile() {
    const response = await fetch(new URL("flinders.wasm", import.meta.url));
    if (!response.ok) throw new Error(`flinders.wasm could not be fetched: status ${response.status}`);
    return WebAssembly.compile(await response.arrayBuffer());
  }

  /**
   * @param {WebAssembly.Module} module
   * @param {(share: number) => void} progress Told how much of an export is done.
   */
  static async start(module, progress = () => {}) {
    return new Engine(await WebAssembly.instantiate(module, { page: { progress } }));
  }

  /**
   * Throws a `Mistake`. The reply's bytes last only until the next call.
   * @template {keyof Calls} Name
   * @param {Name} call
   * @param {Calls[Name][0]} fields
   * @returns {Calls[Name][1] & { bytes: Bytes }}
   */
  call(call, fields, bytes = new Uint8Array()) {
    const { memory, flinders_inbox, flinders_call } = this.#exports;
    const json = encoder.encode(JSON.stringify({ call, ...fields }));
    // An address above 2 GB comes as a negative number.
    const inbox = flinders_inbox(json.length + bytes.length) >>> 0;
    if (inbox === 0) throw new Error("there is not enough memory for that");
    new Uint8Array(memory.buffer, inbox).set(json);
    new Uint8Array(memory.buffer, inbox + json.length).set(bytes);

    const places = flinders_call(json.length) >>> 0;
    const [replyAt, replyLength, bytesAt, bytesLength] = new Uint32Array(memory.buffer, places, 4);
    const reply = JSON.parse(decoder.decode(new Uint8Array(memory.buffer, replyAt, replyLength)));
    if ("error" in reply) throw new Mistake(reply);
    return { ...reply, bytes: new Uint8Array(memory.buffer, bytesAt, bytesLength) };
  }

  /**
   * As `call`, but gives a mistake back.
   * @template {keyof Calls} Name
   * @param {Name} call
   * @param {Calls[Name][0]} fields
   */
  attempt(call, fields) {
    try {
      return this.call(call, fields);
    } catch (error) {
      if (error instanceof Mistake) return error;
      throw error;
    }
  }

  /**
   * Gives it these files and no others. Only those that have changed are copied.
   * @param {Mount} mount
   */
  mount({ files, aliases }) {
    for (const path of this.#mounted.keys()) if (!files.has(path)) this.call("remove_file", { path });
    for (const [path, bytes] of files) if (this.#mounted.get(path) !== bytes) this.call("add_file", { path }, bytes);
    this.call("set_aliases", { aliases });
    this.#mounted = new Map(files);
  }
}

/** @param {unknown} error */
export function describe(error) {
  if (error instanceof WebAssembly.RuntimeError) {
    return "The engine has stopped, most likely for lack of memory. Load the page again: your edits are kept.";
  }
  return error instanceof Error ? error.message : String(error);
}
