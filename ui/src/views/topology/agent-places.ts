// Seats a datacenter's client agents: in columns beside its servers, or in rows below them.
import { smallestFont } from "../shared/text";
import { type Box, type Layout, ringRadius } from "./layout";
import type { Drawn } from "./pieces";
import type { AgentGroup } from "./shape";
import { lineHeightOf } from "./styles";

const radius = 9;
const labelWidth = 80;
const labelHeight = 2 * lineHeightOf({ fontSize: smallestFont });
const reach = ringRadius({ radius }) + 2;
/** A place with its label at the right, and one with its label below. */
const inRow = { width: 2 * reach + 2 + labelWidth, height: labelHeight + 4 };
const inColumn = { width: labelWidth + 4, height: 2 * reach + labelHeight + 2 };
const mostColumns = 3;
const narrow = 440;

/** The name of the seat that stands for the agents that are not drawn. No member's name has a space. */
export function crowdOf(cluster: string): string {
  return `${cluster} crowd`;
}

/** Adds client agents to the piece that draws a datacenter's servers. */
export function withAgents(servers: Drawn, { names, hasCrowd }: AgentGroup, layout: Layout): Drawn {
  const places = hasCrowd ? [...names, crowdOf(servers.name)] : names;
  const rowsIn = (width: number): number => Math.ceil(places.length / Math.floor(width / inRow.width));
  const heightWith = (columns: number, width: number): number => {
    if (columns === 0) return servers.heightFor(width) + rowsIn(width) * inRow.height;
    if (width <= 2 * columns * inColumn.width) return Number.POSITIVE_INFINITY;
    const depth = Math.ceil(places.length / columns) * inColumn.height;
    return Math.max(servers.heightFor(width - columns * inColumn.width), depth);
  };
  // Each plan is a number of columns, and with none the agents stand below.
  const plans = [...new Set([3, 2, 1].map((depth) => Math.ceil(places.length / depth))), 0].filter(
    (columns) => columns <= mostColumns,
  );
  const seat = (name: string, x: number, y: number, label: "below" | "right"): void => {
    layout.seats.set(name, { x, y, radius, label, labelWidth, labelHeight });
  };

  const drawBeside = (box: Box, columns: number): void => {
    const depth = Math.ceil(places.length / columns);
    const pitch = Math.min(box.height / depth, 1.3 * inColumn.height);
    const top = box.y + (box.height - (depth - 1) * pitch - inColumn.height) / 2;
    for (const [place, name] of places.entries()) {
      const x = box.x + (Math.floor(place / depth) + 0.5) * inColumn.width;
      seat(name, x, top + (place % depth) * pitch + reach, "below");
    }
    const taken = columns * inColumn.width;
    servers.draw({ ...box, x: box.x + taken, width: box.width - taken });
  };
  const drawBelow = (box: Box): void => {
    const rows = rowsIn(box.width);
    const length = Math.ceil(places.length / rows);
    const left = box.x + (box.width - length * inRow.width) / 2;
    const height = box.height - rows * inRow.height;
    const top = box.y + (servers.heightFor(box.width) > 0 ? height : height / 2);
    for (const [place, name] of places.entries()) {
      const y = top + (Math.floor(place / length) + 0.5) * inRow.height;
      seat(name, left + (place % length) * inRow.width + reach, y, "right");
    }
    servers.draw({ ...box, height });
  };
  return {
    ...servers,
    weight: servers.weight + Math.min(places.length, 4),
    heightFor: (width) => Math.min(...plans.map((columns) => heightWith(columns, width))),
    draw(box) {
      // A narrow box keeps its width for the servers, if it has the height.
      const inOrder = box.width < narrow ? [0, ...plans] : plans;
      const columns = inOrder.find((plan) => heightWith(plan, box.width) <= box.height + 0.05) ?? 0;
      if (columns > 0) drawBeside(box, columns);
      else drawBelow(box);
    },
  };
}
