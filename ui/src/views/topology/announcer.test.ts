import { expect, test } from "vitest";
import { Announcer } from "./announcer";

const moments = [
  { t: 1, weight: "news", text: "sent" },
  { t: 2, weight: "fault", text: "killed" },
  { t: 3, weight: "news", text: "stands" },
  { t: 4, weight: "news", text: "leads" },
  { t: 5, weight: "detail", text: "stored" },
  { t: 9, weight: "broken", text: "lost" },
];

test("it tells the gravest first, then the latest news, a breath apart, and no detail or future", () => {
  const announcer = new Announcer(0);
  const heard = [0, 1400, 1500, 3000].map((realTime) => announcer.next(moments, 5, realTime));
  expect(heard).toEqual(["killed", undefined, "leads", undefined]);
  expect(announcer.next(moments, 9, 3100)).toBe("lost");
});

test("after going back, it tells what plays again", () => {
  const announcer = new Announcer(9);
  expect(announcer.next(moments, 2, 0)).toBeUndefined();
  expect(announcer.next(moments, 3, 100)).toBe("stands");
});
