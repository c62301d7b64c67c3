import type { Size } from "../shared/use-size";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point, Size {}

export interface Seat extends Point {
  radius: number;
  /** Where its label goes: away from the links. The smallest members have a badge instead. */
  label: "above" | "below" | "left" | "right" | "none";
  labelWidth: number;
}

/** A line between two datacenters or sites. It stands for every link between their members. */
export interface Bridge {
  a: string;
  b: string;
  path: Point[];
  /** Where a pill of `bridgeLabel`'s size covers nothing. */
  label?: Point;
}

/** The part of a stretched cluster that is at one site. Members that were given no site have the site "". */
export interface Region {
  cluster: string;
  site: string;
  box: Box;
}

export interface Layout extends Size {
  client: Box;
  boxes: Map<string, Box>;
  regions: Region[];
  seats: Map<string, Seat>;
  /** The links between datacenters, and between the sites of a stretched cluster. */
  wans: (Bridge & { within?: string })[];
  /** The cards of replicators, by route. */
  cards: Map<string, Box>;
  /** The lines that join mirrored clusters. A mirror is a client, so they take no faults. */
  feeds: Point[][];
  /** The short lines from cards to the clusters that they stand before. */
  stubs: Point[][];
}

export const bridgeLabel: Size = { width: 56, height: 18 };
export const labelHeight = 13;

/** How far from a member's middle its countdown runs. */
export function ringRadius({ radius }: Pick<Seat, "radius">): number {
  return radius + (radius > 17 ? 5 : 3.5);
}

/** The room that a member's label may fill. */
export function labelBox(seat: Seat): Box | undefined {
  const { x, y, label, labelWidth: width } = seat;
  const away = ringRadius(seat) + 3;
  const corner = {
    above: { x: x - width / 2, y: y - away - labelHeight },
    below: { x: x - width / 2, y: y + away },
    left: { x: x - away - 4 - width, y: y - labelHeight / 2 },
    right: { x: x + away + 4, y: y - labelHeight / 2 },
    none: undefined,
  }[label];
  return corner && { ...corner, width, height: labelHeight };
}

export function centreOf({ x, y, width, height }: Box): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

export function boxAround({ x, y }: Point, { width, height }: Size): Box {
  return { x: x - width / 2, y: y - height / 2, width, height };
}

export function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

export function pairsOf<Item>(items: readonly Item[]): [Item, Item][] {
  return items.flatMap((a, place) => items.slice(place + 1).map((b): [Item, Item] => [a, b]));
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

export function between(from: Point, to: Point, share: number): Point {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** The part of a line that lies clear of what stands at its ends. */
export function trimmed(from: Point, to: Point, atStart: number, atEnd: number): [Point, Point] {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const scale = Math.min(1, (length * 0.8) / (atStart + atEnd));
  return [between(from, to, (atStart * scale) / length), between(from, to, 1 - (atEnd * scale) / length)];
}

/** Where a line from the middle of a box to a point leaves the box. */
export function edgeTowards(box: Box, point: Point): Point {
  const centre = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  const share = Math.min(box.width / 2 / Math.abs(point.x - centre.x), box.height / 2 / Math.abs(point.y - centre.y));
  return between(centre, point, Math.min(share, 1));
}
