import type { Size } from "../shared/use-size";
import type { Side } from "./shape";
import type { Style } from "./styles";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point, Size {}

/** A box whose top, of the height `header`, is kept for its heading. */
export interface Headed extends Box {
  header: number;
}

export interface Seat extends Point {
  radius: number;
  /** Where its label goes: away from the links. The smallest members have a badge instead. */
  label: "above" | "below" | "left" | "right" | "none";
  labelWidth: number;
  labelHeight: number;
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
  /** Where a cut passes through a site, each side has a region with its own members. */
  members: string[];
  box: Headed;
}

/** The gap between two sides of a split cluster. */
export interface Cut {
  cluster: string;
  sides: [Side, Side];
  room: Box;
}

export interface Layout extends Size {
  style: Style;
  /** Where the cards of clients may stand. */
  clientAreas: (Box & { isColumn: boolean })[];
  boxes: Map<string, Headed>;
  sides: { cluster: string; side: Side; box: Headed }[];
  cuts: Cut[];
  regions: Region[];
  seats: Map<string, Seat>;
  /** The links between datacenters, and between the sites of a stretched cluster, with the members at each end. */
  wans: (Bridge & { members?: [string[], string[]] })[];
  /** The cards of replicators, by route. */
  cards: Map<string, Box>;
  /** The lines that join mirrored clusters. A mirror is a client, so they take no faults. */
  feeds: Point[][];
  /** The short lines from cards to the clusters that they stand before. */
  stubs: Point[][];
}

export const bridgeLabel: Size = { width: 70, height: 20 };

/** The room for the word at the end of a cut. */
export function cutLabelBox({ room }: Cut): Box {
  const size = { width: 26, height: 16 };
  const { x, y } = centreOf(room);
  if (room.height > room.width) return boxAround({ x, y: room.y + room.height - size.height / 2 }, size);
  return boxAround({ x: room.x + room.width - size.width / 2, y }, size);
}

/** How far from a member's middle its countdown runs. */
export function ringRadius({ radius }: Pick<Seat, "radius">): number {
  return radius + (radius > 18 ? 5 : 3.5);
}

/** The room that a member's label may fill. */
export function labelBox(seat: Seat): Box | undefined {
  const { x, y, label, labelWidth: width, labelHeight } = seat;
  const away = ringRadius(seat) + 2;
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

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/** How far a point is from the nearest point of a straight line between two others. */
export function distanceToLine(point: Point, from: Point, to: Point): number {
  const product = (point.x - from.x) * (to.x - from.x) + (point.y - from.y) * (to.y - from.y);
  const share = product / (distance(from, to) ** 2 || 1);
  return distance(point, between(from, to, Math.min(Math.max(share, 0), 1)));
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
