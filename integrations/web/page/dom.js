// Whatever comes from a user's files goes into the page as text, never as markup.

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${id}`);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
export function create(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/** @param {string} id */
export const button = (id) => element(id, HTMLButtonElement);
