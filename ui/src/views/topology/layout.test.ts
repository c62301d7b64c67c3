import { expect, test } from "vitest";
import { flawsOf } from "../../testing/layout";
import { fittingName } from "../shared/text";
import { arrange } from "./arrange";
import { distanceToLine, pairsOf, ringRadius } from "./layout";

const spaces = [
  [740, 230],
  [740, 420],
  [340, 430],
  [520, 260],
  [318, 224],
  [1200, 500],
].map(([width, height]) => ({ width, height }));

let seed = 1;
function random(below) {
  seed = (seed * 48271) % 2147483647;
  return seed % below;
}

const randomCounts = () => {
  const counts = Array.from({ length: 2 + random(4) }, () => 1);
  for (let more = random(28 - counts.length); more > 0; more--) counts[random(1 + random(counts.length))]++;
  return counts;
};
const spreads = [
  [1, 1],
  [2, 2],
  [3, 2],
  [2, 2, 1],
  [3, 3, 3],
  [9, 9, 9],
  [26, 1],
  [23, 1, 1, 1, 1],
  [6, 6, 5, 5, 5],
  ...Array.from({ length: 8 }, randomCounts),
];

const contentsOf = (shapes, routes = []) => ({
  shapes,
  routes,
  clients: { count: 1, width: 0 },
  isFramed: false,
  hasDetail: false,
});

function topology(kind, counts, nameOf = (place, number) => `${"abcdefghij"[place]}${number}`) {
  const sites = counts.map((count, place) => ({
    name: `dc${place}`,
    members: Array.from({ length: count }, (_, number) => nameOf(place, number)),
  }));
  if (kind === "stretched") return contentsOf([{ name: "etcd", product: "etcd", sites, sides: [] }]);
  if (kind === "split") {
    const sides = sites.map(({ members }) => ({ isDown: false, sites: [{ name: "", members }] }));
    const whole = { name: "", members: sites.flatMap(({ members }) => members) };
    return contentsOf([{ name: "etcd", product: "etcd", sites: [whole], sides }]);
  }
  if (kind === "split by site") {
    const sides = [sites.slice(0, 1), sites.slice(1)].map((some) => ({ isDown: false, sites: some }));
    return contentsOf([{ name: "etcd", product: "etcd", sites, sides }]);
  }
  const product = kind === "federated" || kind === "replicated" ? "consul" : "etcd";
  const copies = kind === "mirrored" || kind === "replicated" ? sites.slice(1) : [];
  return contentsOf(
    sites.map((site) => ({ name: site.name, product, sites: [site], sides: [] })),
    copies.map(({ name }) => ({ route: name, source: "dc0", destination: name })),
  );
}

const flawsEverywhere = (kind, counts, nameOf?) =>
  spaces.flatMap((space) => {
    const contents = topology(kind, counts, nameOf);
    return flawsOf(contents, arrange(contents, space)).map(
      (flaw) => `${counts} in ${space.width}×${space.height}: ${flaw}`,
    );
  });

test("one cluster of any size is drawn clear", () => {
  expect(Array.from({ length: 33 }, (_, less) => flawsEverywhere("separate", [less + 1])).flat()).toEqual([]);
});

test.each(["stretched", "federated", "separate", "mirrored", "replicated", "split"])(
  "%s datacenters are drawn clear",
  (kind) => {
    expect(spreads.flatMap((counts) => flawsEverywhere(kind, counts))).toEqual([]);
  },
);

test.each(["stretched", "federated", "separate", "replicated"])(
  "more %s datacenters than the sandbox has still get seats",
  (kind) => {
    for (const space of spaces) expect(arrange(topology(kind, Array(9).fill(3)), space).seats.size).toBe(27);
  },
);

test("the usual topologies need no scrolling, and five members keep their full size", () => {
  const usual = [
    ["separate", [3]],
    ["separate", [5]],
    ["separate", [27]],
    ["split", [2, 3]],
    ["split", [4, 5]],
    ["split", [2, 2, 1]],
    ["stretched", [2, 2]],
    ["stretched", [2, 2, 1]],
    ["federated", [3, 3, 3]],
    ["mirrored", [3, 3]],
  ];
  for (const [kind, counts] of usual) {
    for (const space of spaces.slice(0, 4))
      expect(arrange(topology(kind, counts), space).height, `${kind} ${counts} ${space.width}`).toBeCloseTo(
        space.height,
        0,
      );
  }
  expect(arrange(topology("separate", [5]), { width: 740, height: 260 }).seats.get("a0").radius).toBe(27);
});

test("in a low space, three members stand far enough apart for a label on each link", () => {
  for (const space of [
    { width: 650, height: 175 },
    { width: 342, height: 210 },
  ]) {
    const { seats, height } = arrange(topology("separate", [3]), space);
    expect(height).toBeCloseTo(space.height);
    for (const [a, b] of pairsOf([...seats.values()]))
      expect(Math.hypot(a.x - b.x, a.y - b.y) - 2 * ringRadius(a)).toBeGreaterThan(44);
  }
});

test("however low the space, no link of up to five members passes through another member", () => {
  for (const count of [3, 4, 5]) {
    for (let height = 60; height <= 260; height += 20) {
      const seats = [...arrange(topology("separate", [count]), { width: 700, height }).seats.values()];
      for (const [a, b] of pairsOf(seats)) {
        for (const seat of seats.filter((other) => other !== a && other !== b))
          expect(distanceToLine(seat, a, b), `${count} at ${height}`).toBeGreaterThan(seat.radius);
      }
    }
  }
});

test("a stretched cluster of up to three sites is drawn clear with one site cut off", () => {
  const few = spreads.filter((counts) => counts.length <= 3);
  expect(few.flatMap((counts) => flawsEverywhere("split by site", counts))).toEqual([]);
});

test("nine members that are each alone, and members with long names, are drawn clear", () => {
  expect(flawsEverywhere("split", Array(9).fill(1))).toEqual([]);
  const nameOf = (place, number) => `consul-server-${3 * place + number + 1}`;
  expect([[3], [5], [9]].flatMap((counts) => flawsEverywhere("separate", counts, nameOf))).toEqual([]);
  expect(flawsEverywhere("split", [3, 2], nameOf)).toEqual([]);
});

test("client agents stand clear of the servers and of each other, whatever the cluster's shape", () => {
  const kinds = [
    ["federated", [0]],
    ["federated", [1]],
    ["federated", [3]],
    ["federated", [5]],
    ["federated", [3, 3, 3]],
    ["stretched", [2, 1]],
    ["split", [2, 1]],
  ];
  const flaws = kinds.flatMap(([kind, counts]) =>
    [1, 2, 3, 4, 5, 6].flatMap((size) => {
      const contents = topology(kind, counts);
      for (const shape of contents.shapes) {
        const names = Array.from({ length: Math.min(size, 5) }, (_, number) => `${shape.name}-agent${number}`);
        shape.agents = { names, hasCrowd: size > 5 };
        shape.sites = shape.sites.filter(({ members }) => members.length > 0);
      }
      return spaces.flatMap((space) =>
        flawsOf(contents, arrange(contents, space)).map(
          (flaw) => `${kind} ${counts} + ${size} in ${space.width}: ${flaw}`,
        ),
      );
    }),
  );
  expect(flaws).toEqual([]);
});

test("long names stay distinct when shortened", () => {
  const names = ["node-1", "node-2", "node-12"].map((name) => fittingName(name, 32, { size: 12 }));
  expect(new Set(names).size).toBe(3);
});
