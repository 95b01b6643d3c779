// The buttons under the picture and the pad over it. Each stands for one of the player's keys.

import { button, element } from "./dom.js";

/** @import { Engine, Frame } from "./engine.js" */

const bar = element("bar", HTMLInputElement);
const stage = element("stage", HTMLElement);

/**
 * @param {Engine} engine
 * @param {HTMLElement} picture It gets the keyboard back after a click.
 */
export function connectButtons(engine, picture) {
  for (const control of stage.querySelectorAll("button")) {
    const { tap, hold } = control.dataset;
    /** @param {boolean} down */
    const press = (down) => engine.call("key", { code: "", key: tap ?? hold ?? "", down });
    if (tap) {
      control.addEventListener("click", ({ detail: clicks }) => {
        press(true);
        press(false);
        if (clicks > 0) picture.focus({ preventScroll: true });
      });
    } else if (hold) {
      control.addEventListener("pointerdown", (event) => {
        // If it took the focus, the picture would let go of the keys that other fingers hold.
        event.preventDefault();
        control.setPointerCapture(event.pointerId);
        press(true);
      });
      control.addEventListener("lostpointercapture", () => press(false));
      control.addEventListener("contextmenu", (event) => event.preventDefault());
    }
  }
  bar.addEventListener("input", () => engine.call("scrub", { share: bar.valueAsNumber }));
  bar.addEventListener("pointerup", () => picture.focus({ preventScroll: true }));
}

/**
 * @param {string} id
 * @param {string} text
 */
function write(id, text) {
  const place = element(id, HTMLElement);
  if (place.textContent !== text) place.textContent = text;
}

/** @param {Frame} frame */
export function showTransport({ title, is_running, is_reconstructing, is_steered, slowness, share, seconds }) {
  stage.classList.toggle("running", is_running);
  stage.classList.toggle("steered", is_steered);
  button("pause").ariaLabel = is_running ? "Pause" : "Play";
  button("slow").ariaPressed = String(slowness > 1);
  button("reconstruct").ariaPressed = String(is_reconstructing);
  bar.valueAsNumber = share;
  write("slow", slowness > 1 ? `1/${slowness}` : "1×");
  write("clock", `${Math.floor(seconds / 60)}:${(Math.floor((seconds % 60) * 10) / 10).toFixed(1).padStart(4, "0")}`);
  write("title", title.replace(/ - Flinders$/, ""));
}
