import { crowdOf } from "../views/topology/agent-places";
import {
  between,
  boxAround,
  bridgeLabel,
  centreOf,
  distance,
  labelBox,
  overlap,
  pairsOf,
  ringRadius,
} from "../views/topology/layout";
import { membersIn } from "../views/topology/shape";

export const within = (inner, outer) =>
  Math.min(
    inner.x - outer.x,
    inner.y - outer.y,
    outer.x + outer.width - inner.x - inner.width,
    outer.y + outer.height - inner.y - inner.height,
  ) > -0.1;
const bodyOf = (box) => ({ ...box, y: box.y + box.header, height: box.height - box.header });
const shrunk = (box) => ({ x: box.x + 1, y: box.y + 1, width: box.width - 2, height: box.height - 2 });
const gapTo = (box, { x, y }) =>
  Math.hypot(Math.max(box.x - x, 0, x - box.x - box.width), Math.max(box.y - y, 0, y - box.y - box.height));

/** A cluster's members, its client agents, and the place that stands for the rest of those. */
const seatedIn = (shape) => [
  ...membersIn(shape),
  ...(shape.agents?.names ?? []),
  ...(shape.agents?.hasCrowd ? [crowdOf(shape.name)] : []),
];

/** What is wrong with a layout of the topology. */
export function flawsOf(contents, layout) {
  const unseated = contents.shapes.flatMap(seatedIn).filter((name) => !layout?.seats.has(name));
  if (unseated.length > 0) return [`${unseated} have no seats`];
  return [...seatFlaws(contents, layout), ...cutFlaws(contents, layout), ...boxFlaws(contents, layout)];
}

/** The boxes round a member, from the innermost. */
function boxesOf(name, shape, layout) {
  return [
    layout.regions.find(({ members }) => members.includes(name))?.box,
    layout.sides.find(({ side }) => membersIn(side).includes(name))?.box,
    layout.boxes.get(shape.name),
  ].filter(Boolean);
}

function* seatFlaws({ shapes }, layout) {
  for (const shape of shapes) {
    for (const name of seatedIn(shape)) {
      const seat = layout.seats.get(name);
      const parts = [
        boxAround(seat, { width: 2 * ringRadius(seat), height: 2 * ringRadius(seat) }),
        labelBox(seat) ?? [],
      ];
      const boxes = boxesOf(name, shape, layout);
      if (boxes.length === 0) yield `${name} is in no box`;
      if (!boxes.every((box) => parts.flat().every((part) => within(part, bodyOf(box))))) yield `${name} sticks out`;
    }
  }
  for (const [[a, first], [b, second]] of pairsOf([...layout.seats])) {
    const [one, other] = [labelBox(first), labelBox(second)];
    if (distance(first, second) < ringRadius(first) + ringRadius(second) + 2) yield `${a} touches ${b}`;
    if (
      (one && gapTo(one, second) < ringRadius(second)) ||
      (other && gapTo(other, first) < ringRadius(first)) ||
      (one && other && overlap(one, other))
    )
      yield `the labels of ${a} and ${b} are not clear`;
  }
}

/** Each group is parted from the next by a cut, and no cut passes through a group. */
function* cutFlaws({ shapes }, layout) {
  for (const { name, sides } of shapes) {
    const cuts = layout.cuts.filter(({ cluster }) => cluster === name);
    const groups = sides.filter(({ isDown }) => !isDown);
    if (cuts.length !== Math.max(groups.length - 1, 0)) yield `${name} has ${cuts.length} cuts`;
    for (const { room, sides: parted } of cuts) {
      const axis = room.height > room.width ? "x" : "y";
      const [before, after] = parted.map((side) => membersIn(side).map((member) => layout.seats.get(member)[axis]));
      const line = centreOf(room)[axis];
      if (Math.max(...before) > line || Math.min(...after) < line) yield "a cut is not between its sides";
      if (layout.sides.some(({ box }) => overlap(shrunk(box), room))) yield "a cut passes through a side";
    }
  }
}

function* boxFlaws({ shapes, routes }, layout) {
  const [{ sites, sides }] = shapes;
  const joined = shapes.length === 1 ? sites.length : shapes.filter(({ product }) => product === "consul").length;
  const isPlain = sides.length === 0 && (shapes.length === 1 || layout.regions.length === 0);
  if (isPlain && joined <= 6 && layout.wans.length !== (joined * (joined - 1)) / 2) yield "a WAN link is missing";
  if (layout.cards.size !== routes.length) yield "a card is missing";
  if (layout.wans.some(({ label }) => !label)) yield "a WAN link has no room for a label";
  const homes = new Set(shapes.flatMap((shape) => membersIn(shape).map((name) => boxesOf(name, shape, layout)[0])));
  const labels = layout.wans.flatMap(({ label }) => (label ? boxAround(label, bridgeLabel) : []));
  const cards = [...layout.cards.values()];
  const things = [...layout.clientAreas, ...homes, ...cards.map((card) => ({ ...card, height: 64 })), ...labels];
  if (!things.every((thing) => within(thing, { x: 0, y: 0, ...layout }))) yield "something is outside the picture";
  if (pairsOf(things).some(([a, b]) => overlap(a, b))) yield "boxes or labels overlap";
  for (const { a, b, path } of layout.wans) {
    const points = path
      .slice(1)
      .flatMap((to, place) => Array.from({ length: 21 }, (_, step) => between(path[place], to, step / 20)));
    if ([...homes, ...cards].some((box) => points.some((point) => gapTo(shrunk(box), point) === 0)))
      yield `the link from ${a} to ${b} crosses a box`;
  }
}
