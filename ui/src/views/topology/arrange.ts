import type { Replica } from "../../state/replication";
import type { World } from "../../state/world";
import type { Size } from "../shared/use-size";
import { boardFor, type Join, type Piece } from "./board";
import { type Box, boxAround, centreOf, type Layout, pairsOf } from "./layout";
import { bridgesOn, stubsOf } from "./routing";
import { type Seating, type Style, seatingFor, styles } from "./seating";
import { textWidth } from "./text";

/** All that a cluster's picture depends on. One with more than one site is stretched. */
export interface Shape {
  name: string;
  product: string;
  sites: { name: string; members: string[] }[];
}

export type Route = Pick<Replica, "route" | "source" | "destination">;

const margin = 8;
const padding = 6;
const clientSize: Size = { width: 100, height: 44 };
/** The client, and the pill under it that says how its request ended. */
const clientRoom: Size = { width: 112, height: 68 };
/** Below this width the client sits under a lone cluster, not beside it. */
const narrow = 480;
/** Below this height a client under a cluster leaves room for its pill and no more. */
const low = 280;
/** Among more pieces than this only neighbours are joined, as there is no room for the lanes. */
const mostMeshed = 6;
export const regionHeader = 20;

export function shapesOf(world: World): Shape[] {
  return world.clusters.map((cluster) => {
    const sites = new Map<string, string[]>();
    for (const { name, process } of world.membersOf(cluster)) {
      sites.set(process.site ?? "", [...(sites.get(process.site ?? "") ?? []), name]);
    }
    return {
      name: cluster.name,
      product: cluster.product,
      sites: [...sites].map(([name, members]) => ({ name, members })),
    };
  });
}

/** A narrow box has its product on a second line. */
export function headerHeight({ name, product }: Pick<Shape, "name" | "product">, width: number): number {
  return name === product || textWidth(name, 12.5) + 180 <= width ? 26 : 37;
}

/** Draws members as large as the space allows. The result is taller than the space if it must be. */
export function arrange(shapes: readonly Shape[], routes: readonly Route[], space: Size): Layout {
  let layout = blank(space);
  for (const style of styles) {
    layout = arrangeIn(style, shapes, routes, space) ?? layout;
    if (layout.seats.size > 0 && layout.height <= space.height + 0.5) break;
  }
  return layout;
}

/** The height that the picture asks for: enough for labelled members, within reason. */
export function wantedHeight(shapes: readonly Shape[], routes: readonly Route[], width: number): number {
  const heights = styles.slice(1).map((style) => arrangeIn(style, shapes, routes, { width, height: 0 })?.height ?? 999);
  return Math.max(224, heights.find((height) => height <= 380) ?? Math.min(...heights, 420));
}

function blank(space: Size): Layout {
  const client = { ...clientSize, x: margin, y: margin };
  return {
    ...space,
    client,
    boxes: new Map(),
    regions: [],
    seats: new Map(),
    wans: [],
    cards: new Map(),
    feeds: [],
    stubs: [],
  };
}

interface Drawn extends Piece {
  draw(box: Box): void;
}

function arrangeIn(style: Style, shapes: readonly Shape[], routes: readonly Route[], space: Size): Layout | undefined {
  const layout = blank(space);
  const area = { x: margin, y: margin, width: space.width - 2 * margin, height: space.height - 2 * margin };
  const hub = shapes.find(({ name }) => name === routes[0]?.source) ?? shapes[0];
  if (!hub) return undefined;
  const ordered = [hub, ...shapes.filter((shape) => shape !== hub)];
  const pieces = ordered.map((shape) => clusterPiece(shape, style, layout));
  for (const { route, source, destination } of routes) {
    const [host, peer] = destination === hub.name ? [source, destination] : [destination, source];
    pieces.find(({ name }) => name === host)?.cards.push({ route, peer });
  }

  // Round a lone cluster the client's wire stays, and needs room for its pill.
  const [lone, beside] = [shapes.length === 1, space.width >= narrow];
  const wire = !lone ? 0 : beside ? (space.width < 600 ? 58 : 76) : space.height > 0 && space.height < low ? 26 : 58;
  const aside = !lone
    ? { width: 0, height: 0 }
    : beside
      ? { width: clientSize.width + wire, height: 0 }
      : { width: 0, height: clientSize.height + wire };
  const client: Drawn = {
    name: "",
    weight: 0,
    fixed: clientRoom,
    cards: [],
    heightFor: (width) => (width < clientSize.width - margin ? Number.POSITIVE_INFINITY : clientRoom.height),
    draw(box) {
      const { x, y } = centreOf(box);
      layout.client = boxAround({ x, y: y - (clientRoom.height - clientSize.height) / 2 }, clientSize);
    },
  };

  const federated = meshOf(ordered.filter(({ product }) => product === "consul").map(({ name }) => name));
  const isFederated = (a: string, b: string): boolean => federated.some((join) => join.includes(a) && join.includes(b));
  const mirrored = pairsOf(ordered.map(({ name }) => name)).filter(
    (ends) =>
      !isFederated(...ends) &&
      routes.some(
        ({ source, destination }) => source !== destination && ends.includes(source) && ends.includes(destination),
      ),
  );
  const [all, joins] = [lone ? pieces : [client, ...pieces], [...federated, ...mirrored]];
  const room = {
    x: area.x + aside.width,
    y: area.y,
    width: area.width - aside.width,
    height: area.height - aside.height,
  };
  const board = boardFor(all, joins, room);
  if (!board) return undefined;

  for (const spot of board.spots) {
    all.find((piece) => piece === spot.piece)?.draw(spot.box);
    layout.stubs.push(...stubsOf(board, spot));
    for (const [place, card] of spot.cards.entries()) layout.cards.set(spot.piece.cards[place]?.route ?? "", card);
  }
  for (const bridge of bridgesOn(board, joins)) {
    if (!isFederated(bridge.a, bridge.b)) layout.feeds.push(bridge.path);
    // A datacenter's link is named in the order in which the two were made.
    else if (shapes.findLast(({ name }) => name === bridge.a || name === bridge.b)?.name === bridge.b)
      layout.wans.push(bridge);
    else layout.wans.push({ ...bridge, a: bridge.b, b: bridge.a });
  }
  layout.height = board.height + aside.height + 2 * margin;
  if (lone && beside) layout.client.y = (Math.min(layout.height, space.height) - clientSize.height) / 2;
  else if (lone)
    layout.client = {
      ...clientSize,
      x: (space.width - clientSize.width) / 2,
      y: layout.height - margin - clientSize.height,
    };
  return layout;
}

function meshOf(names: string[]): Join[] {
  return names.length <= mostMeshed ? pairsOf(names) : names.slice(1).map((name, place) => [names[place] ?? "", name]);
}

function inside({ x, y, width, height }: Box, header: number): Box {
  return { x: x + padding, y: y + header, width: width - 2 * padding, height: height - header - padding };
}

function clusterPiece(shape: Shape, style: Style, layout: Layout): Drawn {
  const { name, sites } = shape;
  const header = (width: number): number => headerHeight(shape, width);
  if (sites.length <= 1) {
    return groupPiece(name, sites[0]?.members ?? [], { header, leastWidth: 92, style, layout }, (box) =>
      layout.boxes.set(name, box),
    );
  }
  const regions = sites.map((site) =>
    groupPiece(site.name, site.members, { header: () => regionHeader, leastWidth: 84, style, layout }, (box) =>
      layout.regions.push({ cluster: name, site: site.name, box }),
    ),
  );
  const joins = meshOf(sites.map((site) => site.name).filter(Boolean));
  return {
    name,
    weight: regions.reduce((total, { weight }) => total + weight, 0),
    cards: [],
    heightFor: (width) =>
      (boardFor(regions, joins, inside({ x: 0, y: 0, width, height: 0 }, 0))?.height ?? Number.POSITIVE_INFINITY) +
      header(width) +
      2 +
      padding,
    draw(box) {
      layout.boxes.set(name, box);
      const board = boardFor(regions, joins, inside(box, header(box.width) + 2));
      if (!board) return;
      for (const spot of board.spots) regions.find((region) => region === spot.piece)?.draw(spot.box);
      layout.wans.push(...bridgesOn(board, joins).map((bridge) => ({ ...bridge, within: name })));
    },
  };
}

interface Frame {
  header(width: number): number;
  leastWidth: number;
  style: Style;
  layout: Layout;
}

function groupPiece(name: string, members: string[], frame: Frame, onDraw: (box: Box) => void): Drawn {
  const seating = (width: number): Seating | undefined =>
    width < frame.leastWidth
      ? undefined
      : seatingFor(Math.max(members.length, 1), Math.floor(width + 0.01) - 2 * padding, frame.style);
  return {
    name,
    weight: 4 + members.length,
    cards: [],
    heightFor: (width) => (seating(width)?.height ?? Number.POSITIVE_INFINITY) + frame.header(width) + padding + 0.1,
    draw(box) {
      onDraw(box);
      const seats = seating(box.width)?.spread(inside(box, frame.header(box.width))) ?? [];
      for (const [place, seat] of seats.slice(0, members.length).entries())
        frame.layout.seats.set(members[place] ?? "", seat);
    },
  };
}
