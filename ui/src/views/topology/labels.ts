// Finds room for the words that stand on links, so that none covers a member, a heading or another label.
import { smallestFont, textWidth } from "../shared/text";
import type { Size } from "../shared/use-size";
import {
  type Box,
  between,
  boxAround,
  bridgeLabel,
  cutLabelBox,
  type Layout,
  labelBox,
  overlap,
  type Point,
} from "./layout";

export interface LabelRequest {
  /** The part of the link that shows. */
  ends: [Point, Point];
  /** Where along the link it would best stand, from 0 to 1. */
  share: number;
  /** From the fullest to the shortest. */
  wordings: string[];
  fontSize?: number;
  /** How far from the link it may stand. */
  reach: keyof typeof reaches;
}

export interface Label {
  at: Point;
  text: string;
  fontSize: number;
  /** The place on the link that it belongs to. */
  anchor: Point;
}

/** The distances that are tried in turn, each with every wording. */
const reaches = { on: [0], near: [0, 30], anywhere: [24, 60, 220] };
const slides = [0, -0.1, 0.1, -0.2, 0.2];

/** The points of a grid, nearest first. */
const offsets = Array.from({ length: 75 * 75 }, (_, place) => {
  const [x, y] = [((place % 75) - 37) * 6, (Math.floor(place / 75) - 37) * 6];
  return { x, y, distance: Math.hypot(x, y) };
}).sort((a, b) => a.distance - b.distance);

export function pillSize(text: string, fontSize = smallestFont): Size {
  return { width: textWidth(text, { size: fontSize, bold: true }) + 14, height: fontSize + 8 };
}

/** What a label must not cover. */
export function obstaclesIn(layout: Layout): Box[] {
  const { seats, wans, regions, boxes, sides, cuts, cards } = layout;
  const headed = [...boxes.values(), ...[...regions, ...sides].map(({ box }) => box)];
  return [
    ...[...seats.values()].flatMap((seat) => {
      // The smallest members have a badge, which stands out at a corner.
      const side = layout.style.hasRoles ? 1.8 * seat.radius : 2 * seat.radius + 16;
      return [boxAround(seat, { width: side, height: side }), labelBox(seat) ?? []].flat();
    }),
    ...wans.flatMap(({ label }) => (label ? boxAround(label, bridgeLabel) : [])),
    ...headed.map((box) => ({ ...box, height: box.header })),
    ...cuts.map(cutLabelBox),
    // A replicator's card has a pill under it.
    ...[...cards.values()].map((card) => ({ ...card, height: card.height + 24 })),
  ];
}

/** Takes the best free place for a label, and adds it to what is taken. */
export function placeLabel(request: LabelRequest, taken: Box[], picture: Size): Label | undefined {
  const { ends, share, wordings, fontSize = smallestFont, reach } = request;
  const anchor = between(...ends, share);
  const onLink = slides.map((slide) => between(...ends, Math.min(Math.max(share + slide, 0), 1)));
  for (const most of reaches[reach]) {
    for (const text of wordings) {
      const size = pillSize(text, fontSize);
      const isFree = (at: Point): boolean => {
        const box = boxAround(at, size);
        const isInside = Math.min(box.x, box.y, picture.width - box.x - box.width, picture.height - box.y - box.height);
        return isInside >= 1 && !taken.some((other) => overlap(other, box));
      };
      const slid = onLink.find(isFree);
      const at = slid ?? nearestFree(anchor, most, isFree);
      if (!at) continue;
      taken.push(boxAround(at, { width: size.width + 2, height: size.height + 2 }));
      return { at, text, fontSize, anchor: slid ?? anchor };
    }
  }
  return undefined;
}

function nearestFree(anchor: Point, most: number, isFree: (at: Point) => boolean): Point | undefined {
  for (const { x, y, distance } of offsets) {
    if (distance > most) break;
    const at = { x: anchor.x + x, y: anchor.y + y };
    if (isFree(at)) return at;
  }
  return undefined;
}
