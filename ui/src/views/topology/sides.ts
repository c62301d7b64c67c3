import { type Box, type Layout, sum } from "./layout";
import { type Drawn, framed, ringPiece, sitesPiece } from "./pieces";
import { membersIn, type Shape, type Side } from "./shape";
import { mayRearrange } from "./styles";

interface SidePiece extends Drawn {
  side: Side;
}

/** The sides in rows, with the height that each row needs. */
interface Plan {
  rows: { pieces: SidePiece[]; widths: number[]; height: number }[];
  height: number;
}

/** The room between two rows, in which a cut runs. */
const rowGap = 18;

function columnGap(width: number): number {
  return width > 520 ? 56 : 28;
}

/** The sides of a split cluster, side by side if they fit, with a cut between each group and the next. */
export function sidesPiece(shape: Shape, layout: Layout): Drawn {
  const { name, sites, sides } = shape;
  const header = (): number => layout.style.fontSize + (layout.style.radius > 27 ? 18 : 10);
  const pieces = sides.map((side): SidePiece => {
    const body = sites.length > 1 ? sitesPiece(name, side.sites, layout) : ringPiece(name, membersIn(side), layout);
    const frame = framed(body, { header, leastWidth: 56 }, (box) => layout.sides.push({ cluster: name, side, box }));
    return { ...frame, side };
  });
  const columnCounts = mayRearrange(layout.style) ? pieces.map((_, fewer) => pieces.length - fewer) : [pieces.length];
  const plansFor = (width: number): Plan[] => columnCounts.map((columns) => planOf(pieces, columns, width));
  return {
    name,
    weight: sum(pieces.map(({ weight }) => weight)),
    cards: [],
    heightFor: (width) => Math.min(...plansFor(width).map(({ height }) => height)),
    draw(box) {
      const plan = plansFor(box.width).find(({ height }) => height <= box.height + 0.05);
      if (plan) draw(plan, box, name, layout);
    },
  };
}

function planOf(pieces: SidePiece[], columns: number, width: number): Plan {
  const rows: Plan["rows"] = [];
  for (let first = 0; first < pieces.length; first += columns) {
    const row = pieces.slice(first, first + columns);
    const share = (width - (row.length - 1) * columnGap(width)) / sum(row.map(({ weight }) => weight));
    const height = Math.max(...row.map((piece) => piece.heightFor(piece.weight * share)));
    rows.push({ pieces: row, widths: row.map(({ weight }) => weight * share), height });
  }
  return { rows, height: sum(rows.map(({ height }) => height)) + (rows.length - 1) * rowGap };
}

function draw({ rows, height: needed }: Plan, box: Box, cluster: string, layout: Layout): void {
  const gap = columnGap(box.width);
  const addCut = (before: SidePiece | undefined, after: SidePiece | undefined, room: Box): void => {
    // The members that are down come last, and no cut is what parts them from the rest.
    if (before && after && !after.side.isDown) layout.cuts.push({ cluster, sides: [before.side, after.side], room });
  };
  let y = box.y;
  for (const [number, { pieces, widths, height: least }] of rows.entries()) {
    const height = least + (box.height - needed) / rows.length;
    addCut(rows[number - 1]?.pieces[0], pieces[0], { x: box.x, y: y - rowGap, width: box.width, height: rowGap });
    let x = box.x;
    for (const [place, piece] of pieces.entries()) {
      const width = widths[place] ?? 0;
      addCut(pieces[place - 1], piece, { x: x - gap, y, width: gap, height });
      piece.draw({ x, y, width, height });
      x += width + gap;
    }
    y += height + rowGap;
  }
}
