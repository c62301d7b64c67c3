// The parts that a cluster's picture is built from. Each says what height it needs at a width, and then fills a box.
import { smallestFont, textWidth } from "../shared/text";
import { boardFor, type Join, type Piece } from "./board";
import { type Box, type Headed, type Layout, pairsOf, sum } from "./layout";
import { bridgesOn } from "./routing";
import { seatingFor } from "./seating";
import type { Site } from "./shape";
import { mayRearrange } from "./styles";

export interface Drawn extends Piece {
  /** Adds to the layout what stands in the box. */
  draw(box: Box): void;
}

const padding = 5;
const siteHeader = 20;
/** Among more pieces than this only neighbours are joined, as there is no room for the lanes. */
const mostMeshed = 6;

export function meshOf(names: string[]): Join[] {
  return names.length <= mostMeshed ? pairsOf(names) : names.slice(1).map((name, place) => [names[place] ?? "", name]);
}

/** Puts a piece in a box with a heading. */
export function framed(
  body: Drawn,
  { header, leastWidth }: { header: (width: number) => number; leastWidth: number },
  onDraw: (box: Headed) => void,
): Drawn {
  return {
    ...body,
    heightFor(width) {
      if (width < leastWidth) return Number.POSITIVE_INFINITY;
      return body.heightFor(width - 2 * padding) + header(width) + padding + 0.1;
    },
    draw(box) {
      const top = header(box.width);
      onDraw({ ...box, header: top });
      body.draw({
        x: box.x + padding,
        y: box.y + top,
        width: box.width - 2 * padding,
        height: box.height - top - padding,
      });
    },
  };
}

export function ringPiece(name: string, members: string[], layout: Layout): Drawn {
  const seating = (width: number) => seatingFor(Math.max(members.length, 1), Math.floor(width + 0.01), layout.style);
  return {
    name,
    weight: 4 + members.length,
    cards: [],
    heightFor: (width) => seating(width)?.height ?? Number.POSITIVE_INFINITY,
    draw(box) {
      const seats = seating(box.width)?.spread(box) ?? [];
      for (const [place, seat] of seats.slice(0, members.length).entries())
        layout.seats.set(members[place] ?? "", seat);
    },
  };
}

/** A site's box is at least as wide as its name, within reason. */
function leastWidthOf(site: string): number {
  return Math.min(Math.max(textWidth(site, { size: smallestFont, bold: true }) + 26, 56), 110);
}

/** A box for each site, and the bridges between them. */
export function sitesPiece(cluster: string, sites: Site[], layout: Layout): Drawn {
  const regions = sites.map(({ name, members }) =>
    framed(ringPiece(name, members, layout), { header: () => siteHeader, leastWidth: leastWidthOf(name) }, (box) =>
      layout.regions.push({ cluster, site: name, members, box }),
    ),
  );
  const joins = meshOf(sites.map(({ name }) => name).filter(Boolean));
  const boardIn = (box: Box) => boardFor(regions, joins, box, mayRearrange(layout.style));
  return {
    name: cluster,
    weight: sum(regions.map(({ weight }) => weight)),
    cards: [],
    heightFor: (width) => boardIn({ x: 0, y: 0, width, height: 0 })?.height ?? Number.POSITIVE_INFINITY,
    draw(box) {
      const board = boardIn(box);
      if (!board) return;
      for (const spot of board.spots) regions.find((region) => region === spot.piece)?.draw(spot.box);
      const membersAt = (site: string): string[] => sites.find(({ name }) => name === site)?.members ?? [];
      for (const bridge of bridgesOn(board, joins)) {
        layout.wans.push({ ...bridge, members: [membersAt(bridge.a), membersAt(bridge.b)] });
      }
    },
  };
}
