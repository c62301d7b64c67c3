import { expect, test } from "vitest";
import { decisionsOf } from "./replication";

test("the keys that a long pass only counts are skipped, unless they are newer than its checkpoint", () => {
  const pairs = [5, 9, 12, 20].map((revision) => ({ key: `k${revision}`, source: { revision } }));
  const actions = (unchanged) => {
    const pass = { start: { checkpoint: 9, unchanged }, decisions: [{ key: "k12", action: "copy", index: 12 }] };
    const decisions = decisionsOf(pass, pairs);
    return pairs.map(({ key }) => decisions.get(key)?.action);
  };
  expect(actions(2)).toEqual(["skip", "skip", "copy", undefined]);
  expect(actions(undefined)).toEqual([undefined, undefined, "copy", undefined]);
});
