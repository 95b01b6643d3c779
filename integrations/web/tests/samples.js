// Small files for the page to be given.

import { file } from "./visit.js";

export const [RED, GREEN, BLUE] = /** @type {const} */ ([0, 1, 2]);

/** @param {number | string} count */
export const stars = (count) => `version = 1\n[[layer]]\nsprite = "star"\nspeed = [1, 4]\nlife = 2\ncount = ${count}\n`;

/** A TGA of one pixel. @param {0 | 1 | 2} channel */
export function picture(channel) {
  const header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0];
  return Uint8Array.from([...header, ...[BLUE, GREEN, RED].map((each) => (each === channel ? 255 : 0))]);
}

const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => `v ${bits & 1} ${(bits >> 1) & 1} ${bits >> 2}\n`).join("");
const FACES = ["1 3 4 2", "5 6 8 7", "1 2 6 5", "3 7 8 4", "1 5 7 3", "2 4 8 6"].map((face) => `f ${face}\n`).join("");
export const CUBE = CORNERS + FACES;
/** Two slabs with a gap between them, so that a click on its middle meets nothing. */
export const GATE = ["0", "9"]
  .map((x) => `v ${x} 0 0\nv ${x}.9 0 0\nv ${x}.9 3 0\nv ${x} 3 0\nf -4 -3 -2 -1\n`)
  .join("");

/**
 * A cube, its material and its colormap, in a folder of its name.
 * @param {string} name
 * @param {0 | 1 | 2} channel
 */
export function paintedCube(name, channel) {
  const obj = `mtllib paint.mtl\nusemtl paint\nvt 0.5 0.5\n${CORNERS}${FACES.replace(/\d/g, "$&/1")}`;
  return Promise.all([
    file(`${name}/${name}.obj`, obj),
    file(`${name}/paint.mtl`, "newmtl paint\nKd 1 1 1\nmap_Kd colormap.tga\n"),
    file(`${name}/colormap.tga`, picture(channel)),
  ]);
}

/** A triangle whose buffer is in another file. */
export function gltfAndBuffer() {
  const gltf = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri: "sail.bin", byteLength: 36 }],
  };
  const corners = new Uint8Array(Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0).buffer);
  return Promise.all([file("sail.gltf", JSON.stringify(gltf)), file("sail.bin", corners)]);
}
