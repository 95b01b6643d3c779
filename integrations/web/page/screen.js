// The canvas: its events go to the engine, and the engine's pixels come back.

/** @import { Engine } from "./engine.js" */

/** One thread draws them all, so a larger canvas is drawn smaller and stretched. */
const MOST_PIXELS = 720_000;
/** The player's lettering doubles at this width, so a phone's canvas is drawn this wide or half of it. */
const DOUBLE_WIDTH = 720;
const PHONE_WIDTH = 500;
const NOTCH_PIXELS = 100;
const NOTCH_LINES = 3;
/** One notch of the wheel brings the camera to this share of its distance. */
const NOTCH_ZOOM = 0.88;
/** The bit in `PointerEvent.buttons` of the left, the middle and the right button. */
const BUTTON_BITS = [1, 4, 2];
const RIGHT_BIT = 2;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Engine} engine
 */
export function listen(canvas, engine) {
  const fit = () => {
    const [width, height] = [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
    const wanted = width > PHONE_WIDTH ? 1 : DOUBLE_WIDTH / (devicePixelRatio >= 2 ? 1 : 2) / width;
    const scale = Math.min(wanted, Math.sqrt(MOST_PIXELS / (width * height)));
    engine.call("resize", { size: [Math.ceil(width * scale), Math.ceil(height * scale)] });
  };
  new ResizeObserver(fit).observe(canvas);
  fit();
  listenToPointers(canvas, engine);

  /** @param {KeyboardEvent} event */
  const type = (event) => {
    const [{ code, key }, down] = [event, event.type === "keydown"];
    const isShortcut = down && (event.ctrlKey || event.metaKey || event.altKey);
    if (!isShortcut && engine.call("key", { code, key, down }).used) event.preventDefault();
  };
  /** @param {WheelEvent} event */
  const roll = (event) => {
    event.preventDefault();
    const notch = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? NOTCH_PIXELS : NOTCH_LINES;
    engine.call("wheel", { notches: -event.deltaY / notch });
  };
  canvas.addEventListener("keydown", type);
  canvas.addEventListener("keyup", type);
  canvas.addEventListener("wheel", roll, { passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}

/**
 * One finger is the left button. Two are the right button at their middle, and a pinch is the wheel.
 * @param {HTMLCanvasElement} canvas
 * @param {Engine} engine
 */
function listenToPointers(canvas, engine) {
  /** @type {Map<number, [number, number]>} */
  const fingers = new Map();
  /** What the engine takes to be down, and how far apart two fingers were. */
  let [held, gap] = [0, 0];

  /** @param {[number, number]} at @param {number} buttons */
  const tell = ([x, y], buttons) => {
    const scale = canvas.width / Math.max(canvas.clientWidth, 1);
    engine.call("pointer", { at: [x * scale, y * scale] });
    // Only the first press and the last release have events of their own. The others come as moves.
    for (const [button, bit] of BUTTON_BITS.entries()) {
      if ((held ^ buttons) & bit) engine.call("button", { button, down: (buttons & bit) !== 0 });
    }
    held = buttons;
  };
  const letGo = () => {
    engine.call("blur", {});
    [held, gap] = [0, 0];
  };
  /** @param {PointerEvent} event */
  const follow = ({ type, pointerId, pointerType, offsetX, offsetY, buttons }) => {
    if (type === "pointerdown") canvas.setPointerCapture(pointerId);
    if (pointerType !== "touch") return tell([offsetX, offsetY], buttons);
    fingers.set(pointerId, [offsetX, offsetY]);
    const [a, b] = fingers.values();
    if (type === "pointerup") fingers.delete(pointerId);
    if (!b) {
      // The finger that outlasts a pinch presses nothing.
      if (type === "pointerdown" || held) tell(a, buttons);
    } else if (type === "pointerup") letGo();
    else {
      if (type === "pointerdown") letGo();
      const apart = Math.max(Math.hypot(a[0] - b[0], a[1] - b[1]), 1);
      if (gap) engine.call("wheel", { notches: Math.log(gap / apart) / Math.log(NOTCH_ZOOM) });
      tell([(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], RIGHT_BIT);
      gap = apart;
    }
  };
  canvas.addEventListener("pointerdown", follow);
  canvas.addEventListener("pointermove", follow);
  canvas.addEventListener("pointerup", follow);
  canvas.addEventListener("pointerleave", () => engine.call("pointer", { at: null }));
  canvas.addEventListener("pointercancel", ({ pointerId }) => {
    fingers.delete(pointerId);
    letGo();
  });
  canvas.addEventListener("blur", letGo);
}

/**
 * Lets time pass, and shows any new picture. Gives what is being played, if it drew.
 * @param {HTMLCanvasElement} canvas
 * @param {Engine} engine
 * @param {number} seconds
 */
export function drawFrame(canvas, engine, seconds) {
  const frame = engine.call("frame", { seconds });
  const { size, bytes } = frame;
  if (!size) return undefined;
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pixels = new Uint8ClampedArray(bytes.buffer, bytes.byteOffset, bytes.length);
  canvas.getContext("2d", { alpha: false })?.putImageData(new ImageData(pixels, ...size), 0, 0);
  return frame;
}
