import { countWhile } from "../../state/timed";
import type { MemberState } from "../../state/world";

const collator = new Intl.Collator("en", { numeric: true });

/** Orders the rows of the key table. It remembers every name in order, because sorting 100,000 afresh is slow. */
export class KeyOrder {
  private sorted: string[] = [];
  private readonly known = new Set<string>();

  /** First the keys that differ, then those written, then the rest, and last the deleted. */
  rows(members: readonly Pick<MemberState, "keys">[], written: Set<string>, deleted: Set<string>): string[] {
    this.learn([...members.map(({ keys }) => keys.keys()), deleted]);
    const [differing, same, gone]: [string[], string[], string[]] = [[], [], []];
    const [first, ...others] = members;
    const marked = new Set(written);
    for (const key of this.sorted) {
      const value = first?.keys.get(key)?.value;
      if (others.some(({ keys }) => keys.get(key)?.value !== value)) {
        differing.push(key);
        marked.delete(key);
      } else if (written.has(key)) continue;
      else if (value !== undefined) same.push(key);
      else if (deleted.has(key)) gone.push(key);
    }
    return differing.concat([...marked], same, gone);
  }

  private learn(lists: Iterable<string>[]): void {
    const { sorted, known } = this;
    const fresh: string[] = [];
    for (const keys of lists) {
      for (const key of keys) {
        if (known.has(key)) continue;
        known.add(key);
        fresh.push(key);
      }
    }
    if (fresh.length === 0) return;
    const merged: string[] = [];
    let taken = 0;
    for (const key of fresh.sort(collator.compare)) {
      const place = countWhile(sorted.length, (at) => collator.compare(sorted[at] ?? "", key) <= 0);
      while (taken < place) merged.push(sorted[taken++] ?? "");
      merged.push(key);
    }
    this.sorted = merged.concat(sorted.slice(taken));
  }
}
