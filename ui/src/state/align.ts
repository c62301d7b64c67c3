export type Aligned = [left: number | undefined, right: number | undefined];

/** Pairs the items of two lists, in order, for the highest total score. An item left over has no partner. */
export function align<Item>(left: Item[], right: Item[], score: (a: Item, b: Item) => number): Aligned[] {
  const width = right.length + 1;
  const table = new Float64Array((left.length + 1) * width);
  const best = (i: number, j: number): number => table[i * width + j] ?? 0;
  const paired = (i: number, j: number): number => best(i + 1, j + 1) + score(left[i] as Item, right[j] as Item);
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      table[i * width + j] = Math.max(paired(i, j), best(i + 1, j), best(i, j + 1));
    }
  }
  const pairs: Aligned[] = [];
  for (let [i, j] = [0, 0]; i < left.length || j < right.length; ) {
    if (i < left.length && j < right.length && best(i, j) === paired(i, j)) pairs.push([i++, j++]);
    else if (j === right.length || (i < left.length && best(i, j) === best(i + 1, j))) pairs.push([i++, undefined]);
    else pairs.push([undefined, j++]);
  }
  return pairs;
}

/** The share of their words that two texts have in common. */
export function likeness(a: string, b: string): number {
  const [mine, theirs] = [new Set(a.split(/\s+/)), new Set(b.split(/\s+/))];
  return (2 * [...mine].filter((word) => theirs.has(word)).length) / (mine.size + theirs.size);
}
