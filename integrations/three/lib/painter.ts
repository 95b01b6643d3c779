// From a world's frames to three.js objects. Each break is a skinned mesh whose joints are its pieces.

import * as THREE from "three";
import { Paints } from "./paints.js";
import type { Frame, Instance, Surface } from "./types.js";

const STRIDE = 12;
/** Candela for each square unit of range. At a third of its range, a light is then about as bright as the sun. */
const CANDELA = 0.3;

/** What the pieces of one breakable are drawn in. */
export interface Wardrobe {
  materials: THREE.Material[];
  castShadow: boolean;
  receiveShadow: boolean;
}

/** Joints that are written straight into its matrices, with no object for each. */
class Joints extends THREE.Skeleton {
  constructor(count: number) {
    super(Array(count).fill(new THREE.Bone()), Array(count).fill(new THREE.Matrix4()));
    this.computeBoneTexture();
  }

  override update(): void {}
}

interface Shown {
  joints: Joints;
  meshes: THREE.SkinnedMesh[];
  box: THREE.Box3;
  sphere: THREE.Sphere;
}

function geometryOf(vertices: Float32Array, indices: Uint32Array): THREE.BufferGeometry {
  const buffer = new THREE.InterleavedBuffer(vertices, STRIDE);
  return new THREE.BufferGeometry()
    .setIndex(new THREE.BufferAttribute(indices, 1))
    .setAttribute("position", new THREE.InterleavedBufferAttribute(buffer, 3, 0))
    .setAttribute("normal", new THREE.InterleavedBufferAttribute(buffer, 3, 3))
    .setAttribute("uv", new THREE.InterleavedBufferAttribute(buffer, 2, 6))
    .setAttribute("color", new THREE.InterleavedBufferAttribute(buffer, 4, 8));
}

function skinnedGeometryOf({ vertices, indices, joints }: Surface): THREE.BufferGeometry {
  const [skinIndex, skinWeight] = [new Float32Array(4 * joints.length), new Uint8Array(4 * joints.length)];
  joints.forEach((joint, vertex) => {
    [skinIndex[4 * vertex], skinWeight[4 * vertex]] = [joint, 255];
  });
  return geometryOf(vertices, indices)
    .setAttribute("skinIndex", new THREE.BufferAttribute(skinIndex, 4))
    .setAttribute("skinWeight", new THREE.BufferAttribute(skinWeight, 4, true));
}

/** It is in the world's coordinates wherever its parent is, and the game's rays pass through it. */
function fix<Drawn extends THREE.Object3D>(object: Drawn, name: string): Drawn {
  return Object.assign(object, { name, matrixAutoUpdate: false, matrixWorldAutoUpdate: false, raycast() {} });
}

/** Writes over a geometry's buffers, unless they are too small. */
function refill(geometry: THREE.BufferGeometry, { vertices, indices }: Surface): boolean {
  const { index, attributes } = geometry;
  const buffer = (attributes.position as THREE.InterleavedBufferAttribute | undefined)?.data;
  if (!index || !buffer || index.array.length < indices.length || buffer.array.length < vertices.length) return false;
  for (const [target, values] of [
    [index, indices],
    [buffer, vertices],
  ] as const) {
    target.set(values, 0);
    target.clearUpdateRanges();
    target.addUpdateRange(0, values.length);
    target.needsUpdate = true;
  }
  geometry.setDrawRange(0, indices.length);
  return true;
}

export class Painter {
  readonly #parent: THREE.Object3D;
  readonly #paints = new Paints();
  readonly #geometry = new Map<string, THREE.BufferGeometry[]>();
  readonly #shown = new Map<number, Shown>();
  readonly #effects: THREE.Mesh[] = [];
  /** They are always there, as three.js compiles every material again when the number of lights changes. */
  readonly lights: THREE.PointLight[];

  constructor(parent: THREE.Object3D, lights: number) {
    this.#parent = parent;
    this.lights = Array.from({ length: lights }, () => fix(new THREE.PointLight(0xffffff, 0), "Flinders light"));
    for (const light of this.lights) parent.add(light);
  }

  show(frame: Frame<Wardrobe>): void {
    for (const id of frame.removed) this.#remove(id);
    for (const key of frame.unusedGeometry) this.#forget(key);
    for (const instance of frame.added) this.#add(instance);
    this.#move(frame.moved);
    this.#showEffects(frame.effects);
    for (const [index, light] of this.lights.entries()) {
      const wanted = frame.lights[index];
      light.intensity = wanted ? CANDELA * wanted.intensity * wanted.range ** 2 : 0;
      if (!wanted) continue;
      light.color.setRGB(...wanted.color, THREE.SRGBColorSpace);
      light.matrixWorld.setPosition(...wanted.position);
      light.distance = wanted.range;
    }
  }

  #remove(id: number): void {
    const shown = this.#shown.get(id);
    for (const mesh of shown?.meshes ?? []) mesh.removeFromParent();
    shown?.joints.dispose();
    this.#shown.delete(id);
  }

  #forget(key: string): void {
    for (const geometry of this.#geometry.get(key) ?? []) geometry.dispose();
    this.#geometry.delete(key);
  }

  #add({ id, owner, geometry, surfaces, looks, pieces }: Instance<Wardrobe>): void {
    if (surfaces) this.#geometry.set(geometry, surfaces.map(skinnedGeometryOf));
    const [joints, box, sphere] = [new Joints(pieces), new THREE.Box3(), new THREE.Sphere()];
    const meshes = looks.map((look, index) => {
      const material = typeof look === "number" ? owner.materials[look] : this.#paints.material(look);
      const mesh = fix(new THREE.SkinnedMesh(this.#geometry.get(geometry)?.[index], material), "Flinders pieces");
      mesh.bindMode = THREE.DetachedBindMode;
      mesh.bind(joints, new THREE.Matrix4());
      [mesh.boundingBox, mesh.boundingSphere] = [box, sphere];
      [mesh.castShadow, mesh.receiveShadow] = [owner.castShadow, owner.receiveShadow];
      mesh.layers.mask = this.#parent.layers.mask;
      this.#parent.add(mesh);
      return mesh;
    });
    this.#shown.set(id, { joints, meshes, box, sphere });
  }

  #move({ instances, bounds, pieces, matrices }: Frame<Wardrobe>["moved"]): void {
    for (let index = 0, at = 0; 2 * index < instances.length; index++) {
      const { joints, box, sphere } = this.#shown.get(instances[2 * index] as number) as Shown;
      const target = joints.boneMatrices as Float32Array;
      for (const end = at + (instances[2 * index + 1] as number); at < end; at++) {
        const start = 16 * (pieces[at] as number);
        for (let entry = 0; entry < 16; entry++) target[start + entry] = matrices[16 * at + entry] as number;
      }
      if (joints.boneTexture) joints.boneTexture.needsUpdate = true;
      box.min.fromArray(bounds, 6 * index);
      box.max.fromArray(bounds, 6 * index + 3);
      box.getBoundingSphere(sphere);
    }
  }

  #showEffects(effects: Frame<Wardrobe>["effects"]): void {
    for (const mesh of this.#effects) mesh.visible = false;
    for (const [index, { surface, paint }] of effects.entries()) {
      this.#effects[index] ??= fix(new THREE.Mesh(), "Flinders effects");
      const mesh = this.#effects[index];
      if (!refill(mesh.geometry, surface)) {
        mesh.geometry.dispose();
        mesh.geometry = geometryOf(
          new Float32Array(2 * surface.vertices.length),
          new Uint32Array(2 * surface.indices.length),
        );
        mesh.geometry.boundingSphere = new THREE.Sphere(new THREE.Vector3(), Infinity);
        refill(mesh.geometry, surface);
      }
      const material = this.#paints.material(paint);
      // Decals go under the game's own glass and smoke, and the rest over it.
      const renderOrder = paint.isDecals ? index - effects.length : index + 1;
      Object.assign(mesh, { material, renderOrder, visible: true, frustumCulled: false });
      [mesh.castShadow, mesh.receiveShadow] = [paint.castsShadows, !paint.unlit];
      mesh.layers.mask = this.#parent.layers.mask;
      if (!mesh.parent) this.#parent.add(mesh);
    }
  }

  dispose(): void {
    for (const id of this.#shown.keys()) this.#remove(id);
    for (const key of this.#geometry.keys()) this.#forget(key);
    for (const mesh of this.#effects) mesh.removeFromParent().geometry.dispose();
    this.#paints.dispose();
  }
}
