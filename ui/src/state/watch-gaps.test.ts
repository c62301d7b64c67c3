import { expect, test } from "vitest";
import { History } from "./history";

const watcher = (id, next, more = {}) => ({ type: "watcher", t: id, id, member: "m1", span: "a*", next, ...more });
const read = { type: "request", t: 1, id: 9, client: "app", member: "m1", label: "get a*", kind: "read", flight: 1 };

function lastSentence(...events) {
  const history = new History();
  for (const event of [watcher(1, 4), watcher(1, 4, { compacted: 7 }), ...events]) history.add(event);
  return history.moments.at(-1).text;
}

test("a watch that goes on after a compaction is said to miss revisions, unless its client has read again", () => {
  expect(lastSentence()).toMatch(/ It still needed revision 4\.$/);
  expect(lastSentence(watcher(2, 7))).toMatch(/ so it misses revisions 4 to 6\.$/);
  expect(lastSentence(read, watcher(2, 8))).not.toContain("misses");
  expect(lastSentence(watcher(2, 4))).not.toContain("misses");
  expect(lastSentence(watcher(2, 7, { span: "b*" }))).not.toContain("misses");
});
