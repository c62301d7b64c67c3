/** How many items of a list in time order have happened by a time. */
export function countUpTo(items: readonly { t: number }[], time: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((items[middle]?.t ?? 0) <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The items that have happened by a time, or only the most recent of them. */
export function upTo<Item extends { t: number }>(items: readonly Item[], time: number, most = items.length): Item[] {
  const count = countUpTo(items, time);
  return items.slice(Math.max(0, count - most), count);
}

/** The list of a name, begun if there is none. */
export function listIn<Item>(lists: Map<string, Item[]>, name: string): Item[] {
  const list = lists.get(name) ?? [];
  lists.set(name, list);
  return list;
}

/** Times may carry a fraction of a microsecond, which only orders the events of one instant. */
export function sameInstant(a: number, b: number): boolean {
  return Math.floor(a) === Math.floor(b);
}
