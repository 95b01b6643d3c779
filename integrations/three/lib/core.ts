// The simulation alone, with no three.js: for a server, a worker or another renderer.

import { FlindersError, Module, snakeCase, type WasmSource } from "./module.js";
import type { BlastOptions, BlowOptions, ColliderOptions, Preset, WorldOptions } from "./options.js";
import type * as T from "./types.js";

export { FlindersError, type WasmSource } from "./module.js";
export type * from "./options.js";
export type * from "./types.js";

function point(vector: T.Vector): T.Point;
function point(vector?: T.Vector): T.Point | undefined;
function point(vector?: T.Vector): T.Point | undefined {
  return vector && ("x" in vector ? [vector.x, vector.y, vector.z] : [...vector]);
}

function nameOf(effect?: Preset | T.Effect): string | undefined {
  return typeof effect === "object" ? effect.url : effect;
}

function emitOptions({ toward, velocity, target, ...rest }: T.EmitOptions): object {
  return { ...rest, toward: point(toward), velocity: point(velocity), target: point(target) };
}

/** A matrix that only moves. */
export function at(position: T.Vector): T.Matrix {
  return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, ...point(position), 1];
}

/** A world's state at one moment. */
export interface Snapshot {
  /** Frees it now, and not when it is collected. Do so if you take one every frame. */
  dispose(): void;
}

/**
 * Everything that breaks and flies, and all that it meets. The same calls give the same `hash` on every machine.
 *
 * Each thing that is added gets a key, and may have an `Owner` of yours, which comes back in events and frames.
 */
export class World<Owner = undefined> {
  /** Steps a second. */
  readonly stepRate: number;
  readonly #module: Module;
  readonly #owners = new Map<number, Owner | undefined>();
  readonly #snapshots = new WeakMap<Snapshot, number>();
  readonly #collected = new FinalizationRegistry((number: number) => this.#module.call({ forget: number }));
  #lastNumber = 0;

  private constructor(module: Module, options: WorldOptions) {
    this.#module = module;
    this.stepRate = module.callWithOptions({ create: snakeCase(options) });
    module.onRelease = (number) => this.#owners.delete(number);
  }

  /** An empty world. Where `fetch` cannot reach the package's `flinders.wasm`, as in Node.js, give its bytes. */
  static async create<Owner = undefined>(options: WorldOptions = {}, wasm?: WasmSource): Promise<World<Owner>> {
    return new World<Owner>(await Module.load(wasm), options);
  }

  #number(owner?: Owner): number {
    this.#owners.set(++this.#lastNumber, owner);
    return this.#lastNumber;
  }

  #owner(number?: number): Owner | undefined {
    return number === undefined ? undefined : this.#owners.get(number);
  }

  /** Adds something for debris to bounce off. With the key of a breakable as `of`, it goes when that breaks. */
  addCollider(
    shape: T.Shape,
    matrix: T.Matrix,
    options: ColliderOptions & { of?: number } = {},
    owner?: Owner,
  ): number {
    const { of, ...rest } = options;
    const addCollider = { shape, matrix, options: snakeCase(rest), of, owner: this.#number(owner) };
    return this.#module.callWithOptions({ addCollider });
  }

  /** Adds a model, and cuts it now. With `ownInside`, the insides have the look that comes after its last material. */
  addBreakable(
    model: T.Model,
    matrix: T.Matrix,
    how: T.BreakOptions & { ownInside?: boolean } = {},
    owner?: Owner,
  ): number {
    const { effect, onHit, ownInside = false, ...rest } = how;
    const options = snakeCase({ ...rest, effect: nameOf(effect), onHit: nameOf(onHit) });
    return this.#module.callWithOptions({
      addBreakable: { model, matrix, options, ownInside, owner: this.#number(owner) },
    });
  }

  /** Fires an effect that can be moved and tuned. */
  addEmitter(effect: Preset | T.Effect, matrix: T.Matrix, options: T.EmitOptions = {}, owner?: Owner): number {
    const addEmitter = { effect: nameOf(effect), matrix, options: emitOptions(options), owner: this.#number(owner) };
    return this.#module.call({ addEmitter });
  }

  /** Gives a breakable that is not a structure another model, as when it is in another pose. */
  remodel(key: number, model: T.Model, matrix: T.Matrix, owner?: Owner): void {
    this.#module.call({ remodel: { key, model, matrix, owner: this.#number(owner) } });
  }

  /** Moves something. A collider sweeps there in the next step, and carries what lies on it. */
  place(key: number, matrix: T.Matrix): void {
    this.#module.call({ place: [key, matrix] });
  }

  /** Steers an emitter. */
  tune(key: number, tuning: T.Tuning): void {
    this.#module.call({ tune: [key, tuning] });
  }

  /** Takes something out. What it has thrown stays. */
  remove(key: number): void {
    this.#module.call({ remove: key });
  }

  /** Makes a breakable whole again, or fires an emitter again. */
  reset(key: number): void {
    this.#module.call({ reset: key });
  }

  /** Breaks all of a breakable. Gives false if it has gone already. */
  shatter(key: number, impact: T.Impact = {}): boolean {
    const given = Object.entries(impact).map(([name, vector]) => [name, point(vector)]);
    return this.#module.call({ shatter: [key, Object.fromEntries(given)] });
  }

  /** A shot: it makes a hole in a structure, and shatters anything else. Gives whether anything came loose. */
  strike(key: number, position: T.Vector, direction: T.Vector, blow: BlowOptions = {}): boolean {
    return this.#module.call({ strike: [key, point(position), point(direction), blow] });
  }

  /** Hits every structure near a point. Gives how many pieces came loose. */
  hit(position: T.Vector, direction: T.Vector, blow: BlowOptions = {}): number {
    return this.#module.call({ hit: [point(position), point(direction), blow] });
  }

  /** Throws the debris near a point, and hits the structures. */
  blast(position: T.Vector, options: BlastOptions = {}): void {
    this.#module.callWithOptions({ blast: [point(position), snakeCase(options)] });
  }

  /** Fires an effect once, at a point. */
  emit(effect: Preset | T.Effect, position: T.Vector, options: T.EmitOptions = {}): void {
    this.#module.call({ emit: [nameOf(effect), point(position), emitOptions(options)] });
  }

  /** Pushes a piece that a ray found, in newton seconds, at a point or else at its centre. */
  applyImpulse(piece: number, impulse: T.Vector, position?: T.Vector): void {
    this.#module.call({ impulse: [piece, point(impulse), point(position)] });
  }

  /** Has every piece shrink away. */
  clearDebris(seconds = 1): void {
    this.#module.call({ clearDebris: seconds });
  }

  /** The first collider, structure or piece along a ray. It goes through holes. */
  castRay(origin: T.Vector, direction: T.Vector, options: T.RayOptions = {}): T.RayHit<Owner> | undefined {
    const { distance = Infinity, pieces = true, collisionMask = 0xffff_ffff } = options;
    const ray = { origin: point(origin), direction: point(direction), pieces, collisionMask };
    const castRay = { ...ray, distance: distance === Infinity ? undefined : distance };
    const hit = this.#module.call<T.RayHit<number> | undefined>({ castRay });
    return hit && { ...hit, owner: this.#owner(hit.owner) };
  }

  /** Fetches an effect's TOML file, and the pictures, models and effects that it names. */
  async loadEffect(url: string | URL): Promise<T.Effect> {
    const address = new URL(url, globalThis.location?.href);
    const files: Record<string, Uint8Array | null> = {};
    const path = decodeURIComponent(address.pathname);
    const fetchFile = async (file: string) => {
      const response = await fetch(
        file === path ? address : new URL(file.split("/").map(encodeURIComponent).join("/"), address),
      );
      // A development server answers with its page for any file that it lacks.
      const isThere = response.ok && !response.headers.get("content-type")?.startsWith("text/html");
      files[file] = isThere ? new Uint8Array(await response.arrayBuffer()) : null;
    };
    for (;;) {
      const readEffect = { name: address.href, path, files };
      const { wanted, warnings } = this.#module.call<{ wanted: string[]; warnings: string[] }>({ readEffect });
      if (wanted.length === 0) return { url: address.href, warnings };
      await Promise.all(wanted.map(fetchFile));
    }
  }

  /** What a breakable has been cut into, for physics of your own. */
  pieces(key: number): T.Piece[] {
    return this.#module.call({ pieces: key });
  }

  /** What stands of a structure, for your own collision. */
  remains(key: number): T.Remains | undefined {
    return this.#module.call({ remains: key });
  }

  /** The breakables whose condition or shape has changed since the last call, by a blow or by a restore. */
  takeChanges(): [key: number, condition: T.Condition][] {
    return this.#module.call("changes");
  }

  /** Takes one step, and gives what happened. One that is taken again after a restore repeats no event. */
  step(): T.WorldEvent<Owner>[] {
    return this.#module.call<T.WorldEvent<number>[]>("step").map((event) => {
      const source = this.#owner(event.source);
      return event.type === "hit" ? { ...event, source, target: this.#owner(event.target) } : { ...event, source };
    });
  }

  /** What has changed in the picture, `fraction` of the way through the last step, for a camera and some lights. */
  frame(
    fraction: number,
    view: [eye: T.Point, right: T.Point, up: T.Point, forward: T.Point],
    lights = 0,
  ): T.Frame<Owner> {
    const frame = this.#module.call<T.Frame<number>>({ frame: { fraction, view, lights } });
    return { ...frame, added: frame.added.map((it) => ({ ...it, owner: this.#owner(it.owner) as Owner })) };
  }

  status(): T.Status {
    return this.#module.call("status");
  }

  /** Sixteen hexadecimal digits, for peers to compare. */
  hash(): string {
    return this.#module.call("hash");
  }

  /** The state, for a rollback. */
  snapshot(): Snapshot {
    const number = ++this.#lastNumber;
    this.#module.call({ snapshot: number });
    const snapshot = { dispose: () => this.#module.call({ forget: number }) };
    this.#snapshots.set(snapshot, number);
    this.#collected.register(snapshot, number);
    return snapshot;
  }

  /** Goes back. What has been added, moved or removed since is yours to roll back, or it stays as it now is. */
  restore(snapshot: Snapshot): void {
    const restore = this.#snapshots.get(snapshot);
    if (restore === undefined) throw new FlindersError("the snapshot is of another world");
    this.#module.call({ restore });
  }
}
