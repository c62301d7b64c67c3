import { effect, signal, untracked } from "@preact/signals";
import type { Reading } from "../session/reading";
import type { RunWorkspace } from "../session/workspace";
import { upTo } from "../state/timed";
import type { RaftariumEvents, RaftariumResult } from "./api";

export type Emit = <Name extends keyof RaftariumEvents & `raftarium-${string}`>(
  name: Name,
  detail: RaftariumEvents[Name]["detail"],
) => void;

/** Autoplay leaves a step on show for this many milliseconds, and so many more for each character of its prose. */
const [shortestDwell, dwellPerCharacter] = [1200, 30];
/** A command that a script runs is interrupted after this much simulated time. */
const longestCommand = 600_000_000;

/** One story in a player: what the element's methods do to it, and the events that it gives. */
export class Showing {
  /** It goes on to the next step by itself. */
  readonly running = signal(false);
  private restedFor = 0;
  private lastRun?: Promise<unknown>;

  constructor(
    readonly workspace: RunWorkspace,
    readonly reading: Reading,
    emit: Emit,
  ) {
    const { player } = workspace;
    const announce = (read: () => unknown, tell: () => void): void => {
      let last = read();
      effect(() => {
        const now = read();
        if (now !== last && now !== undefined) queueMicrotask(() => untracked(tell));
        last = now;
      });
    };
    const finding = () => player.scene.value.history.findingsAt(player.scene.value.time).findLast((f) => !f.repaired);
    const atEnd = (): true | undefined => {
      const [cursor, end] = [
        player.cursor.value,
        player.terminal.value.busy ? undefined : reading.span(reading.last).end,
      ];
      return (end !== undefined && cursor >= end) || undefined;
    };
    announce(
      () => reading.current.value,
      () => emit("raftarium-step", { step: reading.current.value, title: this.titles[reading.current.value] ?? "" }),
    );
    announce(
      () => finding()?.id,
      () => emit("raftarium-finding", { check: finding()?.check ?? "", text: finding()?.text ?? "" }),
    );
    announce(atEnd, () => emit("raftarium-end", { step: reading.last }));
  }

  get titles(): string[] {
    return this.reading.steps.slice(0, this.reading.last + 1).map(({ title }) => title || this.reading.story.title);
  }

  frame(elapsed: number): void {
    const { reading, workspace } = this;
    void workspace.player.frame(elapsed);
    if (!this.running.value || workspace.player.playing.value || reading.asking.value) this.restedFor = 0;
    else this.restedFor += Math.min(elapsed, 100);
    const step = reading.steps[reading.current.value];
    const characters = (step?.prose.length ?? 0) + (step?.question?.explanation.length ?? 0);
    if (this.restedFor < shortestDwell + dwellPerCharacter * characters) return;
    this.restedFor = 0;
    if (reading.current.value < reading.last) void reading.turn(1);
    else this.running.value = false;
  }

  play(): void {
    this.running.value = true;
    if (this.reading.asking.value) return;
    if (this.reading.current.value < this.reading.last || this.workspace.player.terminal.value.busy) {
      this.workspace.player.setPlaying(true);
    }
  }

  goTo(step: number): Promise<void> {
    if (!Number.isInteger(step) || step < 0 || step > this.reading.last) {
      throw new RangeError(`There is no step ${step}. The steps are 0 to ${this.reading.last}.`);
    }
    return this.reading.goTo(step, { instantly: true });
  }

  async seek(seconds: number): Promise<void> {
    if (!(seconds >= 0)) throw new RangeError(`${seconds} is not a time in seconds from 0 up.`);
    const [{ player }, time] = [this.workspace, Math.round(seconds * 1_000_000)];
    for (let step = 0; step <= this.reading.last && player.onFirstBranch && player.end.value < time; step++) {
      if (this.reading.span(step).end === undefined) await this.goTo(step);
    }
    await player.seek(time);
  }

  /** Commands take turns, so that each gets its own output. */
  run(command: string): Promise<RaftariumResult | undefined> {
    const result = Promise.allSettled([this.lastRun]).then(() => this.runNow(command));
    this.lastRun = result;
    return result;
  }

  private async runNow(command: string): Promise<RaftariumResult | undefined> {
    const { player } = this.workspace;
    const before = player.inputs.value;
    player.stepping.value = false;
    await player.input({ op: "submit", text: command });
    if (player.inputs.value === before) return undefined;
    const limit = player.end.value + longestCommand;
    if (!(await player.simulation.fastForward(() => player.end.value < limit))) {
      await player.input({ op: "interrupt" });
      await player.simulation.fastForward();
    }
    const { history, outline, time } = player.scene.value;
    const blocks = upTo(history.terminal, time);
    const own = blocks.slice(blocks.findLastIndex((block) => block.type === "command" && !block.action));
    const output = own.flatMap((block) => (block.type === "output" && block.stream !== "input" ? block.text : []));
    return { output: output.join(""), status: outline.activity.at(-1)?.status ?? 0 };
  }
}
