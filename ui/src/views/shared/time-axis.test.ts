import { expect, test } from "vitest";
import { History } from "../../state/history";
import { layOut } from "../clients/layout";
import { around } from "../events/filter";
import { gapWidth, TimeAxis } from "./time-axis";

test("a 0.3 ms flight and an hour's wait are both legible, and positions turn back into times", () => {
  const axis = new TimeAxis([3600e6, 0, 300], (t, previous) => previous.x + gapWidth(t - previous.t));
  expect(axis.x(300)).toBeGreaterThan(25);
  expect(axis.x(3600e6)).toBeLessThan(250);
  expect(axis.time(axis.x(1e6))).toBeCloseTo(1e6);
});

test("concurrent requests get lanes of their own, and only a window of a long history is laid out", () => {
  const history = new History();
  const send = (id, t) =>
    history.add({ type: "request", t, id, member: "m1", label: "put a", kind: "write", flight: 300 });
  send(1, 0);
  for (let id = 2; id < 3000; id++) {
    send(id, id * 20_000);
    history.add({ type: "reply", t: id * 20_000 + 3000, id, member: "m1", flight: 0 });
  }
  const { axis, bars } = layOut(history, false, { centre: 30e6, end: 60e6, width: 700, zoom: 1 });
  expect(bars.length).toBeLessThan(10);
  expect(bars.map(({ lane }) => lane)).toEqual([0, ...Array(bars.length - 1).fill(1)]);
  for (const { exchange, end } of bars) expect(axis.x(end) - axis.x(exchange.t)).toBeGreaterThan(100);
});

test("a window of events says when there are more, and never cuts an instant in two", () => {
  const moments = [1, 2, 2, 2, 3, 4, 5].map((t) => ({ t }));
  const { shown, hasEarlier, hasLater } = around(moments, 3, () => true, 2);
  expect(shown.map(({ t }) => t)).toEqual([2, 2, 2, 3, 4, 5]);
  expect([hasEarlier, hasLater]).toEqual([true, false]);
});
