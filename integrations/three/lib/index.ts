// Flinders for three.js.

import * as THREE from "three";
import { type Snapshot, type WasmSource, World } from "./core.js";
import { gather } from "./gather.js";
import type { BlastOptions, BlowOptions, ColliderOptions, Preset, WorldOptions } from "./options.js";
import { Painter } from "./painter.js";
import { Breakable, Emitter, type Keeper, type Owner, Thing } from "./things.js";
import type * as T from "./types.js";

export * from "./core.js";
export { Breakable, Emitter, Thing };

/** After a longer pause, as in a hidden tab, the rest of the time is dropped. */
const MOST_STEPS = 6;

export interface FlindersOptions extends WorldOptions {
  /** How many point lights effects may give at once. Each costs every lit material a little, always. Default: 2. */
  lights?: number;
  /** Default: the package's own `flinders.wasm`. */
  wasm?: WasmSource;
}

export interface BreakableOptions extends T.BreakOptions {
  /** Default: one that suits the surface and the substance. */
  insideMaterial?: THREE.Material;
  /** Whether debris and rays meet it while it is whole. A structure always is. Default: unless it is skinned or morphs. */
  solid?: boolean;
}

export interface Hit {
  point: THREE.Vector3;
  normal: THREE.Vector3;
  distance: number;
  /** The collider or breakable; or what the piece came from. */
  thing?: Thing;
  /** The breakable, if that is what stands there. */
  breakable?: Breakable;
  /** If it is a piece, its number for `applyImpulse`. */
  piece?: number;
}

export interface FlindersEvents extends THREE.Object3DEventMap {
  /** A piece or a particle has hit something. `source` is where it came from. */
  hit: { point: THREE.Vector3; normal: THREE.Vector3; speed: number; damage: number; source?: Thing; other?: Thing };
  /** A cue is to be played. */
  sound: { name: string; point: THREE.Vector3; source?: Thing };
  /** A structure has lost pieces. `standing` is the share that is left. */
  loosened: { source?: Thing; point: THREE.Vector3; count: number; standing: number };
  /** A breakable's shape has changed: by a blow, by mending or by a restore. */
  change: { breakable: Breakable; condition: T.Condition };
}

/** A world of debris and effects, and all that draws it. Add it to your scene, and `update` it each frame. */
export class Flinders extends THREE.Object3D<FlindersEvents> {
  readonly #world: World<Owner>;
  readonly #keeper: Keeper;
  readonly #painter: Painter;
  /** The share of a step that the clock has left over. */
  #spare = 0;

  private constructor(world: World<Owner>, lights: number) {
    super();
    this.name = "Flinders";
    this.#world = world;
    this.#keeper = { world, things: new Map(), settle: () => this.#settle() };
    this.#painter = new Painter(this, lights);
  }

  static async create({ lights = 2, wasm, ...options }: FlindersOptions = {}): Promise<Flinders> {
    return new Flinders(await World.create<Owner>(options, wasm), lights);
  }

  /** Endless flat ground. */
  addFloor(y = 0, options: ColliderOptions = {}): Thing {
    return this.addCollider(new THREE.Object3D().translateY(y), { ...options, shape: { type: "floor" } });
  }

  /** Has debris bounce off an object's meshes, or off a simpler shape in its place. They move as one, with the object. */
  addCollider(object: THREE.Object3D, { shape, ...options }: ColliderOptions & { shape?: T.Shape } = {}): Thing {
    const thing = new Thing(this.#keeper, object);
    const own = shape ?? { type: "mesh", model: gather(object, "collider").model };
    thing.join((matrix, owner) => this.#world.addCollider(own, matrix, options, owner));
    return thing;
  }

  /** Lets an object and its visible descendants break. They are cut now, so that breaking them is quick. */
  addBreakable(object: THREE.Object3D, { insideMaterial, solid, ...options }: BreakableOptions = {}): Breakable {
    const [thing, world] = [new Breakable(this.#keeper, object), this.#world];
    [thing.inside, thing.isStructure] = [insideMaterial, options.structure ?? false];
    const gathered = thing.gather();
    const how = { ...options, ownInside: insideMaterial !== undefined };
    const of = thing.join((matrix, owner) => world.addBreakable(gathered.model, matrix, how, owner), gathered);
    if (!thing.isStructure && (solid ?? !gathered.isPosed)) {
      const own = { of, object: true, damageable: true, collisionLayers: options.collisionLayers };
      thing.join((matrix, owner) => world.addCollider({ type: "mesh", model: gathered.model }, matrix, own, owner));
    }
    return thing;
  }

  /** Fires an effect that follows an object, until it ends or is removed. */
  addEmitter(object: THREE.Object3D, effect: Preset | T.Effect, options?: T.EmitOptions): Emitter {
    const thing = new Emitter(this.#keeper, object);
    thing.join((matrix, owner) => this.#world.addEmitter(effect, matrix, options, owner));
    return thing;
  }

  /** Fetches an effect's TOML file, and the pictures, models and effects that it names. */
  loadEffect(url: string | URL): Promise<T.Effect> {
    return this.#world.loadEffect(url);
  }

  /** Fires an effect once, at a point. */
  emit(effect: Preset | T.Effect, point: T.Vector, options?: T.EmitOptions): void {
    this.#world.emit(effect, point, options);
    this.#settle();
  }

  /** Hits every structure near a point. Gives how many pieces came loose. */
  hit(point: T.Vector, direction: T.Vector, blow?: BlowOptions): number {
    const count = this.#world.hit(point, direction, blow);
    this.#settle();
    return count;
  }

  /** Throws the debris near a point, and hits the structures. */
  blast(point: T.Vector, options?: BlastOptions): void {
    this.#world.blast(point, options);
    this.#settle();
  }

  /** Pushes a piece that a ray found, in newton seconds, at a point or else at its centre. */
  applyImpulse(piece: number, impulse: T.Vector, point?: T.Vector): void {
    this.#world.applyImpulse(piece, impulse, point);
  }

  /** Has every piece shrink away. */
  clearDebris(seconds?: number): void {
    this.#world.clearDebris(seconds);
  }

  /** The first collider, breakable or piece along a ray, such as a `Raycaster`'s. It goes through holes. */
  castRay(ray: { origin: T.Vector; direction: T.Vector }, options?: T.RayOptions): Hit | undefined {
    const hit = this.#world.castRay(ray.origin, ray.direction, options);
    if (!hit) return undefined;
    const [{ distance, piece }, thing] = [hit, hit.owner?.thing];
    const breakable = piece === undefined && thing instanceof Breakable ? thing : undefined;
    const [point, normal] = [new THREE.Vector3(...hit.position), new THREE.Vector3(...hit.normal)];
    return { point, normal, distance, thing, breakable, piece };
  }

  /** Takes the steps that are due after some seconds, and draws between the last two. Call it before you render. */
  update(seconds: number, camera: THREE.Camera): void {
    this.#spare = Math.min(this.#spare + Math.max(seconds || 0, 0) * this.#world.stepRate, MOST_STEPS);
    for (; this.#spare >= 1; this.#spare--) this.step();
    this.draw(camera, this.#spare);
  }

  /** Follows the objects and takes one step. It is for a game that keeps its own clock. */
  step(): void {
    for (const thing of this.#keeper.things.values()) thing.follow();
    const events = this.#world.step();
    this.#settle();
    for (const event of events) {
      const common = { point: new THREE.Vector3(...event.position), source: event.source?.thing };
      if (event.type === "hit") {
        const { type, speed, damage, normal, target } = event;
        this.dispatchEvent({
          ...common,
          type,
          speed,
          damage,
          normal: new THREE.Vector3(...normal),
          other: target?.thing,
        });
      } else if (event.type === "sound") {
        this.dispatchEvent({ ...common, type: event.type, name: event.name });
      } else {
        this.dispatchEvent({ ...common, type: event.type, count: event.count, standing: event.standing });
      }
    }
  }

  /** Shows a moment in the last step: 0 is its start, and 1 the present. Sprites face the camera. */
  draw(camera: THREE.Camera, fraction = 1): void {
    camera.updateWorldMatrix(true, false);
    const column = (index: number) => new THREE.Vector3().setFromMatrixColumn(camera.matrixWorld, index);
    const axis = (index: number, sign = 1) => column(index).setLength(sign).toArray();
    const view: Parameters<World["frame"]>[1] = [column(3).toArray(), axis(0), axis(1), axis(2, -1)];
    this.#painter.show(this.#world.frame(fraction, view, this.#painter.lights.length));
  }

  #settle(): void {
    const changes = this.#world.takeChanges().map(([key, condition]) => {
      const breakable = this.#keeper.things.get(key) as Breakable;
      breakable.become(condition);
      return { type: "change", breakable, condition } as const;
    });
    for (const change of changes) this.dispatchEvent(change);
  }

  status(): T.Status {
    return this.#world.status();
  }

  /** Sixteen hexadecimal digits, the same on every machine. */
  hash(): string {
    return this.#world.hash();
  }

  /** The state, for a rollback. */
  snapshot(): Snapshot {
    return this.#world.snapshot();
  }

  /** Goes back, and shows again what was then whole. Your objects' places are yours to roll back. */
  restore(snapshot: Snapshot): void {
    this.#world.restore(snapshot);
    this.#settle();
  }

  /** Leaves the scene, and frees what it has on the GPU. */
  override dispose(): void {
    super.dispose();
    this.removeFromParent();
    this.#painter.dispose();
  }
}
