// Keeps the user's files and edits in the browser, and tells the page's other tabs of each change.

import { openDB } from "idb";

/** @import { Entry } from "./workspace.js" */

const FILES = "files";

export class Store {
  #database;
  #onFailure;
  #tabs = new BroadcastChannel("flinders");

  /**
   * @param {import("idb").IDBPDatabase | void} database
   * @param {(error: unknown) => void} onFailure
   */
  constructor(database, onFailure) {
    this.#database = database;
    this.#onFailure = onFailure;
  }

  /**
   * In a browser that will keep nothing, the page still works until it is closed.
   * @param {(error: unknown) => void} onFailure
   */
  static async open(onFailure) {
    const open = async () => openDB("flinders", 1, { upgrade: (database) => database.createObjectStore(FILES) });
    return new Store(await open().catch(onFailure), onFailure);
  }

  /** @returns {Promise<Entry[]>} */
  async all() {
    return this.#database ? this.#database.getAll(FILES) : [];
  }

  /**
   * @param {string} key
   * @param {Entry | undefined} entry With none, the key is forgotten.
   */
  put(key, entry) {
    if (!this.#database) return;
    const transaction = this.#database.transaction(FILES, "readwrite");
    const request = entry ? transaction.store.put(entry, key) : transaction.store.delete(key);
    // Left to itself it would wait for this page's next turn, which a reload may take away.
    transaction.commit();
    Promise.all([request, transaction.done]).then(() => this.#tabs.postMessage(key), this.#onFailure);
  }

  /** @param {(key: string, entry: Entry | undefined) => void} listener Told what another tab has put. */
  watch(listener) {
    this.#tabs.onmessage = async ({ data: key }) => {
      if (this.#database) listener(key, await this.#database.get(FILES, key));
    };
  }
}

/**
 * A note that is written at once, and so outlasts even a crash.
 * @param {"chosen" | "starting"} name
 */
export function note(name) {
  /** @param {(storage: Storage) => string | null | void} use */
  const withStorage = (use) => {
    try {
      return use(localStorage) ?? "";
    } catch {
      // The store has already said that the browser keeps nothing.
      return "";
    }
  };
  return {
    read: () => withStorage((storage) => storage.getItem(`flinders-${name}`)),
    /** @param {string} value */
    write: (value) => withStorage((storage) => storage.setItem(`flinders-${name}`, value)),
  };
}
