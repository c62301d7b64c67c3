import { type Board, cardPitch, cardsAreLeft, type Join, type Spot } from "./board";
import { type Box, type Bridge, between, boxAround, bridgeLabel, centreOf, overlap, type Point } from "./layout";

/** Finds each join a way that crosses no piece, and a place on it for a label. */
export function bridgesOn(board: Board, joins: Join[]): Bridge[] {
  const bridges = joins.flatMap((join): Bridge[] => {
    const [from, to] = board.spots.filter(({ piece }) => join.includes(piece.name));
    return from && to ? [{ a: join[0], b: join[1], path: pathOf(board, from, to, board.lanes.get(join)) }] : [];
  });
  const taken = board.spots.flatMap(({ box, cards }) => [
    box,
    ...cards.map((card) => ({ ...card, height: cardPitch - 4 })),
  ]);
  const trails = bridges.map(({ path }) => pointsAlong(path));
  // A short bridge has the least choice, so it chooses first.
  const order = [...bridges.entries()].toSorted(([a], [b]) => (trails[a]?.length ?? 0) - (trails[b]?.length ?? 0));
  for (const [number, bridge] of order) {
    const others = trails.filter((_, other) => other !== number).flat();
    const free = (trails[number] ?? []).filter((at) => !taken.some((box) => overlap(box, boxAround(at, bridgeLabel))));
    const alone = (at: Point): boolean =>
      others.every(
        ({ x, y }) => Math.abs(x - at.x) > bridgeLabel.width / 2 || Math.abs(y - at.y) > bridgeLabel.height / 2,
      );
    bridge.label = free.find(alone) ?? free[0];
    if (bridge.label) taken.push(boxAround(bridge.label, bridgeLabel));
  }
  return bridges;
}

/** Points a few pixels apart, from the middle of the longest stretch outwards. */
function pointsAlong(path: Point[]): Point[] {
  return path
    .slice(1)
    .map((to, place) => ({ from: path[place] ?? to, to }))
    .map(({ from, to }) => ({ from, to, steps: Math.floor(Math.hypot(to.x - from.x, to.y - from.y) / 8) }))
    .toSorted((a, b) => b.steps - a.steps)
    .flatMap(({ from, to, steps }) =>
      Array.from({ length: 2 * steps + 1 }, (_, step) =>
        between(from, to, 0.5 + ((-1) ** step * Math.ceil(step / 2)) / (2 * steps || 1)),
      ),
    );
}

/** The way is worked out for rows. For columns, x and y swap on the way in and out. */
function pathOf(board: Board, from: Spot, to: Spot, lane: number | undefined): Point[] {
  const turn = (box: Box): Box => (board.rows ? box : { x: box.y, y: box.x, width: box.height, height: box.width });
  const carrier = to.cards[to.piece.cards.findIndex(({ peer }) => peer === from.piece.name)];
  const [a, b, card] = [turn(from.box), turn(to.box), carrier && turn(carrier)];
  let path: Point[];
  if (from.bank !== to.bank) {
    const start = { x: port(a, to.place, board.banks[to.bank]?.length ?? 1), y: a.y + a.height };
    const first = to.cards[0] && turn(to.cards[0]);
    const landing = card ?? first;
    const x = landing
      ? centreOf(landing).x
      : centreOf(b).x + Math.max(-0.3, Math.min(0.3, (centreOf(a).x - centreOf(b).x) / b.width / 4)) * b.width;
    const level = Math.abs(x - start.x) < 40 && x > a.x + 12 && x < a.x + a.width - 12;
    path = [level ? { ...start, x } : start, { x, y: turn(to.outer).y }, { x, y: (first ?? b).y }];
  } else if (lane === undefined) {
    const inTheWay = board.banks.length === 1 && to.cards.length > 0;
    const landing = inTheWay && card && (cardsAreLeft(board) || carrier === to.cards[0]) ? card : undefined;
    // In a column the way passes the cards on the side of the lanes, where its label has room.
    const pastCards = board.rows ? b.y + Math.min(30, b.height / 8) : b.y + b.height - 12;
    const y = landing ? centreOf(landing).y : inTheWay ? pastCards : centreOf(b).y;
    path = [
      { x: a.x + a.width, y },
      { x: (landing ?? b).x, y },
    ];
  } else {
    const outwards = from.bank === 0 && board.banks.length > 1 ? -1 : 1;
    const edge = (box: Box): number => (outwards < 0 ? box.y : box.y + box.height);
    const end = board.banks.length === 1 && !board.rows && card ? card : b;
    // Outer lanes leave nearer the middle, so that they nest and do not cross.
    const inset = (box: Box): number => (box.width * 0.4) / (to.place - from.place);
    const [x1, x2, y] = [centreOf(a).x + inset(a), centreOf(end).x - inset(end), edge(a) + outwards * lane];
    path = [
      { x: x1, y: edge(a) },
      { x: x1, y },
      { x: x2, y },
      { x: x2, y: edge(end) },
    ];
  }
  return board.rows ? path : path.map(({ x, y }) => ({ x: y, y: x }));
}

function port(box: Box, place: number, count: number): number {
  return centreOf(box).x + ((place - (count - 1) / 2) / count) * box.width * 0.7;
}

/** The short lines from a piece's cards to the piece. */
export function stubsOf(board: Board, { box, cards }: Spot): Point[][] {
  return cards
    .map(centreOf)
    .map((middle) => [middle, cardsAreLeft(board) ? { x: box.x, y: middle.y } : { x: middle.x, y: box.y }]);
}
