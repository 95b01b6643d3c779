// What the tests do in the browser. Each export is one, and gives back what it measured.

import { Flinders } from "flinders-three";
import * as THREE from "three";

const STILL = { speed: 0, lift: 0, scatter: 0, spin: 0, gravity: 0 };
const renderer = new THREE.WebGLRenderer();
renderer.setSize(240, 240, false);
const camera = new THREE.OrthographicCamera(-4, 4, 4, -4, 1, 40).translateZ(20);

async function stage() {
  const flinders = await Flinders.create();
  return { flinders, scene: new THREE.Scene().add(flinders) };
}

function box(color, size = [1, 1, 1], at = [0, 0, 0]) {
  const mesh = new THREE.Mesh(new THREE.BoxGeometry(...size), new THREE.MeshBasicMaterial({ color }));
  mesh.position.set(...at);
  return mesh;
}

function steps(flinders, count) {
  for (let step = 0; step < count; step++) flinders.step();
}

/** The left, bottom, right and top of what is drawn in one channel alone, to a tenth of a metre. */
function seen({ flinders, scene }, channel) {
  flinders.draw(camera);
  renderer.render(scene, camera);
  const [gl, pixels, xs, ys] = [renderer.getContext(), new Uint8Array(4 * 240 * 240), [], []];
  gl.readPixels(0, 0, 240, 240, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  for (let at = 0; at < 240 * 240; at++) {
    if ([0, 1, 2].every((own) => pixels[4 * at + own] > 128 === (own === channel))) {
      xs.push(at % 240);
      ys.push(Math.floor(at / 240));
    }
  }
  const edges = [Math.min(...xs), Math.min(...ys), Math.max(...xs) + 1, Math.max(...ys) + 1];
  return xs.length ? edges.map((edge) => Math.round(edge / 3 - 40) / 10 + 0) : [];
}

export async function materials() {
  const it = await stage();
  const crate = box(0xff0000, [1, 1, 1], [1, 0, 0]).add(box(0x00ff00, [0.5, 1, 0.5], [0, 1, 0]));
  crate.scale.x = -2;
  it.scene.add(crate);
  it.flinders.addBreakable(crate, STILL).shatter();
  return [crate.visible, seen(it, 0), seen(it, 1)];
}

export async function motion() {
  const it = await stage();
  const insideMaterial = new THREE.MeshBasicMaterial({ color: 0x0000ff });
  it.flinders.addBreakable(box(0xff0000), { ...STILL, drag: 0 }).shatter({ velocity: [3, 0, 0] });
  steps(it.flinders, 40);
  const moved = seen(it, 0);
  it.flinders.addBreakable(box(0x00ff00), { insideMaterial }).shatter();
  steps(it.flinders, 25);
  const [left, , right] = seen(it, 2);
  return [moved, right - left > 1.5];
}

export async function skin() {
  const it = await stage();
  const geometry = new THREE.BoxGeometry().translate(0, 0.5, 0);
  const heights = Array.from({ length: 24 }, (_, index) => geometry.attributes.position.getY(index));
  geometry.setAttribute(
    "skinIndex",
    new THREE.Uint16BufferAttribute(
      heights.flatMap((y) => [y, 0, 0, 0]),
      4,
    ),
  );
  geometry.setAttribute(
    "skinWeight",
    new THREE.Float32BufferAttribute(
      heights.flatMap(() => [1, 0, 0, 0]),
      4,
    ),
  );
  const limb = new THREE.SkinnedMesh(geometry, new THREE.MeshBasicMaterial({ color: 0xff0000 }));
  const [hip, neck] = [new THREE.Bone(), new THREE.Bone().translateY(1)];
  limb.add(hip.add(neck)).bind(new THREE.Skeleton([hip, neck]));
  const breakable = it.flinders.addBreakable(limb, STILL);
  limb.position.x = -1;
  neck.position.set(2, 3, 0);
  breakable.shatter();
  return seen(it, 0);
}

export async function sleep() {
  const it = await stage();
  const [floor, others] = [it.flinders.addFloor(), new Set()];
  it.flinders.addEventListener("hit", ({ other }) => others.add(other));
  const before = renderer.info.memory.geometries;
  for (const x of [-2.5, 0, 2.5]) {
    it.flinders.addBreakable(box(0xff0000, [1, 1, 1], [x, 0.5, 0]), { pieces: 20 }).shatter();
  }
  steps(it.flinders, 900);
  seen(it, 0);
  const versions = () => it.flinders.children.map((child) => child.skeleton?.boneTexture.version).join();
  const [first, made] = [versions(), renderer.info.memory.geometries - before];
  steps(it.flinders, 2);
  seen(it, 0);
  const { resting } = it.flinders.status();
  return {
    resting,
    made,
    calls: renderer.info.render.calls,
    isUntouched: versions() === first,
    heard: others.has(floor),
  };
}

export async function rollback() {
  const it = await stage();
  const [{ flinders }, mesh, log] = [it, box(0xff0000, [4, 2, 0.2], [0, 1, 0]), []];
  flinders.addFloor();
  it.scene.add(mesh);
  const wall = flinders.addBreakable(mesh, { madeOf: "brick", structure: true });
  const isSolid = () =>
    flinders.castRay({ origin: [0, 1, 3], direction: [0, 0, -1] }, { pieces: false })?.breakable === wall;
  let hits = 0;
  flinders.addEventListener("hit", () => hits++);
  flinders.addEventListener("change", ({ condition }) => log.at(-1) !== condition && log.push(condition));
  const snapshot = flinders.snapshot();
  const rounds = [0, 1].map(() => {
    wall.hit([0, 1, 0.1], [0, 0, -1]);
    steps(flinders, 60);
    const round = {
      hash: flinders.hash(),
      hits,
      isSolid: isSolid(),
      edges: seen(it, 0),
      standing: wall.remains().standing,
    };
    flinders.restore(snapshot);
    return round;
  });
  return { rounds, log, isMended: isSolid() && mesh.visible };
}

export async function effects() {
  const it = await stage();
  const holder = new THREE.Object3D().translateX(2);
  const emitter = it.flinders.addEmitter(holder, await it.flinders.loadEffect("lamp.effect.toml"));
  steps(it.flinders, 2);
  const [left, bottom, right, top] = seen(it, 1);
  emitter.remove();
  return [Math.round(left + right) / 2, Math.round(bottom + top) / 2 + 0, it.flinders.status().flights];
}

export async function refusals() {
  const { flinders } = await stage();
  const hash = flinders.hash();
  const attempts = [
    () => flinders.addBreakable(box(0), { peices: 3 }),
    () => flinders.addBreakable(box(0), { madeOf: "ston" }),
    () => flinders.addBreakable(new THREE.Group()),
    () => flinders.emit("explosion", [0, Number.NaN, 0]),
    () => flinders.loadEffect("missing.toml"),
  ];
  const messages = [];
  for (const attempt of attempts) await (async () => attempt())().catch((error) => messages.push(`${error}`));
  return [messages, flinders.hash() === hash];
}

export async function scene() {
  const { flinders } = await stage();
  const bare = (size, at) => {
    const corner = (index) => size.map((side, axis) => side * (((index >> axis) & 1) - 0.5));
    const geometry = new THREE.BufferGeometry().setFromPoints(
      [...Array(8).keys()].map((it) => new THREE.Vector3(...corner(it))),
    );
    geometry.setIndex([..."046062137175015054267273023031457476"].map(Number));
    const mesh = new THREE.Mesh(geometry, new THREE.MeshStandardMaterial());
    mesh.position.set(...at);
    return mesh;
  };
  flinders.addFloor();
  flinders.addBreakable(bare([3, 2, 0.25], [0, 1, -2]), { madeOf: "brick", structure: true });
  const block = flinders.addBreakable(bare([1, 1, 1], [0, 0.5, 1]), { madeOf: "stone", pieces: 24, solid: false });
  steps(flinders, 10);
  block.shatter({ point: [0, 0.5, 1.5] });
  steps(flinders, 30);
  flinders.hit([0.5, 1.25, -1.875], [0, 0, -1]);
  steps(flinders, 30);
  flinders.emit("explosion", [0, 0.25, 0]);
  steps(flinders, 110);
  return flinders.hash();
}
