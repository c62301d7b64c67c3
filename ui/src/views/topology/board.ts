import type { Size } from "../shared/use-size";
import { type Box, sum } from "./layout";

/** Something that stands on a board: a cluster or a site. */
export interface Piece {
  name: string;
  /** Its share of the width. */
  weight: number;
  /** The replicators that stand before it, each with the piece at its other end. */
  cards: { route: string; peer: string }[];
  /** Infinite if the width is too small. */
  heightFor(width: number): number;
}

export type Join = [a: string, b: string];

/**
 * Pieces stand in banks, which are rows or columns. With at most two banks, every join has a clear way:
 * across the gap to a neighbour, across the channel between the banks, or along a lane outside them.
 */
interface Plan {
  rows: boolean;
  banks: Piece[][];
}

export interface Spot {
  piece: Piece;
  bank: number;
  place: number;
  box: Box;
  /** The box with the strip for its cards. */
  outer: Box;
  cards: Box[];
}

export interface Board extends Plan {
  height: number;
  spots: Spot[];
  /** How far outside its bank a join runs, if its ends are in one bank and not neighbours. */
  lanes: Map<Join, number>;
}

const cardSize: Size = { width: 140, height: 42 };
/** A card and the pill under it. */
export const cardPitch = 68;
const plainGap = 10;
const lanePitch = 13;

/** The first plan that fits, or else the shortest, grown to fill the area. Only `mayRearrange` tries a second plan. */
export function boardFor(pieces: Piece[], joins: Join[], area: Box, mayRearrange: boolean): Board | undefined {
  let shortest: Board | undefined;
  for (const plan of plansFor(pieces, joins, area.width).slice(0, mayRearrange ? undefined : 1)) {
    const board = build(plan, joins, area);
    if (board.height <= area.height + 0.01) return board;
    if (board.height < (shortest?.height ?? Number.POSITIVE_INFINITY)) shortest = board;
  }
  return shortest;
}

function plansFor(pieces: Piece[], joins: Join[], width: number): Plan[] {
  const rowsFirst = width >= 440;
  const bothWays = (banks: Piece[][], rows: boolean): Plan[] => [rows, !rows].map((way) => ({ rows: way, banks }));
  const split = (at: number): Piece[][] => [pieces.slice(0, at), pieces.slice(at)];
  const single = bothWays([pieces], rowsFirst);
  const count = pieces.length;
  if (count < 2) return single;
  const hub = bothWays(split(1), !rowsFirst);
  if (pieces.some(({ cards }) => cards.length > 0)) return [...hub, ...single];
  const halves = bothWays(split(Math.floor(count / 2)), count > 3 === rowsFirst);
  if (joins.length > 0) return count > 2 ? [...halves, ...single] : [...single, ...halves];
  const wrapped = [2, 3, 4].map((size) => ({
    rows: true,
    banks: pieces.flatMap((_, at) => (at % size === 0 ? [pieces.slice(at, at + size)] : [])),
  }));
  return [...single, ...halves, ...wrapped];
}

/** Cards face the first piece, which is their source. */
export function cardsAreLeft({ rows, banks }: Plan): boolean {
  return rows === (banks.length === 1);
}

function build(plan: Plan, joins: Join[], area: Box): Board {
  const { rows, banks } = plan;
  const { lanes, depths } = lanesFor(plan, joins);
  const joined = (a: Piece | undefined, b: Piece): boolean =>
    joins.some((join) => join.includes(a?.name ?? "") && join.includes(b.name));
  const gapBefore = (bank: Piece[], place: number): number => {
    const piece = bank[place];
    if (!piece || place === 0) return 0;
    return joined(bank[place - 1], piece) ? (rows ? 76 : 26) : plainGap;
  };
  const gaps = (bank: Piece[]): number => sum(bank.map((_, place) => gapBefore(bank, place)));
  const channel = joins.length === 0 ? plainGap : rows ? channelDepth(joins.length, area.width) : 84;
  const [before, after] = banks.length > 1 ? [depths[0] ?? 0, depths.at(-1) ?? 0] : [0, depths[0] ?? 0];
  const between = before + after + channel * (banks.length - 1);

  const left = cardsAreLeft(plan);
  const strip = (piece: Piece, bank: Piece[]): number => {
    const cards = Math.max(...(banks.length > 1 ? bank : [piece]).map(({ cards }) => cards.length));
    return left ? Math.sign(cards) * (cardSize.width + plainGap) : cards * cardPitch;
  };
  const stripWidth = (piece: Piece, bank: Piece[]): number => (left ? strip(piece, bank) : 0);
  const heaviest = (bank: Piece[]): number => Math.max(...bank.map(({ weight }) => weight));
  const widestStrip = (bank: Piece[]): number => Math.max(...bank.map((piece) => stripWidth(piece, bank)));
  const widthOf = (piece: Piece, bank: Piece[]): number => {
    if (!rows)
      return ((area.width - between - sum(banks.map(widestStrip))) * heaviest(bank)) / sum(banks.map(heaviest));
    const taken = gaps(bank) + sum(bank.map((other) => stripWidth(other, bank)));
    return ((area.width - taken) * piece.weight) / sum(bank.map(({ weight }) => weight));
  };
  const heightOf = (piece: Piece, bank: Piece[]): number => {
    const width = widthOf(piece, bank);
    if (left) return Math.max(piece.heightFor(width), piece.cards.length * cardPitch);
    return piece.cards.length > 0 && width < cardSize.width
      ? Number.POSITIVE_INFINITY
      : piece.heightFor(width) + strip(piece, bank);
  };
  const needs = banks.map((bank) => {
    const heights = bank.map((piece) => heightOf(piece, bank));
    return rows ? Math.max(...heights) : sum(heights) + gaps(bank);
  });
  const least = rows ? sum(needs) + between : Math.max(...needs);
  const height = Math.max(least, area.height);

  const spots: Spot[] = [];
  let across = before;
  for (const [number, bank] of Number.isFinite(least) ? banks.entries() : []) {
    const need = needs[number] ?? 0;
    let [along, depth] = [0, 0];
    for (const [place, piece] of bank.entries()) {
      along += gapBefore(bank, place);
      const width = widthOf(piece, bank) + stripWidth(piece, bank);
      const spare = (height - need) / bank.length;
      const outer = rows
        ? { x: area.x + along, y: area.y + across, width, height: need + (height - least) / banks.length }
        : { x: area.x + across, y: area.y + along, width, height: heightOf(piece, bank) + spare };
      spots.push({ piece, bank: number, place, outer, ...divide(outer, piece, strip(piece, bank), left) });
      along += rows ? outer.width : outer.height;
      depth = rows ? outer.height : outer.width;
    }
    across += depth + channel;
  }
  return { ...plan, height, spots, lanes };
}

/** The more labels share a channel between two rows, the more lines of them it must hold. */
function channelDepth(joins: number, width: number): number {
  return joins <= 3 ? 30 : joins > 6 && width < 600 ? 70 : 48;
}

function divide(outer: Box, { cards }: Piece, strip: number, left: boolean): Pick<Spot, "box" | "cards"> {
  const { x, y, width, height } = outer;
  const middle = Math.min(
    (height - cardSize.height) / 2 - ((cards.length - 1) * cardPitch) / 2,
    height - cards.length * cardPitch,
  );
  const first = left ? { x, y: y + middle } : { x: x + (width - cardSize.width) / 2, y };
  return {
    box: left ? { x: x + strip, y, width: width - strip, height } : { x, y: y + strip, width, height: height - strip },
    cards: cards.map((_, place) => ({ ...cardSize, x: first.x, y: first.y + place * cardPitch })),
  };
}

/** Short joins take the inner lanes. Two share a lane if they do not run side by side. */
function lanesFor({ rows, banks }: Plan, joins: Join[]): { lanes: Board["lanes"]; depths: number[] } {
  const lanes: Board["lanes"] = new Map();
  const clearance = rows ? 12 : 37;
  const depths = banks.map((bank) => {
    const spans = joins
      .map((join) => {
        const places = join.map((end) => bank.findIndex(({ name }) => name === end));
        return { join, from: Math.min(...places), to: Math.max(...places) };
      })
      .filter(({ from, to }) => from >= 0 && to - from > 1)
      .toSorted((a, b) => a.to - a.from - (b.to - b.from));
    const taken: (typeof spans)[] = [];
    for (const span of spans) {
      const free = taken.findIndex((lane) => lane.every(({ from, to }) => to <= span.from || from >= span.to));
      const lane = free < 0 ? taken.length : free;
      taken[lane] = [...(taken[lane] ?? []), span];
      lanes.set(span.join, clearance + lane * lanePitch);
    }
    return taken.length && 2 * clearance - 2 + (taken.length - 1) * lanePitch;
  });
  return { lanes, depths };
}
