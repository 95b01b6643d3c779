// The parts of a path.

/** @param {string} path */
export const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** With its last slash. @param {string} path */
export const folder = (path) => path.slice(0, path.lastIndexOf("/") + 1);

/** @param {string} path */
export const withoutExtension = (path) => path.replace(/\.[^./]*$/, "");

/**
 * The path, with a number before its extension if it is taken. Some disks take no notice of case.
 * @param {string} path
 * @param {string[]} taken
 */
export function freePath(path, taken) {
  const [stem, used] = [withoutExtension(path), new Set(taken.map((other) => other.toLowerCase()))];
  let free = path;
  for (let number = 2; used.has(free.toLowerCase()); number++) free = `${stem}-${number}${path.slice(stem.length)}`;
  return free;
}
