// Files in and out of the page. None leaves the browser.

import { fileName, freePath } from "./paths.js";

/** @import { Bytes } from "./engine.js" */

const MOST_FILES = 2000;
const MOST_BYTES = 500e6;
/** Long enough for the browser to have started a download. */
const DOWNLOAD_MS = 60_000;

/**
 * Each dropped file under its path, with those in dropped folders.
 * @param {DataTransfer} transfer
 * @returns {Promise<Map<string, File>>}
 */
export async function dropped(transfer) {
  const files = named(transfer.files);
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  for (let entry = entries.pop(); entry && files.size <= MOST_FILES; entry = entries.pop()) {
    const path = entry.fullPath.slice(1);
    if (entry.isDirectory) {
      files.delete(path);
      entries.push(...(await children(/** @type {FileSystemDirectoryEntry} */ (entry))));
    } else if (!files.has(path)) {
      const file = /** @type {FileSystemFileEntry} */ (entry);
      files.set(path, await new Promise((resolve, reject) => file.file(resolve, reject)));
    }
  }
  return files;
}

/** @param {FileSystemDirectoryEntry} folder */
async function children(folder) {
  const [reader, all] = [folder.createReader(), /** @type {FileSystemEntry[]} */ ([])];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return all.filter((entry) => !entry.name.startsWith("."));
    all.push(...batch);
  }
}

/**
 * Files of one name, from different folders, are numbered.
 * @param {Iterable<File>} files
 */
export function named(files) {
  /** @type {Map<string, File>} */
  const all = new Map();
  for (const file of files) all.set(freePath(file.name, [...all.keys()]), file);
  return all;
}

/**
 * @param {Map<string, File>} files
 * @returns {Promise<Map<string, Bytes>>}
 */
export async function read(files) {
  if (files.size > MOST_FILES || [...files.values()].reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) {
    throw new Error(`The page takes at most ${MOST_FILES} files and ${MOST_BYTES / 1e6} MB at a time.`);
  }
  const contents = await Promise.all([...files.values()].map((file) => file.arrayBuffer()));
  return new Map([...files.keys()].map((path, index) => [path, new Uint8Array(contents[index])]));
}

/**
 * @param {string} path Only its last part is used.
 * @param {BlobPart} contents
 */
export function download(path, contents) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  link.download = fileName(path);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
}
