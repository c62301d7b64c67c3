import "fake-indexeddb/auto";
import { clear, createStore } from "idb-keyval";
import { vi } from "vitest";

/** The page's own store in IndexedDB. */
export const runsStore = createStore("raftarium", "runs");

/** A Storage whose items are its own enumerable properties, as in a browser. */
function newStorage() {
  return Object.create({
    getItem(key) {
      return this[key] ?? null;
    },
    setItem(key, value) {
      this[key] = value;
    },
    removeItem(key) {
      delete this[key];
    },
  });
}

/** Gives a test a browser in which nothing has been stored. */
export async function emptyStorage() {
  vi.restoreAllMocks();
  vi.stubGlobal("localStorage", newStorage());
  vi.stubGlobal("sessionStorage", newStorage());
  await clear(runsStore);
}

/** Makes every write to IndexedDB fail, until the mock is restored. */
export function failWrites(name) {
  return vi.spyOn(IDBObjectStore.prototype, "put").mockImplementation(() => {
    throw new DOMException("no", name);
  });
}
