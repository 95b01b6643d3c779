// What a world is given and gives back, in plain arrays.

import type { CutOptions, Preset, StructureOptions, SubstanceName, SubstanceOptions, ThrowOptions } from "./options.js";

export type Point = [x: number, y: number, z: number];
/** A point or a direction, such as a `THREE.Vector3`. */
export type Vector = Readonly<Point> | { x: number; y: number; z: number };
/** Sixteen numbers in columns, such as a `THREE.Matrix4`'s `elements`. */
export type Matrix = readonly number[];
export type Rgba = [red: number, green: number, blue: number, alpha: number];
export type Blend = "opaque" | "mask" | "alpha" | "add" | "subtract";
export type Wrap = "repeat" | "clamp" | "mirror";

/** An effect that has been loaded from a file. */
export interface Effect {
  readonly url: string;
  /** What was wrong with the file, but not wrong enough to stop for. */
  readonly warnings: readonly string[];
}

/** Triangles of one material, anticlockwise from the front. */
export interface Part {
  positions: Float32Array;
  /** Default: each three vertices are a triangle. */
  indices?: Uint32Array;
  /** Default: faces are flat. */
  normals?: Float32Array;
  uvs?: Float32Array;
  /** Linear, with alpha. */
  colors?: Float32Array;
  /** An index into the model's materials. Default: 0. */
  material?: number;
  /** From its coordinates to the model's. */
  matrix?: Matrix;
  /** In place of the matrix: one for each joint, and the same number of joints and weights for each vertex. */
  skin?: { poses: Matrix[]; joints: Uint32Array; weights: Float32Array };
}

/** As much of a material as a cut needs. */
export interface Sketch {
  /** sRGB, from 0 to 255. */
  color?: Rgba;
  blend?: Blend;
  doubleSided?: boolean;
  unlit?: boolean;
  pixelated?: boolean;
  /** A substance's name, for the faces of this material. */
  madeOf?: string;
  /** A small copy of its texture, from v = 0. It shades the insides, and does not reach the hash. */
  thumbnail?: [width: number, height: number, rgba: Uint8Array];
}

export interface Model {
  parts: Part[];
  /** Default: one that is white. */
  materials?: Sketch[];
}

/** About its thing's origin. A floor is endless, and a capsule is along y. */
export type Shape =
  | { type: "floor" }
  | { type: "sphere"; radius: number }
  | { type: "capsule"; radius: number; height: number }
  | { type: "box"; size: Point }
  | { type: "mesh"; model: Model };

export interface BreakOptions extends CutOptions, ThrowOptions, StructureOptions {
  /** What it is made of: a built-in substance, or one's own that is `like` one. */
  madeOf?: SubstanceName | `${"hollow" | "solid"} ${SubstanceName}` | (SubstanceOptions & { like?: SubstanceName });
  /** Whether it loses only the pieces that are hit, and what they held up. Default: it breaks all at once. */
  structure?: boolean;
  /** Boxes, each by two corners, that hold a structure's pieces. Default: the ground does. */
  anchors?: [Point, Point][];
  /** Chooses among the ways that cracks can fall. */
  seed?: number;
  /** Fired from its middle as it goes. */
  effect?: Preset | Effect;
  /** Fired where a piece hits something. */
  onHit?: Preset | Effect;
}

/** Each multiplies what the effect says, and is 1 by default. */
export interface Tuning {
  rate?: number;
  speed?: number;
  size?: number;
  color?: Rgba;
}

export interface EmitOptions extends Tuning {
  /** Makes the whole effect larger or smaller. */
  scale?: number;
  /** The direction to throw in, such as a wall's normal. Default: up. */
  toward?: Vector;
  /** The velocity that its flights may inherit. */
  velocity?: Vector;
  /** The point at which its beams end. */
  target?: Vector;
}

export interface Impact {
  /** Where the pieces fly away from. Default: the middle. */
  point?: Vector;
  /** The direction of the blow. */
  direction?: Vector;
  /** The thing's own, which every piece takes on. */
  velocity?: Vector;
}

export interface RayOptions {
  /** Default: no limit. */
  distance?: number;
  /** Whether it finds pieces too. Default: yes. */
  pieces?: boolean;
  /** A bit for each layer that it finds. Default: all. */
  collisionMask?: number;
}

export interface RayHit<Owner> {
  position: Point;
  normal: Point;
  distance: number;
  /** The collider or structure; or what the piece came from. */
  owner?: Owner;
  /** If it is a piece, its number for `applyImpulse`. */
  piece?: number;
}

/** `source` is the breakable or emitter that it came from. */
export type WorldEvent<Owner> = { position: Point; source?: Owner } & (
  | { type: "hit"; target?: Owner; normal: Point; speed: number; damage: number }
  | { type: "sound"; name: string }
  | { type: "loosened"; count: number; standing: number }
);

/** How much of a breakable is there. Only a structure can be holed. */
export type Condition = "whole" | "holed" | "gone";

/** In its model's coordinates, times the scale that the model was added at. */
export interface Piece {
  center: Point;
  volume: number;
  /** In kilograms. */
  mass: number;
  /** Nine numbers for each. */
  triangles: Float32Array;
  /** The corners of its convex hull. */
  hull: Float32Array;
}

/** What stands of a structure, in the world's coordinates. */
export interface Remains {
  positions: Float32Array;
  indices: Uint32Array;
  /** Its share of the volume, from 0 to 1. */
  standing: number;
}

export interface Status {
  steps: number;
  /** How many pieces and particles there are. */
  flights: number;
  /** How many of them are at rest. */
  resting: number;
}

/** Triangles of one material. */
export interface Surface {
  /** Twelve numbers for each: a position, a normal, texture coordinates and a linear colour with alpha. */
  vertices: Float32Array;
  indices: Uint32Array;
  /** For each vertex of an instance, the piece whose matrix places it. */
  joints: Uint32Array;
}

/** A material for the renderer to make. It multiplies the vertex colours. */
export interface Paint {
  /** The same for equal ones. */
  key: string;
  /** sRGB, from 0 to 255, as are the glow and the cutoff. */
  color: Rgba;
  glow?: Point;
  cutoff: number;
  blend: Blend;
  /** Its pixels, from v = 0, come only the first time. */
  texture?: { key: string; width: number; height: number; rgba?: Uint8Array };
  wrap: [Wrap, Wrap];
  doubleSided: boolean;
  unlit: boolean;
  pixelated: boolean;
  isDecals: boolean;
  castsShadows: boolean;
}

/** One break, or what stands of a structure. */
export interface Instance<Owner> {
  id: number;
  owner: Owner;
  /** The key of its surfaces, which come only the first time. */
  geometry: string;
  surfaces?: Surface[];
  /** For each surface, an index into its model's materials, or a paint. */
  looks: (number | Paint)[];
  pieces: number;
}

/** What has changed in the picture since the last frame. Deal with its parts in this order. */
export interface Frame<Owner> {
  removed: number[];
  unusedGeometry: string[];
  added: Instance<Owner>[];
  /** For each instance an id, a count of pieces, and six numbers of a box; then each piece's index and matrix. */
  moved: { instances: Uint32Array; bounds: Float32Array; pieces: Uint32Array; matrices: Float32Array };
  /** Sprites, decals and ribbons, whole and in drawing order. */
  effects: { surface: Surface; paint: Paint }[];
  /** Their colours are sRGB, from 0 to 1. */
  lights: { position: Point; color: Point; intensity: number; range: number }[];
}
