// An object and its descendants as one model, in the pose that they have.

import * as THREE from "three";
import type { Blend, Model, Part, Sketch } from "./types.js";

const THUMBNAIL = 64;
const thumbnails = new WeakMap<THREE.Texture, Sketch["thumbnail"]>();

type Attribute = THREE.BufferAttribute | THREE.InterleavedBufferAttribute;

export interface Gathered {
  model: Model;
  /** By the model's indices. */
  materials: THREE.Material[];
  castShadow: boolean;
  receiveShadow: boolean;
  /** Whether it has joints or morph targets, and so will not be the same twice. */
  isPosed: boolean;
}

/** Through `getComponent`, as it may be interleaved or quantised. */
function floats(attribute: Attribute, size: number): Float32Array {
  const values = new Float32Array(attribute.count * size).fill(1);
  for (let index = 0; index < attribute.count; index++) {
    for (let axis = 0; axis < Math.min(size, attribute.itemSize); axis++) {
      values[index * size + axis] = attribute.getComponent(index, axis);
    }
  }
  return values;
}

function morphed(mesh: THREE.Mesh, name: "position" | "normal", attribute: Attribute): Float32Array {
  const base = floats(attribute, 3);
  const values = base.slice();
  for (const [index, target] of (mesh.geometry.morphAttributes[name] ?? []).entries()) {
    const weight = mesh.morphTargetInfluences?.[index] ?? 0;
    const from = mesh.geometry.morphTargetsRelative ? undefined : base;
    for (const [at, to] of weight ? floats(target, 3).entries() : []) {
      values[at] = (values[at] ?? 0) + (to - (from?.[at] ?? 0)) * weight;
    }
  }
  return values;
}

function skinOf(mesh: THREE.SkinnedMesh, root: THREE.Object3D): Part["skin"] {
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  if (!skinIndex || !skinWeight) return undefined;
  const toRoot = root.matrixWorld.clone().invert().multiply(mesh.matrixWorld).multiply(mesh.bindMatrixInverse);
  const poses = mesh.skeleton.bones.map((bone, index) => {
    const inverse = mesh.skeleton.boneInverses[index] ?? new THREE.Matrix4();
    return toRoot.clone().multiply(bone.matrixWorld).multiply(inverse).multiply(mesh.bindMatrix).elements;
  });
  return { poses, joints: Uint32Array.from(floats(skinIndex, 4)), weights: floats(skinWeight, 4) };
}

/** A compressed texture has none, nor has one that is still loading. */
function thumbnailOf(texture: THREE.Texture): Sketch["thumbnail"] {
  const image = texture.image as (CanvasImageSource & { width: number; height: number; data?: unknown }) | null;
  if (!image?.width || texture instanceof THREE.CompressedTexture) return undefined;
  if (texture instanceof THREE.DataTexture) {
    const isRgba = image.data instanceof Uint8Array && image.data.length === 4 * image.width * image.height;
    return isRgba ? [image.width, image.height, image.data as Uint8Array] : undefined;
  }
  const context = new OffscreenCanvas(THUMBNAIL, THUMBNAIL).getContext("2d");
  if (!context) return undefined;
  // Smoothing would mix the neighbours of an atlas.
  context.imageSmoothingEnabled = false;
  if (texture.flipY) context.setTransform(1, 0, 0, -1, 0, THUMBNAIL);
  context.drawImage(image, 0, 0, THUMBNAIL, THUMBNAIL);
  return [THUMBNAIL, THUMBNAIL, new Uint8Array(context.getImageData(0, 0, THUMBNAIL, THUMBNAIL).data.buffer)];
}

function blendOf(material: THREE.Material): Blend {
  if (material.alphaTest > 0) return "mask";
  if (!material.transparent) return "opaque";
  return material.blending === THREE.AdditiveBlending ? "add" : "alpha";
}

function sketchOf(material: THREE.Material, madeOf?: string): Sketch {
  const { color, map } = material as Partial<THREE.MeshBasicMaterial>;
  const hex = color?.getHex() ?? 0xffffff;
  if (map && !thumbnails.get(map)) thumbnails.set(map, thumbnailOf(map));
  return {
    color: [hex >> 16, (hex >> 8) & 255, hex & 255, material.transparent ? Math.round(material.opacity * 255) : 255],
    blend: blendOf(material),
    doubleSided: material.side === THREE.DoubleSide,
    unlit: material instanceof THREE.MeshBasicMaterial,
    pixelated: map?.magFilter === THREE.NearestFilter,
    madeOf,
    thumbnail: map ? thumbnails.get(map) : undefined,
  };
}

/** A glTF file's `extras` end up in `userData`. */
function wordOf({ userData }: THREE.Object3D | THREE.Material): string | undefined {
  const word = userData.madeOf ?? userData.made_of;
  return typeof word === "string" ? word : undefined;
}

function indicesOf(
  { index, drawRange }: THREE.BufferGeometry,
  vertices: number,
  start: number,
  count: number,
): Uint32Array {
  const first = Math.max(start, drawRange.start);
  const end = Math.min(start + count, drawRange.start + drawRange.count, index?.count ?? vertices);
  return Uint32Array.from({ length: Math.max(end - first, 0) }, (_, at) => index?.getX(first + at) ?? first + at);
}

/** The root counts even if it is hidden. Its hidden descendants count only in a collider, which needs no materials. */
export function gather(root: THREE.Object3D, purpose: "breakable" | "collider"): Gathered {
  const [parts, sketches]: [Part[], Sketch[]] = [[], []];
  const model = { parts, materials: sketches };
  const gathered: Gathered = { model, materials: [], castShadow: false, receiveShadow: false, isPosed: false };

  const slotOf = (material: THREE.Material, inherited?: string): number => {
    if (purpose === "collider") return 0;
    const madeOf = wordOf(material) ?? inherited;
    const known = gathered.materials.findIndex((it, index) => it === material && sketches[index]?.madeOf === madeOf);
    if (known >= 0) return known;
    sketches.push(sketchOf(material, madeOf));
    return gathered.materials.push(material) - 1;
  };

  const add = (mesh: THREE.Mesh, toRoot: THREE.Matrix4, madeOf?: string): void => {
    const { position, normal, uv, color } = mesh.geometry.attributes;
    if (!position) return;
    const skin = mesh instanceof THREE.SkinnedMesh ? skinOf(mesh, root) : undefined;
    const shared: Part = { positions: morphed(mesh, "position", position), skin };
    if (purpose === "breakable")
      [shared.normals, shared.uvs] = [normal && morphed(mesh, "normal", normal), uv && floats(uv, 2)];
    const copy = (_: unknown, index: number) => {
      const own = new THREE.Matrix4();
      if (mesh instanceof THREE.InstancedMesh) mesh.getMatrixAt(index, own);
      return own.premultiply(toRoot).elements;
    };
    const matrices = Array.from({ length: mesh instanceof THREE.InstancedMesh ? mesh.count : 1 }, copy);
    const groups = Array.isArray(mesh.material)
      ? mesh.geometry.groups
      : [{ start: 0, count: Infinity, materialIndex: 0 }];
    for (const { start, count, materialIndex = 0 } of groups) {
      const material = [mesh.material].flat()[materialIndex];
      if (!material || (purpose === "breakable" && !material.visible)) continue;
      const colors = color && material.vertexColors ? floats(color, 4) : undefined;
      const part = { ...shared, colors, indices: indicesOf(mesh.geometry, position.count, start, count) };
      for (const matrix of matrices) parts.push({ ...part, matrix, material: slotOf(material, madeOf) });
    }
    gathered.castShadow ||= mesh.castShadow;
    gathered.receiveShadow ||= mesh.receiveShadow;
    gathered.isPosed ||= skin !== undefined || mesh.morphTargetInfluences !== undefined;
  };

  const visit = (object: THREE.Object3D, toRoot: THREE.Matrix4, inherited?: string): void => {
    const madeOf = wordOf(object) ?? inherited;
    if (object instanceof THREE.Mesh) add(object, toRoot, madeOf);
    for (const child of object.children.filter((it) => it.visible || purpose === "collider")) {
      visit(child, toRoot.clone().multiply(child.matrix), madeOf);
    }
  };

  root.updateWorldMatrix(true, false);
  root.updateMatrixWorld(true);
  visit(root, new THREE.Matrix4());
  return gathered;
}
