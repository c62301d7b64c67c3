import { batch, effect, signal, untracked } from "@preact/signals";
import type { Story } from "../generated/protocol";
import type { Engine } from "../sources/engine";
import type { RecordingFile } from "../sources/playback";
import { storedForm } from "./branches";
import { Drill } from "./drill";
import type { Following } from "./live/following";
import type { OnFailure } from "./notice";
import { Player, type SimulatedPlayer } from "./player";
import { Reading } from "./reading";
import { withRealMark } from "./real";
import { formatFor, type Saved } from "./saved";
import { Simulation } from "./simulation";
import { isDocked, ViewChoice } from "./view-choice";

/** What a workspace starts from. A playground has no story, and a file has no recording. */
export interface Origin {
  story?: Story;
  recording?: RecordingFile;
  /** It was cloned from a real cluster, so it leaves the page only after a question. */
  real?: boolean;
}

/** All that a layout needs to show one source: its player, the chosen views, and its story if it has one. */
export interface Workspace {
  readonly player: Player;
  readonly views: ViewChoice;
  readonly reading?: Reading;
  readonly drill?: Drill;
}

/** The workspace of a simulated run, which can be saved, shared and restored. */
export class RunWorkspace implements Workspace {
  readonly player: SimulatedPlayer;
  readonly views = new ViewChoice();
  readonly reading?: Reading;
  readonly drill?: Drill;
  /** It is set if the run follows that of `raftarium up`. */
  readonly live?: Following;
  /** Text that has been changed in the editor and not yet run: of the story, and of the run as a transcript. */
  readonly drafts = signal<NonNullable<Saved["drafts"]>>({});

  constructor(
    engine: Engine,
    onFailure: OnFailure,
    readonly origin: Origin = {},
    simulation = new Simulation(engine, onFailure, origin.recording),
  ) {
    this.player = Player.of(simulation, onFailure);
    const { story } = origin;
    if (!story) return;
    const reading = new Reading(story, this.player);
    this.reading = reading;
    if (reading.steps.some(({ part }) => part === "goal"))
      this.drill = new Drill(reading, origin.recording?.data.goals);
    effect(() => {
      const [step, asking] = [reading.current.value, reading.asking.value];
      untracked(() => this.focusViews(reading, step, asking));
    });
  }

  /** The story on show, unless the reader has changed it. */
  get storyAsWritten(): Story | undefined {
    return this.player.onFirstBranch ? this.origin.story : undefined;
  }

  /** That story's file, or else the run as a transcript, which is empty if the engine did not give it. */
  async file(): Promise<{ name: string; text: string }> {
    const story = this.storyAsWritten;
    const name = story?.path ?? "run.t";
    const text = story?.source ?? (await this.player.simulation.ask({ op: "save" }))?.scenario ?? "";
    return { name, text: this.origin.real ? withRealMark(name, text) : text };
  }

  /** All that is stored of a run comes from here or from `file`, and neither has a password typed at a prompt. */
  save(): Saved {
    const { player, reading } = this;
    const { simulation } = player;
    const view = this.views.current.value;
    const branches = simulation.branches.snapshot().map(storedForm);
    return {
      format: formatFor(branches, reading?.story.source),
      real: this.origin.real,
      story: reading && { path: reading.story.path, source: reading.story.source },
      branches,
      branch: simulation.branches.current.value,
      digest: simulation.digest,
      running: simulation.isRunning,
      pending: simulation.storedPending,
      drafts: this.drafts.value,
      helpShown: this.drill?.helpShown.value,
      step: reading?.current.value ?? 0,
      asking: reading?.asking.value ?? false,
      answers: reading?.answers.value ?? {},
      selection: player.selection.value,
      view: view === "story" ? undefined : view,
    };
  }

  /** What a link holds: the branch on show with its digest, and a story's own, but no other, no guesses and no drafts. */
  async share(): Promise<Saved> {
    this.player.playing.value = false;
    const digest = (await this.player.simulation.ask({ op: "digest" }))?.digest;
    const { running, pending, drafts, helpShown, ...saved } = this.save();
    const branches = saved.branches.filter((_, index) => index === saved.branch || (index === 0 && saved.story));
    if (!saved.story) delete branches[0]?.fork;
    return { ...saved, branches, branch: branches.length - 1, answers: {}, digest };
  }

  /** It says false if the replay was cancelled. */
  async restore(saved: Saved): Promise<boolean> {
    const { player, reading } = this;
    if (!(await player.simulation.switchTo(saved.branch, saved.branches))) return false;
    batch(() => {
      if (!reading) return;
      reading.answers.value = saved.answers;
      reading.current.value = Math.min(saved.step, reading.steps.length - 1);
      reading.asking.value = saved.asking;
    });
    this.drafts.value = saved.drafts ?? {};
    if (this.drill) this.drill.helpShown.value = saved.helpShown ?? 0;
    player.selection.value = saved.selection;
    if (saved.view) this.views.suggest(saved.view);
    return true;
  }

  /** Goes on with whatever was under way when a run, which has been restored, was saved. */
  resume({ running, pending = [] }: Saved): void {
    const { player, reading } = this;
    if (reading && player.inputs.value.length === 0) void reading.goTo(0, { instantly: true });
    if (running) player.playing.value = true;
    for (const action of pending) void player.input(action);
  }

  /** Shows what a step asks to be looked at. */
  private focusViews({ steps }: Reading, step: number, asking: boolean): void {
    const { view, member } = steps[step]?.focus ?? {};
    this.player.selection.value = member && !asking ? { member } : undefined;
    if (asking || (step === 0 && !view)) {
      this.views.suggest("story");
      return;
    }
    const current = this.views.current.value;
    this.views.docked.value = "terminal";
    this.views.suggest(view ?? (current === "story" || isDocked(current) ? "topology" : current));
  }
}
