/** How many of so many positions pass a test, when all that pass come first. */
export function countWhile(length: number, passes: (position: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** How many items of a list in time order have happened by a time. */
export function countUpTo(items: readonly { t: number }[], time: number): number {
  return countWhile(items.length, (position) => (items[position]?.t ?? 0) <= time);
}

/** The items that have happened by a time, or only the most recent of them. */
export function upTo<Item extends { t: number }>(items: readonly Item[], time: number, most = items.length): Item[] {
  const count = countUpTo(items, time);
  return items.slice(Math.max(0, count - most), count);
}

/** The list of a name, begun if there is none. */
export function listIn<Name, Item>(lists: Map<Name, Item[]>, name: Name): Item[] {
  const list = lists.get(name) ?? [];
  if (list.length === 0) lists.set(name, list);
  return list;
}

/** Times may carry a fraction of a microsecond, which only orders the events of one instant. */
export function sameInstant(a: number, b: number): boolean {
  return Math.floor(a) === Math.floor(b);
}
