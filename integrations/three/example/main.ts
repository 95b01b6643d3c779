import { Flinders } from "flinders-three";
import * as THREE from "three";

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);

const camera = new THREE.PerspectiveCamera(42, innerWidth / innerHeight);
camera.position.set(0.8, 2.2, 6.4);
camera.lookAt(0, 0.9, 0);
const sun = new THREE.DirectionalLight(0xffe6c4, 2.6);
sun.position.set(-4, 7, 6);
sun.castShadow = true;
sun.shadow.mapSize.setScalar(1024);
sun.shadow.normalBias = 0.02;
const scene = new THREE.Scene().add(sun, new THREE.HemisphereLight(0xb4c8ff, 0x605040, 1.3));
scene.background = new THREE.Color(0x5c7cb0);
scene.fog = new THREE.Fog(0x5c7cb0, 9, 26);

/** A material of 32 by 32 pixels, with a brightness for each. */
function painted(color: number, repeat: [number, number], level: (x: number, y: number) => number): THREE.Material {
  const texel = (at: number) => level((at >> 2) & 31, at >> 7) - ((at >> 2) ** 2 % 23);
  const pixels = Uint8Array.from({ length: 4096 }, (_, at) => (at % 4 === 3 ? 255 : texel(at)));
  const map = new THREE.DataTexture(pixels, 32, 32);
  map.wrapS = map.wrapT = THREE.RepeatWrapping;
  map.colorSpace = THREE.SRGBColorSpace;
  map.repeat.set(...repeat);
  map.needsUpdate = true;
  return new THREE.MeshStandardMaterial({ color, map });
}

function place(geometry: THREE.BufferGeometry, material: THREE.Material, ...at: THREE.Vector3Tuple): THREE.Mesh {
  const mesh = new THREE.Mesh(geometry, material);
  mesh.position.set(...at);
  mesh.castShadow = mesh.receiveShadow = true;
  scene.add(mesh);
  return mesh;
}

const bricks = painted(0xc85f42, [8, 4.5], (x, y) => (y % 8 === 0 || (x + (y & 8)) % 16 === 0 ? 130 : 245));
const planks = painted(0xdc9a50, [1, 1], (x, y) => {
  const fromFrame = Math.min(x, y, 31 - x, 31 - y, Math.abs(x - y)) - 3;
  return fromFrame < 0 ? 255 : fromFrame === 0 || x % 6 === 4 ? 130 : 210;
});
const tiles = painted(0x8a8f84, [30, 30], (x, y) => ((x ^ y) & 16 ? 220 : 245));
const glaze = new THREE.MeshStandardMaterial({ color: 0x14a89c, roughness: 0.3 });
const outline = [
  [0, 0],
  [0.22, 0],
  [0.42, 0.4],
  [0.36, 0.7],
  [0.16, 0.9],
  [0.22, 1.05],
];
const vase = new THREE.LatheGeometry(outline.map(([x, y]) => new THREE.Vector2(x, y)));

const flinders = await Flinders.create();
scene.add(flinders);
flinders.addCollider(place(new THREE.BoxGeometry(60, 1, 60), tiles, 0, -0.5, 0));
flinders.addBreakable(place(new THREE.BoxGeometry(4, 2.25, 0.2), bricks, 0, 1.125, -1), {
  madeOf: "brick",
  structure: true,
});
flinders.addBreakable(place(new THREE.BoxGeometry(), planks, -2.2, 0.5, 1).rotateY(0.5), { madeOf: "hollow wood" });
flinders.addBreakable(place(vase, glaze, 2.3, 0, 1.2), { madeOf: "pottery" });

addEventListener("contextmenu", (event) => event.preventDefault());
addEventListener("pointerdown", ({ x, y, button }) => {
  const caster = new THREE.Raycaster();
  caster.setFromCamera(new THREE.Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight), camera);
  const hit = flinders.castRay(caster.ray);
  if (!hit) return;
  if (button === 2) flinders.emit("explosion", hit.point.addScaledVector(hit.normal, 0.2));
  else if (hit.breakable) hit.breakable.hit(hit.point, caster.ray.direction);
  else flinders.emit("bullet-hole", hit.point, { toward: hit.normal });
});

const timer = new THREE.Timer();
renderer.setAnimationLoop((time) => {
  flinders.update(timer.update(time).getDelta(), camera);
  renderer.render(scene, camera);
  document.body.dataset.status = JSON.stringify(flinders.status());
});
