// Messages over the picture, which stay in view however the page is scrolled.

import { create, element } from "./dom.js";

/** How long news stays. The other kinds stay until they are closed or out of date. */
const NEWS_MS = 10_000;

const list = element("notices", HTMLElement);

/**
 * Gives the element that holds the words, for a caller that has more to say.
 * @param {"news" | "result" | "warning" | "error" | "progress"} kind
 * @param {string} text
 */
export function notify(kind, text) {
  for (const old of list.querySelectorAll("p")) if (old.textContent === text) old.parentElement?.remove();
  const notice = create("div", { className: kind, role: kind === "error" ? "alert" : "status" });
  const words = create("p", { textContent: text });
  const close = create("button", { textContent: "×", ariaLabel: "Close", onclick: () => notice.remove() });
  notice.append(words, close);
  list.append(notice);
  if (kind === "news") setTimeout(() => notice.remove(), NEWS_MS);
  return words;
}

/** Takes away all but those of work that is still going on. */
export function clearNotices() {
  for (const notice of list.querySelectorAll(":scope > :not(.progress)")) notice.remove();
}
