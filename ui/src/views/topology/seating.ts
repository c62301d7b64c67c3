import type { Size } from "../shared/use-size";
import {
  type Box,
  distance,
  distanceToLine,
  labelBox,
  overlap,
  type Point,
  pairsOf,
  ringRadius,
  type Seat,
} from "./layout";
import { lineHeightOf, type Style } from "./styles";

/** A cluster of up to this many has every link drawn. */
export const mostMeshed = 7;
const heightStep = 4;
const tallestRing = 420;

/** Seats a group in the least height that a width allows, or spreads it over more. */
export interface Seating {
  height: number;
  spread(area: Box): Seat[];
}

/** A layout tries many plans, which ask about the same few widths again and again. */
const known = new Map<string, Seating | undefined>();
const mostKnown = 5000;

export function seatingFor(count: number, width: number, style: Style): Seating | undefined {
  const key = `${count} ${width} ${Object.values(style)}`;
  if (known.size > mostKnown) known.clear();
  if (!known.has(key)) known.set(key, findSeating(count, width, style));
  return known.get(key);
}

function findSeating(count: number, width: number, style: Style): Seating | undefined {
  const rows = count > style.rowsAbove ? rowsFor(count, width, style) : undefined;
  const ringed = count <= 9 || style.labelLines === 0;
  const highest = rows?.height ?? tallestRing;
  const ringIn = (area: Box, least: number): Seat[] | undefined => {
    for (let height = Math.min(area.height, width * 1.3 + 40); ringed; height = Math.max(least, height - heightStep)) {
      const seats = ring(count, { width, height }, style);
      if (seats)
        return seats.map((seat) => ({ ...seat, x: seat.x + area.x, y: seat.y + area.y + (area.height - height) / 2 }));
      if (height <= least) break;
    }
    return undefined;
  };
  const fits = (height: number): boolean => ring(count, { width, height }, style) !== undefined;
  let [low, height] = [0, Math.min(highest, width * 1.3 + 40)];
  if (ringed && fits(height)) {
    while (height - low > 2) {
      const middle = (low + height) / 2;
      if (fits(middle)) height = middle;
      else low = middle;
    }
    return { height, spread: (area) => ringIn(area, height) ?? [] };
  }
  if (rows) return { height: rows.height, spread: (area) => ringIn(area, rows.height) ?? rows.spread(area) };
  // Where no ring fits the width, the densest style has rows as its last resort.
  return !style.hasRoles && Number.isFinite(style.rowsAbove) ? rowsFor(count, width, style) : undefined;
}

/** A member with its countdown and its halo, or with its badge. */
function reachOf({ radius }: Pick<Style, "radius">): number {
  return Math.max(ringRadius({ radius }) + 2, 22);
}

function seatAt({ x, y }: Point, label: Seat["label"], style: Style): Seat {
  const { radius, labelWidth, labelLines } = style;
  return { x, y, radius, label, labelWidth, labelHeight: labelLines * lineHeightOf(style) };
}

function rowsFor(count: number, width: number, style: Style): Seating | undefined {
  const { labelWidth, labelLines } = style;
  const reach = reachOf(style);
  const cell = { width: Math.max(2 * reach, labelWidth + 2), height: 2 * reach + labelLines * lineHeightOf(style) };
  if (width < cell.width) return undefined;
  const fewest = Math.ceil(count / Math.floor(width / cell.width));
  const spread = (area: Box): Seat[] => {
    const squarest = Math.round(Math.sqrt((count * area.height * cell.width) / (width * cell.height)));
    const columns = Math.ceil(count / Math.max(fewest, Math.min(squarest, Math.floor(area.height / cell.height))));
    const rows = Math.ceil(count / columns);
    const [across, down] = [Math.min(width / columns, 2 * cell.width), Math.min(area.height / rows, 2 * cell.height)];
    return Array.from({ length: count }, (_, place) => {
      const row = Math.floor(place / columns);
      const inRow = Math.min(columns, count - row * columns);
      const x = area.x + width / 2 + ((place % columns) - (inRow - 1) / 2) * across;
      const y = area.y + area.height / 2 + (row - (rows - 1) / 2) * down - cell.height / 2 + reach;
      return seatAt({ x, y }, labelLines > 0 ? "below" : "none", style);
    });
  };
  return { height: fewest * cell.height, spread };
}

/** Chooses a label's side from a member's place, which runs from -1 to 1 both ways. */
type Labelling = (place: Point) => Seat["label"];

/** The first leaves the way to the clients free. Another is taken only if its ring is clearly more open. */
const labellings: Labelling[] = [
  ({ y }) => (y < 0 ? "above" : "below"),
  ({ x }) => (x < 0 ? "left" : "right"),
  ({ x, y }) => (x === 0 && y < 0 ? "right" : y < 0 ? "above" : "below"),
  ({ x, y }) => (Math.abs(y) < 0.99 ? (x < 0 ? "left" : "right") : y < 0 ? "above" : "below"),
];

/** The most open ring that fits a space, if any does. */
function ring(count: number, space: Size, style: Style): Seat[] | undefined {
  const shapes = count === 2 ? pairs(space) : [count > 9 ? oval(count, space) : polygon(count)];
  let best: Seat[] | undefined;
  let toBeat = 2 * style.radius + style.gap;
  for (const shape of shapes) {
    for (const labelling of style.labelLines > 0 ? labellings : [(): "none" => "none"]) {
      const seats = stretch(shape, labelling, space, style);
      if (!seats) continue;
      const nearest = Math.min(
        ...seats.map((seat, place) => distance(seat, seats[(place + 1) % count] ?? seat) || 999),
      );
      if (nearest <= toBeat || !labelsAreClear(seats) || !linksAreClear(seats)) continue;
      best = seats;
      toBeat = nearest * 1.3;
    }
    if (best) break;
  }
  return best;
}

/** Two members stand side by side in a low space, and one above the other in a tall one, if they can. */
function pairs({ width, height }: Size): Point[][] {
  const level = polygon(2);
  const upright = level.map(({ x }) => ({ x: 0, y: x }));
  return height > 0.7 * width ? [upright, level] : [level, upright];
}

/** A polygon with a flat bottom. It starts at the top or the top left, and goes down its left side first. */
function polygon(count: number): Point[] {
  const start = -Math.PI / 2 - (count % 2 === 0 ? Math.PI / count : 0);
  const angles = Array.from({ length: count }, (_, place) => start - (2 * place * Math.PI) / count);
  const [top, bottom] = [Math.min(...angles.map(Math.sin)), Math.max(...angles.map(Math.sin))];
  const widest = Math.max(...angles.map(Math.cos), 0.01);
  return angles.map((angle) => ({
    x: Math.round((Math.cos(angle) / widest) * 1000) / 1000,
    y: count <= 2 ? 0 : (2 * (Math.sin(angle) - top)) / (bottom - top) - 1,
  }));
}

/** Even steps round an oval. Even angles would crowd its ends. */
function oval(count: number, { width, height }: Size): Point[] {
  const samples = 240;
  const at = (sample: number): Point => {
    const angle = Math.PI / 2 + (2 * Math.PI * sample) / samples;
    return { x: Math.cos(angle), y: Math.sin(angle) };
  };
  let length = 0;
  const lengths = Array.from({ length: samples }, (_, sample) => {
    const { x, y } = at(sample + 0.5);
    length += Math.hypot(y * (width - 36), x * (height - 36));
    return length;
  });
  return Array.from({ length: count }, (_, place) => {
    const wanted = ((place + 0.5) / count) * length;
    const sample = lengths.findIndex((so) => so >= wanted);
    const [from, to] = [lengths[sample - 1] ?? 0, lengths[sample] ?? length];
    return at(sample + (wanted - from) / (to - from));
  });
}

/** Scales a shape as far as its members and their labels stay inside a space. */
function stretch(shape: Point[], labelling: Labelling, space: Size, style: Style): Seat[] | undefined {
  const { radius } = style;
  const reach = reachOf(style);
  const parts = shape.map((place) => {
    const seat = seatAt({ x: 0, y: 0 }, labelling(place), style);
    const { x, y, width, height } = labelBox(seat) ?? { x: 0, y: 0, width: 0, height: 0 };
    const [left, right] = [Math.max(reach, -x), Math.max(reach, x + width)];
    return { place, seat, left, right, up: Math.max(reach, -y), down: Math.max(reach, y + height) };
  });
  const [above, below] = [
    Math.max(...parts.map(({ place, up }) => (place.y < -0.99 || shape.length < 3 ? up : reach))),
    Math.max(...parts.map(({ place, down }) => (place.y > 0.99 || shape.length < 3 ? down : reach))),
  ];
  // A shape with no width has all its labels on one side, so it stands off centre.
  const upright = shape.every(({ x }) => x === 0);
  const middle = space.width / 2 + (upright ? Math.min(...parts.map(({ left, right }) => left - right)) / 2 : 0);
  let tall = Math.min((space.height - above - below) / 2, upright ? 3 * radius : 170);
  const room = parts.flatMap(({ place: { x }, left, right }) =>
    x === 0 ? [] : (middle - (x < 0 ? left : right)) / Math.abs(x),
  );
  // In a low space a polygon spreads sideways, so that its links keep room for their labels.
  const wide = Math.min(
    ...room,
    shape.length > 9
      ? space.width
      : shape.length === 2
        ? 4.5 * radius
        : Math.max(tall * 1.5 + 1.6 * radius, Math.min(5 * tall, Math.max(6.5 * radius, 150))),
  );
  // A polygon in a narrow space would turn into a spike.
  if (!upright && shape.length <= 9) tall = Math.min(tall, wide * 1.25);
  const seats: Seat[] = [];
  for (const { place, seat, left, right, up, down } of parts) {
    const [x, y] = [middle + place.x * wide, (space.height + above - below) / 2 + place.y * tall];
    const outside = Math.max(left - x, x + right - space.width, up - y, y + down - space.height);
    if (outside > 0.01 || tall < 0 || wide < 0) return undefined;
    seats.push({ ...seat, x, y });
  }
  return seats;
}

/** Whether no link passes through a member, where it would seem to end. Larger rings draw few of their links. */
function linksAreClear(seats: Seat[]): boolean {
  if (seats.length > mostMeshed) return true;
  return pairsOf(seats).every(([a, b]) =>
    seats.every((seat) => seat === a || seat === b || distanceToLine(seat, a, b) >= seat.radius + 4),
  );
}

function labelsAreClear(seats: Seat[]): boolean {
  const covers = (box: Box | undefined, seat: Seat): boolean =>
    box !== undefined &&
    Math.hypot(
      Math.max(box.x - seat.x, 0, seat.x - box.x - box.width),
      Math.max(box.y - seat.y, 0, seat.y - box.y - box.height),
    ) < reachOf(seat);
  return pairsOf(seats).every(([a, b]) => {
    const [first, second] = [labelBox(a), labelBox(b)];
    return (
      distance(a, b) >= Math.max(2 * ringRadius(a) + 3, 2 * reachOf(a)) &&
      !covers(first, b) &&
      !covers(second, a) &&
      !(first && second && overlap(first, second))
    );
  });
}
