import { expect, test } from "vitest";
import { arrange, headerHeight, regionHeader } from "./arrange";
import { between, boxAround, bridgeLabel, labelBox, overlap, pairsOf, ringRadius } from "./layout";
import { fittingName } from "./text";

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

function topology(kind, counts) {
  const sites = counts.map((count, place) => ({
    name: `dc${place}`,
    members: Array.from({ length: count }, (_, number) => `${"abcdefghij"[place]}${number}`),
  }));
  if (kind === "stretched") return { shapes: [{ name: "etcd", product: "etcd", sites }], routes: [] };
  const product = kind === "federated" || kind === "replicated" ? "consul" : "etcd";
  const copies = kind === "mirrored" || kind === "replicated" ? sites.slice(1) : [];
  return {
    shapes: sites.map((site) => ({ name: site.name, product, sites: [site] })),
    routes: copies.map(({ name }) => ({ route: name, source: "dc0", destination: name })),
  };
}

const within = (inner, outer) =>
  Math.min(
    inner.x - outer.x,
    inner.y - outer.y,
    outer.x + outer.width - inner.x - inner.width,
    outer.y + outer.height - inner.y - inner.height,
  ) > -0.1;
const below = (box, header) => ({ ...box, y: box.y + header, height: box.height - header });
const shrunk = (box) => ({ x: box.x + 1, y: box.y + 1, width: box.width - 2, height: box.height - 2 });
const gapTo = (box, { x, y }) =>
  Math.hypot(Math.max(box.x - x, 0, x - box.x - box.width), Math.max(box.y - y, 0, y - box.y - box.height));

function flawsOf({ shapes, routes }, space) {
  const layout = arrange(shapes, routes, space);
  const flaws = [];
  const whole = { x: 0, y: 0, width: space.width, height: layout.height };
  const homes = [];
  for (const shape of shapes) {
    const box = layout.boxes.get(shape.name);
    if (!box) return [`${shape.name} is not drawn`];
    const body = below(box, headerHeight(shape, box.width));
    for (const { name, members } of shape.sites) {
      const region = layout.regions.find(({ cluster, site }) => cluster === shape.name && site === name)?.box;
      if (shape.sites.length > 1 && !(region && within(region, body)))
        flaws.push(`site ${name} is outside its cluster`);
      homes.push(region ?? box);
      for (const member of members) {
        const seat = layout.seats.get(member);
        if (!seat) return [`${member} has no seat`];
        const parts = [
          boxAround(seat, { width: 2 * ringRadius(seat), height: 2 * ringRadius(seat) }),
          labelBox(seat) ?? [],
        ].flat();
        if (!parts.every((part) => within(part, region ? below(region, regionHeader) : body)))
          flaws.push(`${member} sticks out`);
      }
    }
  }
  for (const [[a, first], [b, second]] of pairsOf([...layout.seats])) {
    const [one, other] = [labelBox(first), labelBox(second)];
    if (Math.hypot(first.x - second.x, first.y - second.y) < 2 * ringRadius(first) + 2) flaws.push(`${a} touches ${b}`);
    if (
      (one && gapTo(one, second) < ringRadius(second)) ||
      (other && gapTo(other, first) < ringRadius(first)) ||
      (one && other && overlap(one, other))
    )
      flaws.push(`the labels of ${a} and ${b} are not clear`);
  }

  const joined =
    shapes.length === 1 ? shapes[0].sites.length : shapes.filter(({ product }) => product === "consul").length;
  if (joined <= 6 && layout.wans.length !== (joined * (joined - 1)) / 2) flaws.push("a WAN link is missing");
  if (layout.cards.size !== routes.length) flaws.push("a card is missing");
  if (layout.wans.some(({ label }) => !label)) flaws.push("a WAN link has no room for a label");
  const labels = layout.wans.flatMap(({ label }) => (label ? boxAround(label, bridgeLabel) : []));
  const cards = [...layout.cards.values()];
  const things = [layout.client, ...homes, ...cards.map((card) => ({ ...card, height: 64 })), ...labels];
  if (!things.every((thing) => within(thing, whole))) flaws.push("something is outside the picture");
  if (pairsOf(things).some(([a, b]) => overlap(a, b))) flaws.push("boxes or labels overlap");
  for (const { a, b, path } of layout.wans) {
    const points = path
      .slice(1)
      .flatMap((to, place) => Array.from({ length: 21 }, (_, step) => between(path[place], to, step / 20)));
    if ([layout.client, ...homes, ...cards].some((box) => points.some((point) => gapTo(shrunk(box), point) === 0)))
      flaws.push(`the link from ${a} to ${b} crosses a box`);
  }
  return flaws;
}

const flawsEverywhere = (kind, counts) =>
  spaces.flatMap((space) =>
    flawsOf(topology(kind, counts), space).map((flaw) => `${counts} in ${space.width}×${space.height}: ${flaw}`),
  );

test("one cluster of any size is drawn clear", () => {
  expect(Array.from({ length: 33 }, (_, less) => flawsEverywhere("separate", [less + 1])).flat()).toEqual([]);
});

test.each(["stretched", "federated", "separate", "mirrored", "replicated"])(
  "%s datacenters are drawn clear",
  (kind) => {
    expect(spreads.flatMap((counts) => flawsEverywhere(kind, counts))).toEqual([]);
  },
);

test.each(["stretched", "federated", "separate", "replicated"])(
  "more %s datacenters than the sandbox has still get seats",
  (kind) => {
    const { shapes, routes } = topology(kind, Array(9).fill(3));
    for (const space of spaces) expect(arrange(shapes, routes, space).seats.size).toBe(27);
  },
);

test("the usual topologies need no scrolling, and five members keep their full size", () => {
  const usual = [
    ["separate", [3]],
    ["separate", [5]],
    ["separate", [27]],
    ["stretched", [2, 2]],
    ["stretched", [2, 2, 1]],
    ["federated", [3, 3, 3]],
    ["mirrored", [3, 3]],
  ];
  for (const [kind, counts] of usual) {
    const { shapes, routes } = topology(kind, counts);
    for (const space of spaces.slice(0, 4))
      expect(arrange(shapes, routes, space).height, `${kind} ${counts} ${space.width}`).toBeCloseTo(space.height);
  }
  expect(arrange(topology("separate", [5]).shapes, [], { width: 740, height: 260 }).seats.get("a0").radius).toBe(25);
});

test("in a low space, three members stand far enough apart for a label on each link", () => {
  for (const space of [
    { width: 650, height: 175 },
    { width: 342, height: 210 },
  ]) {
    const { seats, height } = arrange(topology("separate", [3]).shapes, [], space);
    expect(height).toBeCloseTo(space.height);
    for (const [a, b] of pairsOf([...seats.values()]))
      expect(Math.hypot(a.x - b.x, a.y - b.y) - 2 * ringRadius(a)).toBeGreaterThan(44);
  }
});

test("on a short phone, the top one of three members is clear of the link below it", () => {
  for (let height = 202; height <= 260; height += 4) {
    const { seats } = arrange(topology("separate", [3]).shapes, [], { width: 342, height });
    const [left, top] = seats.values();
    expect(left.y - top.y, `at ${height}`).toBeGreaterThan(ringRadius(top));
  }
});

test("long names stay distinct when shortened", () => {
  const names = ["node-1", "node-2", "node-12"].map((name) => fittingName(name, 25, 9.5));
  expect(new Set(names).size).toBe(3);
});
