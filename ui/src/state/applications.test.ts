import { expect, test } from "vitest";
import { Applications } from "./applications";

const applied = (t, member, index, value, more = {}) => ({
  type: "applied",
  t,
  member,
  index,
  term: 1,
  store: { revision: index },
  changes: [{ key: "a", value, revision: index }],
  ...more,
});

test("members that agree share a record, and each still gets back its own event", () => {
  const applications = new Applications();
  const events = [applied(1, "m1", 5, "x", { waiting: true }), applied(2, "m2", 5, "x"), applied(3, "m3", 5, "y")];
  for (const event of events) applications.add(event);
  expect(events.flatMap(({ member }) => applications.of(member, { t: 0, index: 5, term: 1 }, 9))).toEqual(events);
  expect(applications.outcomesOn("m2", 2)[0]).toBe(events[0]);
  expect(applications.outcomesOn("m2", 1)).toEqual([]);
});

test("an entry applied again after a restart is found each time", () => {
  const applications = new Applications();
  for (const [t, index] of [3, 4, 6, 4, 6].entries()) applications.add(applied(t, "m1", index, "x"));
  const times = (index, time) => applications.of("m1", { t: 0, index, term: 1 }, time).map(({ t }) => t);
  expect([times(4, 9), times(4, 2), times(5, 9), times(3, 9)]).toEqual([[1, 3], [1], [], [0]]);
});
