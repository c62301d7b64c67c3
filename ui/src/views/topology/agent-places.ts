// Seats a datacenter's client agents: in a column beside its servers, or in rows below them.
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
const mostInColumn = 3;

/** The name of the seat that stands for the agents that are not drawn. No member's name has a space. */
export function crowdOf(cluster: string): string {
  return `${cluster} crowd`;
}

/** Adds client agents to the piece that draws a datacenter's servers, on whichever side takes less height. */
export function withAgents(servers: Drawn, { names, hasCrowd }: AgentGroup, layout: Layout): Drawn {
  const places = hasCrowd ? [...names, crowdOf(servers.name)] : names;
  const columns = Math.ceil(places.length / mostInColumn);
  const beside = { width: columns * inColumn.width, height: Math.ceil(places.length / columns) * inColumn.height };
  const rowsIn = (width: number): number => Math.ceil(places.length / Math.floor(width / inRow.width));
  const heightBelow = (width: number): number => servers.heightFor(width) + rowsIn(width) * inRow.height;
  const heightBeside = (width: number): number =>
    width > 2 * beside.width
      ? Math.max(servers.heightFor(width - beside.width), beside.height)
      : Number.POSITIVE_INFINITY;
  const seat = (name: string, x: number, y: number, label: "below" | "right"): void => {
    layout.seats.set(name, { x, y, radius, label, labelWidth, labelHeight });
  };

  const drawBeside = (box: Box): void => {
    const depth = Math.ceil(places.length / columns);
    const pitch = Math.min(box.height / depth, 1.3 * inColumn.height);
    const top = box.y + (box.height - (depth - 1) * pitch - inColumn.height) / 2;
    for (const [place, name] of places.entries()) {
      const x = box.x + (Math.floor(place / depth) + 0.5) * inColumn.width;
      seat(name, x, top + (place % depth) * pitch + reach, "below");
    }
    servers.draw({ ...box, x: box.x + beside.width, width: box.width - beside.width });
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
    weight: servers.weight + 2 * columns,
    heightFor: (width) => Math.min(heightBelow(width), heightBeside(width)),
    draw: (box) => (heightBeside(box.width) < heightBelow(box.width) ? drawBeside(box) : drawBelow(box)),
  };
}
