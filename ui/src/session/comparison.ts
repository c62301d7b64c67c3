import { signal } from "@preact/signals";
import { align, likeness } from "../state/align";
import { headlineOf } from "../state/words";
import type { Reading } from "./reading";
import type { RunWorkspace } from "./workspace";

type Pair<Item> = [Item, Item];

/** What one side did in a row. */
export interface Cell {
  /** Its step, or if it has none here, the one at which it waits. */
  step: number;
  waits: boolean;
  lines: { text: string; command: boolean; differs: boolean }[];
  broken: string[];
}

export interface Difference {
  row: number;
  what: "command" | "output" | "checks";
}

const mostLinesCompared = 400;

/** An incident and its twin, played together with their steps aligned. */
export class Comparison {
  readonly rows = signal<Pair<Cell>[]>([]);
  readonly current = signal(0);
  /** The first row after the set-up in which the two runs part. */
  first?: Difference;

  constructor(readonly sides: Pair<RunWorkspace & { reading: Reading }>) {}

  /** Runs both to their ends, which is how their differences are found, and goes back to the start. */
  async prepare(): Promise<void> {
    const readings = this.sides.map(({ reading }) => reading) as Pair<Reading>;
    for (const reading of readings) await reading.goTo(reading.last, { instantly: true });
    const [left, right] = readings.map(({ steps }) =>
      steps.slice(1).map(({ title, commands }) => [title, ...commands].join(" ")),
    ) as Pair<string[]>;
    const reached = [0, 0];
    // The small bonus pairs even unlike steps, so that neither side waits more than it must.
    const rows = [[-1, -1], ...align(left, right, (a, b) => likeness(a, b) + 0.01)].map((pair) => {
      const cells = readings.map((reading, side) => {
        const index = pair[side];
        if (index !== undefined) reached[side] = index + 1;
        return cellOf(reading, reached[side] ?? 0, index === undefined);
      });
      return markLines(cells as Pair<Cell>);
    });
    this.first = rows.flatMap((cells, row) => (row > 0 && differenceIn(cells, row)) || [])[0];
    this.rows.value = rows;
    await this.goTo(0);
  }

  async goTo(row: number): Promise<void> {
    if (!this.rows.value[row]) return;
    const instantly = row !== this.current.value + 1;
    this.current.value = row;
    const moves = this.rows.value[row].map(({ step, waits }, side) =>
      this.sides[side]?.reading.goTo(step, { instantly: instantly || waits }),
    );
    await Promise.all(moves);
  }
}

function cellOf(reading: Reading, step: number, waits: boolean): Cell {
  const { history } = reading.player.scene.value;
  const { start = 0, end = 0 } = reading.span(step);
  const blocks = waits ? [] : history.terminal.filter(({ t }) => t > start && t <= end);
  const text = blocks.map(({ type, text }) => (type === "command" ? `\0$ ${text.replaceAll("\n", "\n\0> ")}\n` : text));
  const lines = text.join("").split("\n").slice(0, -1).slice(0, mostLinesCompared);
  return {
    step,
    waits,
    lines: lines.map((line) => ({ text: line.replace("\0", ""), command: line.includes("\0"), differs: true })),
    broken: history.findingsAt(end).flatMap(({ check, repaired }) => (repaired ? [] : headlineOf(check))),
  };
}

function markLines(cells: Pair<Cell>): Pair<Cell> {
  const [{ lines: left }, { lines: right }] = cells;
  for (const [a, b] of align(left, right, (a, b) => (a.text === b.text ? 1 : -1))) {
    const same = a !== undefined && b !== undefined ? [left[a], right[b]] : [];
    for (const line of same) if (line) line.differs = false;
  }
  return cells;
}

function differenceIn([left, right]: Pair<Cell>, row: number): Difference | undefined {
  if (left.broken.join() !== right.broken.join()) return { row, what: "checks" };
  const odd = [left, right].flatMap(({ lines }) => lines.find(({ differs }) => differs) ?? []);
  return odd.length > 0 ? { row, what: odd.some(({ command }) => command) ? "command" : "output" } : undefined;
}
