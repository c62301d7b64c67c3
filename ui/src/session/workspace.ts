import { batch, effect, signal, untracked } from "@preact/signals";
import type { Story } from "../generated/protocol";
import type { Engine } from "../sources/engine";
import type { RecordingFile } from "../sources/playback";
import { Drill } from "./drill";
import { Player } from "./player";
import { Reading } from "./reading";
import { withRealMark } from "./real";
import type { Saved } from "./saved";
import type { View } from "./steps";

const docked = ["terminal", "events", "messages", "clients"] as const;
export type DockedView = (typeof docked)[number];

export function isDocked(view: string): view is DockedView {
  return docked.some((name) => name === view);
}

/** What a workspace starts from. A playground has no story, and a file has no recording. */
export interface Origin {
  story?: Story;
  recording?: RecordingFile;
  /** It was cloned from a real cluster, so it leaves the page only after a question. */
  real?: boolean;
}

/** One run on the page, with its story if it has one, and the view that it is being seen in. */
export class RunWorkspace {
  readonly reading?: Reading;
  readonly drill?: Drill;
  /** What a narrow screen shows. */
  readonly view = signal<View | "story">("topology");
  readonly dock = signal<DockedView>("terminal");
  /** Text that has been changed in the editor and not yet run: of the story, and of the run as a transcript. */
  readonly drafts = signal<NonNullable<Saved["drafts"]>>({});

  constructor(
    engine: Engine,
    onFailure: (message: string, retry?: () => void) => void,
    readonly origin: Origin = {},
    readonly player = new Player(engine, onFailure, origin.recording),
  ) {
    const { story } = origin;
    if (!story) return;
    const reading = new Reading(story, this.player);
    this.reading = reading;
    if (reading.steps.some(({ part }) => part === "goal")) this.drill = new Drill(reading);
    effect(() => {
      const [step, asking] = [reading.current.value, reading.asking.value];
      untracked(() => this.direct(reading, step, asking));
    });
  }

  /** The story on show, unless the reader has changed it. */
  get storyAsWritten(): Story | undefined {
    return this.player.branch.value === 0 ? this.origin.story : undefined;
  }

  /** That story's file, or else the run as a transcript, which is empty if the engine did not give it. */
  async file(): Promise<{ name: string; text: string }> {
    const story = this.storyAsWritten;
    const name = story?.path ?? "run.t";
    const text = story?.source ?? (await this.player.ask({ op: "save" }))?.scenario ?? "";
    return { name, text: this.origin.real ? withRealMark(name, text) : text };
  }

  /** Next or Back. With no story to turn, it steps by event. */
  turn(by: 1 | -1): Promise<void> {
    if (this.reading?.last) return this.reading.turn(by);
    return by > 0 ? this.player.stepForward() : this.player.stepBack();
  }

  show(view: View | "story"): void {
    batch(() => {
      this.view.value = view;
      if (isDocked(view)) this.dock.value = view;
    });
  }

  save(): Saved {
    const { player, reading } = this;
    const [selection, view] = [player.selection.value, this.view.value];
    return {
      format: 1,
      real: this.origin.real,
      story: reading && { path: reading.story.path, source: reading.story.source },
      branches: player.allBranches().map((branch) => ({ ...branch, inputs: [...branch.inputs] })),
      branch: player.branch.value,
      digest: player.digest,
      running: player.isRunning,
      pending: [...player.accepted.value],
      drafts: this.drafts.value,
      helpShown: this.drill?.helpShown.value,
      step: reading?.current.value ?? 0,
      asking: reading?.asking.value ?? false,
      answers: reading?.answers.value ?? {},
      selection,
      view: view === "story" ? undefined : view,
    };
  }

  /** What a link holds: the branch on show with its digest, and a story's own, but no other, no guesses and no drafts. */
  async share(): Promise<Saved> {
    this.player.playing.value = false;
    const digest = (await this.player.ask({ op: "digest" }))?.digest;
    const { running, pending, drafts, helpShown, ...saved } = this.save();
    const branches = saved.branches.filter((_, index) => index === saved.branch || (index === 0 && saved.story));
    if (!saved.story) delete branches[0]?.fork;
    return { ...saved, branches, branch: branches.length - 1, answers: {}, digest };
  }

  /** It says false if the replay was cancelled. */
  async restore(saved: Saved): Promise<boolean> {
    const { player, reading } = this;
    if (!(await player.switchTo(saved.branch, saved.branches))) return false;
    batch(() => {
      if (!reading) return;
      reading.answers.value = saved.answers;
      reading.current.value = Math.min(saved.step, reading.steps.length - 1);
      reading.asking.value = saved.asking;
    });
    this.drafts.value = saved.drafts ?? {};
    if (this.drill) this.drill.helpShown.value = saved.helpShown ?? 0;
    player.selection.value = saved.selection;
    if (saved.view) this.show(saved.view);
    return true;
  }

  /** Goes on with whatever was under way when a run, which has been restored, was saved. */
  resume({ running, pending = [] }: Saved): void {
    const { player, reading } = this;
    if (reading && player.inputs.value.length === 0) void reading.goTo(0, { instantly: true });
    if (running) player.playing.value = true;
    for (const action of pending) void player.input(action);
  }

  private direct({ steps }: Reading, step: number, asking: boolean): void {
    const { view, member } = steps[step]?.focus ?? {};
    this.player.selection.value = member && !asking ? { member } : undefined;
    if (asking || (step === 0 && !view)) this.view.value = "story";
    else {
      this.dock.value = "terminal";
      this.show(view ?? (this.view.value === "story" || isDocked(this.view.value) ? "topology" : this.view.value));
    }
  }
}
