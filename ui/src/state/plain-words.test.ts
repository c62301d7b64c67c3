import { expect, test } from "vitest";
import { entryWordings, messageWordings, requestWordings } from "./plain-words";
import { describeMessage } from "./tell-messages";

test("a write is worded with its value, whatever spaces its key or value has", () => {
  const put = (key, value) => entryWordings({ kind: "put", label: `put ${key}`, text: `put ${key} ${value}` });
  expect(put("owner", "ann")[0]).toBe("owner = ann");
  expect(put("my key", "a b")[0]).toBe("my key = a b");
  expect(put("apps/web/port", "80")).toEqual(["apps/web/port = 80", "port = 80", "port=80"]);
  expect(requestWordings({ label: "put owner", text: "put owner" })[0]).toBe("put owner");
});

test("an answer that only tells an old leader of a newer term is not worded as an acknowledgement", () => {
  const answer = { from: "m1", to: "m3", kind: "append", answer: true, term: 10 };
  expect(messageWordings(answer)[0]).toBe("my term is 10");
  expect(describeMessage(answer)).toBe("m1 tells m3 that its own term is 10");
  expect(messageWordings({ ...answer, index: 12 })[0]).toBe("✓ stored up to 12");
});
