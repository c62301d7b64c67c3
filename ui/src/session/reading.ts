import { signal } from "@preact/signals";
import type { Story, StoryStep } from "../generated/protocol";
import type { Player } from "./player";

/** A reader's place in a story. Step 0 is the introduction, which sets the stage at once. */
export class Reading {
  readonly steps: StoryStep[];
  readonly current = signal(0);
  /** The run's digest at the end of the last step. */
  readonly digest = signal<string | undefined>(undefined);
  /** When each step that has been played ended, and the last time that shows nothing of the next. */
  private readonly endings: { time: number; beforeNext: number }[] = [];
  private started = -1;
  private moves: Promise<void> = Promise.resolve();

  constructor(
    readonly story: Story,
    readonly player: Player,
  ) {
    this.steps = story.steps.length > 1 ? story.steps : stepPerCommand(story);
  }

  /** Plays a step for the first time, after any before it, or goes back to where it ended. */
  goTo(step: number, instantly = false): Promise<void> {
    this.current.value = step;
    const ending = this.endings[step];
    if (ending) return this.player.seek(step < this.started ? ending.beforeNext : ending.time);
    this.player.setPlaying(true);
    this.moves = this.moves.then(async () => {
      while (this.current.value === step && (this.started < step || (instantly && !this.endings[step]))) {
        if (this.endings.length <= this.started && !(await this.player.fastForward())) {
          if (this.current.value === step) this.current.value = this.started;
          return;
        }
        if (this.started < step) await this.play(++this.started);
      }
    });
    return this.moves;
  }

  private play(step: number): Promise<void> {
    return this.player.perform(this.steps[step]?.commands ?? [], (time) => {
      // The next step starts in this same instant. If this one did nothing in it, it can be left out.
      this.endings[step] = {
        time,
        beforeNext: this.player.scene.value.history.terminal.at(-1)?.t === time ? time : time - 1,
      };
      if (step === this.steps.length - 1) void this.readDigest();
    });
  }

  private async readDigest(): Promise<void> {
    this.digest.value = (await this.player.ask("digest"))?.digest;
  }
}

/** A file with no headings still reads a step at a time. */
function stepPerCommand({ steps: [whole] }: Story): StoryStep[] {
  const commands = whole?.commands ?? [];
  const firstOther = commands.findIndex((command) => !/^sim (cluster|seed|bug) /.test(command));
  const setUp = firstOther < 0 ? commands.length : firstOther;
  return [
    { title: "", prose: whole?.prose ?? "", commands: commands.slice(0, setUp) },
    ...commands.slice(setUp).map((command) => ({ title: asCode(command), prose: "", commands: [command] })),
  ];
}

/** Titles are Markdown, and a command may hold backticks of its own. */
function asCode(command: string): string {
  const [line = ""] = command.split("\n");
  const fence = "`".repeat(1 + Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)));
  return `${fence} ${line} ${fence}`;
}
