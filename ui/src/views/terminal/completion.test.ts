import { expect, test } from "vitest";
import { sharedStart, withWord } from "./completion";

test.each([
  [["etcdctl", "etcdutl"], "etcd"],
  [["m1", "m10"], "m1"],
  [["m10", "m1"], "m1"],
  [["a\\ b", "a\\&b"], "a"],
  [["😀", "😁"], ""],
  [["'it'", "'it'\\''s'"], "'it"],
])("%j share %j", (words, start) => expect(sharedStart(words)).toBe(start));

test.each([
  ["sim cr^", "crash", "sim crash ^"],
  ["sim crash m1 ^", "m2", "sim crash m1 m2 ^"],
  ["sim cr^ m1", "crash", "sim crash ^m1"],
  ["sim cr^ash m1", "crash", "sim crash ^m1"],
  ["sim ^m1", "crash", "sim crash ^m1"],
  ["$(sim lea^)", "leader", "$(sim leader^)"],
  ["etcdctl --end^", "--endpoints=", "etcdctl --endpoints=^"],
  ["get 'a ^' -w json", "'a b'", "get 'a b' ^-w json"],
  ["get aa^", "aaaa", "get aaaa ^"],
])("%s with %s is %s", (line, word, expected) => {
  const [before, after] = line.split("^");
  const done = withWord({ before, after }, word, true);
  expect(`${done.before}^${done.after}`).toBe(expected);
});
