import { readFileSync } from "node:fs";
import { DestructibleMesh, FractureOptions } from "@dgreenheck/three-pinata";
import { Flinders } from "flinders-three";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [PIECES, TURNS] = [50, 15];
const material = new THREE.MeshStandardMaterial();
const wasm = readFileSync(new URL(import.meta.resolve("flinders-three/flinders.wasm")));
const flinders = await Flinders.create({ wasm });

async function largestIn(path: string): Promise<THREE.BufferGeometry> {
  // Node.js cannot decode pictures.
  const loader = new GLTFLoader().register(() => ({
    name: "untextured",
    loadTexture: async () => new THREE.Texture(),
  }));
  const { scene } = await loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
  const size = (mesh: THREE.Mesh): number => mesh.geometry.attributes.position.count;
  const meshes = scene.getObjectsByProperty("isMesh", true) as THREE.Mesh[];
  return meshes.reduce((best, mesh) => (size(mesh) > size(best) ? mesh : best)).geometry;
}

/** Of triangles that each have nine numbers. */
function volumeOf(corners: ArrayLike<number>): number {
  let sum = 0;
  for (let at = 0; at < corners.length; at += 9) sum += new THREE.Matrix3().fromArray(corners, at).determinant() / 6;
  return sum;
}

/** Each cuts with a seed, and gives a way to ask for its pieces' triangles, which is not timed. */
const sides: Record<string, (geometry: THREE.BufferGeometry, seed: number) => () => ArrayLike<number>[]> = {
  Flinders(geometry, seed) {
    const breakable = flinders.addBreakable(new THREE.Mesh(geometry, material), { pieces: PIECES, seed, solid: false });
    breakable.shatter();
    flinders.draw(new THREE.PerspectiveCamera());
    return () => breakable.pieces().map((piece) => piece.triangles);
  },
  "three-pinata"(geometry, seed) {
    const options = new FractureOptions({ fragmentCount: PIECES, seed, voronoiOptions: { mode: "3D" } });
    const pieces = new DestructibleMesh(geometry, material, material).fracture(options);
    return () => pieces.map((piece) => piece.geometry.toNonIndexed().attributes.position.array);
  },
};

const path = process.argv[2];
const geometry = path ? await largestIn(path) : new THREE.SphereGeometry(0.5, 50, 51);
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];
console.log(`${(geometry.index?.count ?? 0) / 3} triangles into ${PIECES} pieces; the median of ${TURNS} seeds`);
for (const [name, cut] of Object.entries(sides)) {
  const turns = Array.from({ length: TURNS }, (_, turn) => {
    const start = performance.now();
    const pieces = cut(geometry, turn + 1);
    return [performance.now() - start, pieces().reduce((sum, piece) => sum + volumeOf(piece), 0)];
  });
  const [time, volume] = [0, 1].map((column) => median(turns.map((turn) => turn[column])));
  console.log(`${name}: ${time.toFixed(1)} ms, and a volume of ${volume.toPrecision(4)}`);
}
