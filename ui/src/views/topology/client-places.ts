import {
  type Box,
  between,
  centreOf,
  distance,
  type Layout,
  labelBox,
  type Point,
  ringRadius,
  type Seat,
  trimmed,
} from "./layout";

export interface ClientNeeds {
  count: number;
  /** The width of a card that holds the longest request. */
  width: number;
}

/** How the cards stand: in a column at one side of the clusters or at both, or in rows below them. */
export interface ClientRoom {
  where: "none" | "left" | "both" | "below";
  /** What is left for the clusters. */
  rest: Box;
  /** The least height of the clusters' room, for the cards to fit beside it. */
  leastHeight: number;
  /** The width of a column, or the height of the rows. */
  depth: number;
}

export const cardHeight = 38;
const cardGap = 4;
const widestCard = 184;
const [wireBeside, wireBelow] = [26, 8];
/** From these widths on, cards stand at the left, and then at both sides. */
const [wide, wider] = [520, 780];

function lengthOf(cards: number): number {
  return cards * (cardHeight + cardGap) - cardGap;
}

export function roomForClients({ count, width }: ClientNeeds, area: Box, mayFlank: boolean): ClientRoom {
  if (count === 0) return { where: "none", rest: area, leastHeight: 0, depth: 0 };
  if (area.width < wide) {
    const columns = Math.max(Math.floor((area.width + cardGap) / (width + cardGap)), 2);
    const depth = lengthOf(Math.ceil(count / columns));
    return { where: "below", rest: { ...area, height: area.height - depth - wireBelow }, leastHeight: 0, depth };
  }
  const isFlanked = mayFlank && area.width >= wider;
  const depth = Math.min(Math.max(width, area.width < wider ? 124 : 146), widestCard);
  const taken = depth + wireBeside;
  const rest = { ...area, x: area.x + taken, width: area.width - (isFlanked ? 2 : 1) * taken };
  return { where: isFlanked ? "both" : "left", rest, leastHeight: lengthOf(count), depth };
}

export function clientAreasAround(room: Box, { where, rest, depth }: ClientRoom): Layout["clientAreas"] {
  const left = { ...room, x: room.x - wireBeside - depth, width: depth, isColumn: true };
  const right = { ...left, x: room.x + room.width + wireBeside };
  const below = { ...rest, y: room.y + room.height + wireBelow, height: depth, isColumn: false };
  return { none: [], left: [left], both: [left, right], below: [below] }[where];
}

/** A card for each request, as near as it can be to the member that was asked. */
export function placeClients(layout: Layout, members: readonly (string | undefined)[]): Box[] {
  const middle = { x: layout.width / 2, y: layout.height / 2 };
  const clients = members.map((name, number) => ({ number, seat: layout.seats.get(name ?? "") ?? middle }));
  const hasTwoAreas = layout.clientAreas.length > 1;
  const cards: Box[] = [];
  for (const [place, area] of layout.clientAreas.entries()) {
    // Cards in several rows are read as text is, so they keep the order in which they were sent.
    const isOneRow = area.height <= cardHeight;
    const here = clients
      .filter(({ seat }) => !hasTwoAreas || seat.x > middle.x + 1 === place > 0)
      .sort((a, b) => (area.isColumn ? a.seat.y - b.seat.y : Number(isOneRow) * (a.seat.x - b.seat.x)));
    const seats = here.map(({ seat }) => seat);
    const boxes = area.isColumn ? column(area, seats) : rows(area, seats);
    for (const [at, box] of boxes.entries()) cards[here[at]?.number ?? 0] = box;
  }
  return cards;
}

function column(area: Box, seats: Point[]): Box[] {
  let free = area.y;
  return seats.map((seat, place) => {
    const lowest = area.y + area.height - lengthOf(seats.length - place);
    const y = Math.min(Math.max(seat.y - cardHeight / 2, free), lowest);
    free = y + cardHeight + cardGap;
    return { x: area.x, y, width: area.width, height: cardHeight };
  });
}

function rows(area: Box, seats: Point[]): Box[] {
  const columns = Math.ceil(seats.length / Math.round((area.height + cardGap) / (cardHeight + cardGap)));
  const pitch = (area.width + cardGap) / columns;
  const width = Math.min(pitch - cardGap, seats.length === 1 ? 240 : widestCard);
  return seats.map((seat, place) => {
    const left = area.x + (place % columns) * pitch;
    const x = Math.min(Math.max(seat.x - width / 2, left), left + pitch - cardGap - width);
    return { x, y: area.y + Math.floor(place / columns) * (cardHeight + cardGap), width, height: cardHeight };
  });
}

/** A curve from a card to a member: its start, the point that it bends towards, and its end. */
export type Wire = [Point, Point, Point];

export function pointOn([start, bend, end]: Wire, share: number): Point {
  return between(between(start, bend, share), between(bend, end, share), share);
}

const bends = [0, 0.2, -0.2, 0.4, -0.4];
const samples = Array.from({ length: 40 }, (_, step) => (step + 0.5) / 40);

/**
 * The straightest wire that is clear of the labels. There is none if each would seem to touch another member, or to
 * cross a cut or another cluster. The card names the member in any case.
 */
export function wireFor(layout: Layout, card: Box, member: string, cards: readonly Box[]): Wire | undefined {
  const seat = layout.seats.get(member);
  if (!seat) return undefined;
  const centre = centreOf(card);
  const isBelow = layout.clientAreas[0]?.isColumn === false;
  const start = isBelow
    ? { x: centre.x, y: card.y }
    : { x: card.x + (seat.x > centre.x ? card.width : 0), y: centre.y };
  const otherCards = cards.filter((other) => other !== card);
  return wireTo(layout, start, seat, otherCards);
}

/** The wire on which a client agent passes a request to a server. */
export function relayFor(layout: Layout, agent: string, server: string): Wire | undefined {
  const from = layout.seats.get(agent);
  const to = layout.seats.get(server);
  return from && to && wireTo(layout, trimmed(from, to, from.radius + 2, 0)[0], to, [], from);
}

function wireTo(layout: Layout, start: Point, seat: Seat, avoided: Box[], origin?: Seat): Wire | undefined {
  const others = [...layout.seats.values()].filter((other) => other !== seat && other !== origin);
  const foreign = [...layout.boxes.values()].filter((box) => !contains(box, seat));
  const solid = [...avoided, ...layout.cards.values(), ...layout.cuts.map(({ room }) => room), ...foreign];
  const labels = [...layout.seats.values()].flatMap((each) => labelBox(each) ?? []);
  const whole = { x: 0, y: 0, width: layout.width, height: layout.height };
  let best: { wire: Wire; crossings: number } | undefined;
  for (const share of bends) {
    const middle = between(start, seat, 0.5);
    const bend = { x: middle.x + (seat.y - start.y) * share, y: middle.y - (seat.x - start.x) * share };
    const wire: Wire = [start, bend, trimmed(bend, seat, 0, seat.radius)[1]];
    const points = samples.map((at) => pointOn(wire, at));
    const isBlocked = (point: Point): boolean =>
      !contains(whole, point) ||
      solid.some((box) => contains(box, point)) ||
      others.some((other) => distance(point, other) < ringRadius(other) + 3);
    if (points.some(isBlocked)) continue;
    const crossings = points.filter((point) => labels.some((box) => contains(box, point))).length;
    if (crossings === 0) return wire;
    if (!best || crossings < best.crossings) best = { wire, crossings };
  }
  return best?.wire;
}

function contains(box: Box, { x, y }: Point): boolean {
  return x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height;
}
