// The objects of a scene that a world follows.

import type * as THREE from "three";
import type { World } from "./core.js";
import { type Gathered, gather } from "./gather.js";
import type { BlowOptions } from "./options.js";
import type { Wardrobe } from "./painter.js";
import type { Condition, Impact, Piece, Remains, Tuning, Vector } from "./types.js";

/** What a world gives back for a thing. It lasts as long as the thing's pieces do. */
export interface Owner extends Wardrobe {
  thing: Thing;
}

/** What a thing needs of the `Flinders` that made it. */
export interface Keeper {
  world: World<Owner>;
  things: Map<number, Thing>;
  /** Hides and shows the breakables that have changed. */
  settle(): void;
}

export function worldMatrix(object: THREE.Object3D): number[] {
  object.updateWorldMatrix(true, false);
  return [...object.matrixWorld.elements];
}

/** An object that a world follows as it moves. A collider is no more than this. */
export class Thing {
  readonly object: THREE.Object3D;
  protected readonly keeper: Keeper;
  /** Its own key, and then that of any collider that goes with it. */
  protected readonly keys: number[] = [];
  #matrix: number[];

  /** @internal */
  constructor(keeper: Keeper, object: THREE.Object3D) {
    [this.keeper, this.object, this.#matrix] = [keeper, object, worldMatrix(object)];
  }

  protected get key(): number {
    return this.keys[0] ?? 0;
  }

  /** @internal */
  join(add: (matrix: number[], owner: Owner) => number, wardrobe?: Wardrobe): number {
    const { materials = [], castShadow = false, receiveShadow = false } = wardrobe ?? {};
    const key = add(this.#matrix, { thing: this, materials, castShadow, receiveShadow });
    if (this.keys.push(key) === 1) this.keeper.things.set(key, this);
    return key;
  }

  /** @internal */
  follow(): void {
    this.object.updateWorldMatrix(true, false);
    if (this.object.matrixWorld.elements.every((entry, index) => entry === this.#matrix[index])) return;
    this.#matrix = [...this.object.matrixWorld.elements];
    for (const key of this.keys) this.keeper.world.place(key, this.#matrix);
  }

  /** Takes it out of the world. Its object is left in the scene, and what it has thrown stays. */
  remove(): void {
    this.keeper.things.delete(this.key);
    for (const key of this.keys.splice(0).reverse()) this.keeper.world.remove(key);
  }
}

/** An effect that follows an object. */
export class Emitter extends Thing {
  /** Steers it as it runs. */
  tune(tuning: Tuning): void {
    this.keeper.world.tune(this.key, tuning);
  }

  /** Fires it again. */
  restart(): void {
    this.follow();
    this.keeper.world.reset(this.key);
  }
}

/** An object that can break. It is hidden for as long as it is not whole. */
export class Breakable extends Thing {
  /** @internal */
  inside?: THREE.Material;
  /** @internal */
  isStructure = false;
  #condition: Condition = "whole";
  #wasVisible = true;

  get condition(): Condition {
    return this.#condition;
  }

  /** @internal */
  become(condition: Condition): void {
    if (this.#condition === "whole") this.#wasVisible = this.object.visible;
    this.object.visible = condition === "whole" && this.#wasVisible;
    this.#condition = condition;
  }

  /** @internal */
  gather(): Gathered {
    const gathered = gather(this.object, "breakable");
    if (this.inside) gathered.materials.push(this.inside);
    return gathered;
  }

  /** Its pose, materials and children may have changed. If its shape has not, it is not cut again. */
  #act(action: (world: World<Owner>) => boolean): boolean {
    if (this.#condition === "gone") return false;
    const { world } = this.keeper;
    this.follow();
    if (!this.isStructure) {
      const { model, materials, castShadow, receiveShadow } = this.gather();
      world.remodel(this.key, model, worldMatrix(this.object), { thing: this, materials, castShadow, receiveShadow });
    }
    const result = action(world);
    this.keeper.settle();
    return result;
  }

  /** Breaks all of it, as it is now. Gives false if it has gone already. */
  shatter(impact?: Impact): boolean {
    return this.#act((world) => world.shatter(this.key, impact));
  }

  /** A shot: it makes a hole in a structure, and shatters anything else. Gives whether anything came loose. */
  hit(point: Vector, direction: Vector, blow?: BlowOptions): boolean {
    return this.#act((world) => world.strike(this.key, point, direction, blow));
  }

  /** Makes it whole again. Its old pieces stay. */
  mend(): void {
    this.follow();
    this.keeper.world.reset(this.key);
    this.keeper.settle();
  }

  /** What stands of a structure, for your own collision. */
  remains(): Remains | undefined {
    return this.keeper.world.remains(this.key);
  }

  /** What it has been cut into, for physics of your own. */
  pieces(): Piece[] {
    return this.keeper.world.pieces(this.key);
  }
}
