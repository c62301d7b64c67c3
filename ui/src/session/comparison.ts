import { signal } from "@preact/signals";
import { align } from "../state/align";
import { headlineOf } from "../state/words";
import { pairSteps } from "./pairing";
import { noGuess, type Reading } from "./reading";
import type { Step } from "./steps";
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
  what: "cause" | "command" | "output" | "checks";
}

const mostLinesCompared = 400;

/** An incident and its twin, played together with their steps aligned. */
export class Comparison {
  readonly rows = signal<Pair<Cell>[]>([]);
  readonly current = signal(0);
  /** The row in which the two runs part. */
  first?: Difference;

  constructor(readonly sides: Pair<RunWorkspace & { reading: Reading }>) {}

  /** Runs both to their ends, which is how their differences are found, and goes back to the start. */
  async prepare(): Promise<void> {
    const readings = this.sides.map(({ reading }) => reading) as Pair<Reading>;
    for (const reading of readings) {
      // A question would hold one side back, so none is asked.
      reading.answers.value = Object.fromEntries(reading.steps.map((_, step) => [step, noGuess]));
      await reading.goTo(reading.last, { instantly: true });
    }
    const reached = [0, 0];
    const rows = pairSteps(readings[0].steps, readings[1].steps).map((pair) => {
      const cells = readings.map((reading, side) => {
        const step = pair[side] ?? reached[side] ?? 0;
        reached[side] = step;
        return cellOf(reading, step, pair[side] === undefined);
      });
      return markLines(cells as Pair<Cell>);
    });
    this.first = firstDifference(rows, readings[0].steps);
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
  const blocks = waits ? [] : history.terminal.filter(({ t, type }) => t > start && t <= end && type !== "notice");
  const text = blocks.map(({ type, text }) => (type === "command" ? `\0$ ${text.replaceAll("\n", "\n\0> ")}\n` : text));
  const lines = text.join("").split("\n").slice(0, -1).slice(0, mostLinesCompared);
  return {
    step,
    waits,
    lines: lines.map((line) => ({ text: line.replace("\0", ""), command: line.includes("\0"), differs: true })),
    broken: history.findingsAt(end).flatMap(({ check, repaired }) => (repaired ? [] : headlineOf(check))),
  };
}

/** Marks the lines that the other side lacks. A step that stands alone has nothing to differ from. */
function markLines(cells: Pair<Cell>): Pair<Cell> {
  const [{ lines: left }, { lines: right }] = cells;
  if (cells.some(({ waits }) => waits)) for (const line of [...left, ...right]) line.differs = false;
  for (const [a, b] of align(left, right, (a, b) => (a.text === b.text ? 1 : -1))) {
    const same = a !== undefined && b !== undefined ? [left[a], right[b]] : [];
    for (const line of same) if (line) line.differs = false;
  }
  return cells;
}

/** The step that the incident marks as its cause. With no mark, it is where the gravest kind of difference begins. */
function firstDifference(rows: Pair<Cell>[], incident: Step[]): Difference | undefined {
  const cause = rows.findIndex(([{ step, waits }]) => !waits && incident[step]?.cause);
  if (cause >= 0) return { row: cause, what: "cause" };
  // The set-up differs by design, in a version or a switch.
  const differences = rows.map((cells, row) => (row > 0 ? differenceIn(cells) : undefined));
  const what = (["checks", "output", "command"] as const).find((kind) => differences.includes(kind));
  return what && { row: differences.indexOf(what), what };
}

function differenceIn([left, right]: Pair<Cell>): Difference["what"] | undefined {
  if (left.broken.join() !== right.broken.join()) return "checks";
  const odd = [left, right].flatMap(({ lines }) => lines.find(({ differs }) => differs) ?? []);
  if (left.waits || right.waits || odd.some(({ command }) => command)) return "command";
  return odd.length > 0 ? "output" : undefined;
}
