import { expect, test } from "vitest";
import { Outline } from "../../state/outline";
import { barsOf, laneMembers, marksOf, withoutDomains } from "./lane-layout";

const second = 1_000_000;
const outline = new Outline();
for (let t = 0; t <= 1000; t++) outline.addKnot(t * second);
const scale = { outline, width: 600, length: outline.positionOf(1000 * second) };

test("nine members all have a lane, and of twenty, a leader without a log keeps its own", () => {
  const cluster = (size: number) => ({
    members: Array.from({ length: size }, (_, place) => ({ name: `m${place}`, inputs: place < 15 ? [place] : [] })),
    leaders: [{ leader: "m19" }],
  });
  expect(laneMembers(cluster(9))).toHaveLength(9);
  expect(laneMembers(cluster(20)).slice(-2)).toEqual(["m10", "m19"]);
});

test.each([
  ["ip-10-0-1-5.ec2.internal ip-10-0-1-6.ec2.internal vm.a", "ip-10-0-1-5 ip-10-0-1-6 vm.a"],
  ["etcd.a.example.com etcd.b.example.com", "etcd.a.example.com etcd.b.example.com"],
  ["10.0.0.1 10.1.0.1", "10.0.0.1 10.1.0.1"],
])("the lanes of %s are named %s", (names, brief) => {
  expect(withoutDomains(names.split(" ")).join(" ")).toBe(brief);
});

test("a silence that is thinner than a pixel is drawn", () => {
  const phases = [
    { t: 0, phase: "leader" },
    { t: 500.1 * second, phase: "silent" },
    { t: 500.2 * second, phase: "running" },
  ];
  expect(barsOf(phases, scale).map(({ phase }) => phase)).toEqual(["leader", "silent", "running"]);
});

test("a thousand votes leave the lane in sight, and the alarm among them", () => {
  const signs = Array.from({ length: 1000 }, (_, t) => ({ t: t * second, sign: t === 333 ? "error" : "vote" }));
  const { marks, isThinned } = marksOf(signs, scale);
  expect(isThinned).toBe(true);
  expect(marks.length).toBeLessThan(15);
  expect(marks.map(({ sign }) => sign)).toContain("error");
  expect(marksOf(signs.slice(0, 100), scale).isThinned).toBe(false);
});
