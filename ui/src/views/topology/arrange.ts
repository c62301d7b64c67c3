import { textWidth } from "../shared/text";
import type { Size } from "../shared/use-size";
import { withAgents } from "./agent-places";
import { boardFor, type Join } from "./board";
import { type ClientNeeds, clientAreasAround, roomForClients } from "./client-places";
import { type Box, type Layout, pairsOf, sum } from "./layout";
import { type Drawn, framed, meshOf, ringPiece, sitesPiece } from "./pieces";
import { bridgesOn, stubsOf } from "./routing";
import { membersIn, type Route, type Shape } from "./shape";
import { sidesPiece } from "./sides";
import { mayRearrange, type Style, stylesFor } from "./styles";

/** All that a layout depends on, but for the space. */
export interface Contents {
  shapes: readonly Shape[];
  routes: readonly Route[];
  clients: ClientNeeds;
  /** It is a step's picture, and not the console's. */
  isFramed: boolean;
  /** Each member has a line for its revision or its hash. */
  hasDetail: boolean;
}

const margin = 8;

/** Draws members as large as the space allows. The result is taller than the space if it must be. */
export function arrange(contents: Contents, space: Size): Layout | undefined {
  let shortest: Layout | undefined;
  for (const style of stylesOf(contents)) {
    const layout = arrangeIn(style, contents, space);
    if (layout && fitsIn(layout, space)) return layout;
    if (layout && layout.height < (shortest?.height ?? Number.POSITIVE_INFINITY)) shortest = layout;
  }
  return shortest;
}

export function fitsIn(layout: Layout, space: Size): boolean {
  return layout.height <= space.height + 0.5;
}

/** The least height that holds the picture, and the height that it asks for: enough for labels, within reason. */
export function heightsFor(contents: Contents, width: number): { least: number; wanted: number } {
  const heights = stylesOf(contents)
    .filter(({ radius }) => radius <= 21)
    .flatMap((style) => arrangeIn(style, contents, { width, height: 0 })?.height ?? []);
  const least = Math.min(...heights, 420);
  return { least, wanted: Math.max(224, heights.find((height) => height <= 380) ?? least) };
}

function stylesOf({ shapes, isFramed, hasDetail }: Contents): Style[] {
  return stylesFor(shapes.flatMap(membersIn), isFramed, hasDetail);
}

function arrangeIn(style: Style, contents: Contents, space: Size): Layout | undefined {
  const { shapes, routes } = contents;
  const hub = shapes.find(({ name }) => name === routes[0]?.source) ?? shapes[0];
  if (!hub) return undefined;
  const layout = blank(space, style);
  const ordered = [hub, ...shapes.filter((shape) => shape !== hub)];
  const pieces = ordered.map((shape) => clusterPiece(shape, contents, layout));
  for (const { route, source, destination } of routes) {
    const [host, peer] = destination === hub.name ? [source, destination] : [destination, source];
    pieces.find(({ name }) => name === host)?.cards.push({ route, peer });
  }

  const area = { x: margin, y: margin, width: space.width - 2 * margin, height: space.height - 2 * margin };
  const mayFlank = contents.isFramed && (shapes.length === 1 || shapes.flatMap(membersIn).length <= 6);
  const clientRoom = roomForClients(contents.clients, area, mayFlank);
  const room = narrowed(clientRoom.rest, widestFor(contents));
  const { federated, mirrored } = joinsOf(ordered, routes);
  const joins = [...federated, ...mirrored];
  const board = boardFor(pieces, joins, room, mayRearrange(style));
  if (!board) return undefined;

  for (const spot of board.spots) {
    pieces.find((piece) => piece === spot.piece)?.draw(spot.box);
    layout.stubs.push(...stubsOf(board, spot));
    for (const [place, card] of spot.cards.entries()) layout.cards.set(spot.piece.cards[place]?.route ?? "", card);
  }
  const ageOf = (cluster: string): number => shapes.findIndex(({ name }) => name === cluster);
  for (const bridge of bridgesOn(board, joins)) {
    const { a, b } = bridge;
    if (!isJoined(federated, a, b)) layout.feeds.push(bridge.path);
    // A datacenter's link is named in the order in which the two were made.
    else layout.wans.push(ageOf(a) < ageOf(b) ? bridge : { ...bridge, a: b, b: a });
  }
  const height = Math.max(board.height, clientRoom.leastHeight);
  layout.clientAreas = clientAreasAround({ ...room, height }, clientRoom);
  layout.height = height + area.height - room.height + 2 * margin;
  return layout;
}

function blank(space: Size, style: Style): Layout {
  return {
    ...space,
    style,
    clientAreas: [],
    boxes: new Map(),
    sides: [],
    cuts: [],
    regions: [],
    seats: new Map(),
    wans: [],
    cards: new Map(),
    feeds: [],
    stubs: [],
  };
}

/** A step's picture stays in the middle of a wide space, where the eye takes it in at once. */
function widestFor({ shapes, routes, isFramed }: Contents): number {
  if (!isFramed) return Number.POSITIVE_INFINITY;
  const rings = shapes.flatMap(({ sites, sides }) => (sides.length > 0 ? sides.flatMap((side) => side.sites) : sites));
  const forAgents = shapes.map(({ sites, agents }) => (agents ? (sites.length > 0 ? 100 : 360) : 0));
  return sum(rings.map(({ members }) => 320 + 70 * members.length)) + 200 * routes.length + sum(forAgents);
}

function narrowed(box: Box, widest: number): Box {
  const width = Math.min(box.width, widest);
  return { ...box, x: box.x + (box.width - width) / 2, width };
}

function isJoined(joins: Join[], a: string, b: string): boolean {
  return joins.some((join) => join.includes(a) && join.includes(b));
}

function joinsOf(shapes: Shape[], routes: readonly Route[]): { federated: Join[]; mirrored: Join[] } {
  // Only servers talk across the WAN.
  const datacenters = shapes.filter(({ product, sites }) => product === "consul" && sites.length > 0);
  const federated = meshOf(datacenters.map(({ name }) => name));
  const copies = routes.map(({ source, destination }): Join => [source, destination]);
  const mirrored = pairsOf(shapes.map(({ name }) => name)).filter(
    (ends) => isJoined(copies, ...ends) && !isJoined(federated, ...ends),
  );
  return { federated, mirrored };
}

function clusterPiece(shape: Shape, { shapes, isFramed }: Contents, layout: Layout): Drawn {
  const { name, product, sites, sides, agents } = shape;
  const isSplit = sides.length > 0;
  const peopled = (servers: Drawn): Drawn => (agents ? withAgents(servers, agents, layout) : servers);
  // A step that shows one split cluster needs only the headings of its sides.
  if (isSplit && isFramed && shapes.length === 1) return peopled(sidesPiece(shape, layout));
  const header = (width: number): number => {
    // A narrow box in the console has its release on a second line.
    const isOneLine = isFramed || name === product || textWidth(name, { size: 13, bold: true }) + 200 <= width;
    return isOneLine ? layout.style.fontSize + 13 : 41;
  };
  let body = ringPiece(name, membersIn(shape), layout);
  if (isSplit) body = sidesPiece(shape, layout);
  else if (sites.length > 1) body = sitesPiece(name, sites, layout);
  else if (sites.length === 0) body = { ...body, heightFor: () => 0 };
  return framed(peopled(body), { header, leastWidth: 92 }, (box) => layout.boxes.set(name, box));
}
