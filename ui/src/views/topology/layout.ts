import type { ClusterEvent } from "../../generated/protocol";
import type { Size } from "../shared/use-size";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point, Size {}

export interface Seat extends Point {
  radius: number;
  /** Where its label goes: away from the links, which all run inwards. */
  label: "above" | "below" | "left" | "right";
}

export interface Layout extends Size {
  client: Box;
  boxes: Map<string, Box>;
  seats: Map<string, Seat>;
  /** The links between datacenters, and the cards of replicators by route. */
  wans: { a: string; b: string; ends: [Point, Point] }[];
  cards: Map<string, Box>;
  /** The lines that join mirrored clusters. A mirror is a client, so they take no faults. */
  feeds: Layout["wans"];
}

export const margin = 12;
export const clientSize: Size = { width: 100, height: 44 };
/** Below this width the client sits under the clusters, not beside them. */
const narrow = 520;

/** Places the client and each cluster's box. The result is taller than the space if it must be. */
export function layOut(clusters: readonly ClusterEvent[], space: Size): Layout {
  const beside = space.width >= narrow;
  const left = beside ? Math.min(clientSize.width + 90, space.width * 0.25) : margin;
  const below = beside ? 0 : clientSize.height + margin;
  const room = space.width - left - margin;
  const rows: ClusterEvent[][] = [];
  for (const cluster of clusters) {
    const row = rows.at(-1);
    if (row && leastWidth([...row, cluster]) <= room + margin) row.push(cluster);
    else rows.push([cluster]);
  }
  const least = rows.map((row) => Math.max(...row.map(({ members }) => leastHeight(members.length))));
  const needed = least.reduce((sum, height) => sum + height + margin, margin + below);
  const spare = Math.max(0, space.height - needed) / rows.length;

  const [boxes, seats] = [new Map<string, Box>(), new Map<string, Seat>()];
  let y = margin;
  for (const [number, row] of rows.entries()) {
    const height = (least[number] ?? 0) + spare;
    let x = left;
    for (const cluster of row) {
      const { name, members } = cluster;
      const box = { x, y, width: ((room + margin) * leastWidth([cluster])) / leastWidth(row) - margin, height };
      x += box.width + margin;
      boxes.set(name, box);
      for (const [place, member] of members.entries()) seats.set(member, seat(box, place, members.length));
    }
    y += height + margin;
  }
  const client = beside
    ? { x: margin + 4, y: margin + ((least[0] ?? 0) + spare) * 0.47 - clientSize.height / 2 }
    : { x: (space.width - clientSize.width) / 2, y };
  return {
    width: space.width,
    height: y + below,
    client: { ...clientSize, ...client },
    boxes,
    seats,
    wans: [],
    feeds: [],
    cards: new Map(),
  };
}

function leastHeight(members: number): number {
  if (members <= 2) return 140;
  return members <= 4 ? 200 : members <= 6 ? 240 : 280;
}

function leastWidth(row: readonly ClusterEvent[]): number {
  return row.reduce((sum, { members }) => sum + (members.length <= 4 ? 250 : members.length <= 6 ? 320 : 400), 0);
}

/** Members sit on a ring with a flat bottom, clockwise from the lower left. */
export function seat(box: Box, place: number, count: number): Seat {
  const cramped = count > 6 || box.width < (count > 4 ? 480 : 360);
  const radius = box.height < leastHeight(count) || (count > 6 && box.width < 300) ? 17 : cramped ? 21 : 26;
  const angleOf = (index: number): number => Math.PI / 2 + ((2 * index + 1) * Math.PI) / count;
  const angles = Array.from({ length: count }, (_, index) => angleOf(index));
  const [highest, lowest] = [Math.min(...angles.map(Math.sin)), Math.max(...angles.map(Math.sin))];
  const widest = Math.max(...angles.map(Math.cos), 0.01);
  const [top, bottom] = [box.y + 46 + radius, box.y + box.height - (radius > 17 ? 30 : 26) - radius];
  const sideLabels = count > 4 && box.width >= (radius > 17 ? 385 : 280);
  const reach = Math.min(
    box.width / 2 - radius - (sideLabels ? (radius > 21 ? 115 : 72) : 40),
    (bottom - top) * 1.25 + 20,
  );
  const [sin, cos] = [Math.sin(angleOf(place)), Math.cos(angleOf(place))];
  const down = count <= 2 ? 0.5 : (sin - highest) / (lowest - highest);
  const vertical = down < 0.5 ? "above" : "below";
  return {
    x: box.x + box.width / 2 + (count === 1 ? 0 : (cos / widest) * reach),
    y: top + down * (bottom - top),
    radius,
    label: sideLabels && down > 0.01 && down < 0.99 ? (cos < 0 ? "left" : "right") : vertical,
  };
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
