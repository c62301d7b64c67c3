import { batch, type Signal, signal } from "@preact/signals";
import { type Input, idleTerminal, type TerminalState, type TraceSource } from "../sources/source";
import { Observed } from "../state/observed";
import { countUpTo } from "../state/timed";
import { World } from "../state/world";
import { type Move, Pace } from "./pace";
import type { Scene } from "./scene";
import { TaskQueue } from "./task-queue";

/** Less than the gap between two events of one instant, in microseconds. */
const justBefore = 1e-4;

/** The cursor on a source, and the signals that tell views what is there. The player documents each of them. */
export class Playhead {
  readonly cursor = signal(0);
  readonly end = signal(0);
  readonly playing = signal(true);
  readonly stepping = signal(false);
  readonly terminal = signal(idleTerminal);
  readonly inputs = signal<readonly Input[]>([]);
  readonly scene: Signal<Scene>;
  readonly pace = new Pace();
  /** Whatever moves the cursor or the source goes through this queue, so that each task finds both at rest. */
  readonly queue = new TaskQueue();
  /** Playing the past pauses at this time. */
  stopAt = Number.POSITIVE_INFINITY;
  /** The counts of changes that the scene was published with. */
  private published = { world: 0, source: 0 };

  constructor(public source: TraceSource) {
    this.scene = signal(sceneOf(source, source.capabilities.isReal ? new Observed() : new World(), 0));
  }

  /** Whether the source's terminal has changed since it was published. */
  get isTerminalStale(): boolean {
    return !isSameTerminal(this.terminalAt(this.cursor.value), this.terminal.value);
  }

  /** Plays or pauses, at the reader's own wish. */
  setPlaying(playing: boolean): void {
    this.stopAt = Number.POSITIVE_INFINITY;
    batch(() => {
      this.playing.value = playing;
      this.stepping.value = !playing;
    });
  }

  /** Moves the cursor to a time, or as near as the source reaches. */
  async show(wanted: number): Promise<void> {
    const { source } = this;
    const time = Math.min(Math.max(wanted, source.start), source.end);
    this.publish(source, await source.worldAt(time), time);
  }

  /** Moves the cursor on through what has already happened. */
  playOn({ span, toEvent }: Move): Promise<void> {
    const now = this.cursor.value;
    const next = toEvent ? this.momentAfter(now) : undefined;
    return this.show(Math.min(now + span, next ?? Number.POSITIVE_INFINITY, this.stopAt));
  }

  /** The time of the next event that has a sentence. */
  momentAfter(time: number): number | undefined {
    const { moments } = this.source.history;
    return moments[countUpTo(moments, time)]?.t;
  }

  momentBefore(time: number): number | undefined {
    const { moments } = this.source.history;
    return moments[countUpTo(moments, time - justBefore) - 1]?.t;
  }

  /** Puts the cursor at a time of a source, which may be a new one. `world` must be the source's world at that time. */
  publish(source: TraceSource, world: World, time: number): void {
    this.source = source;
    const scene = this.scene.peek();
    const terminal = this.terminalAt(time);
    const isReplaced = world !== scene.world || source.history !== scene.history;
    const isChanged = world.changes !== this.published.world || source.changes !== this.published.source;
    this.published = { world: world.changes, source: source.changes };
    batch(() => {
      this.cursor.value = time;
      this.end.value = source.end;
      this.inputs.value = source.inputs;
      if (!isSameTerminal(terminal, this.terminal.peek())) this.terminal.value = terminal;
      if (isReplaced || isChanged) this.scene.value = sceneOf(source, world, time);
    });
  }

  /** The terminal that input would reach. Where nothing branches, that is the one at the end. */
  private terminalAt(time: number): TerminalState {
    const { capabilities, end, terminal, outline } = this.source;
    return capabilities.canBranch && time < end ? { ...idleTerminal, busy: outline.isBusyAt(time) } : terminal;
  }
}

function sceneOf({ history, outline }: TraceSource, world: World, time: number): Scene {
  return { world, observed: world instanceof Observed ? world : undefined, history, outline, time };
}

function isSameTerminal(a: TerminalState, b: TerminalState): boolean {
  const fields = ["busy", "waiting", "reading", "unfinished", "queued"] as const;
  return fields.every((field) => a[field] === b[field]) && JSON.stringify(a.extras) === JSON.stringify(b.extras);
}
