import { computed, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import { type Engine, reasonOf } from "../sources/engine";
import type { RecordingFile } from "../sources/playback";
import type { Action, Capabilities, Input, TerminalState, TraceSource } from "../sources/source";
import type { Subject } from "../state/moments";
import type { OnFailure } from "./notice";
import type { Speed } from "./pace";
import { Playhead } from "./playhead";
import type { Scene } from "./scene";
import { Simulation } from "./simulation";
import { TerminalTabs } from "./terminal-tabs";

/** A source that runs by itself is drawn no more often than this, in milliseconds, however busy it is. */
const drawEvery = 100;
/** After a long gap between frames, as in a hidden tab, such a source's past plays on by at most this many. */
const longestGap = 1000;
/** A frame uses up at most this many of a hold, since the reader saw nothing new during a longer one. */
const longestHeldFrame = 100;

/** A player of a run in the engine, or of a recording that the engine can take over. */
export type SimulatedPlayer = Player<Simulation>;

/**
 * Plays a trace for the views: it moves the cursor, and passes on the reader's input. If the source can branch, the
 * player has a simulation, which runs the source's clock. Any other source grows by itself, or is complete.
 */
export class Player<Simulated extends Simulation | undefined = Simulation | undefined> {
  readonly scene: ReadonlySignal<Scene>;
  readonly cursor: ReadonlySignal<number>;
  /** The source's latest time. The cursor is here unless the reader has gone back. */
  readonly end: ReadonlySignal<number>;
  readonly playing: Signal<boolean>;
  /** The reader has paused, and not a story at the end of a step. Input then does not start a simulation's clock. */
  readonly stepping: Signal<boolean>;
  /** The terminal that input would reach: at the cursor if the source can branch, and otherwise at the end. */
  readonly terminal: ReadonlySignal<TerminalState>;
  readonly terminals: TerminalTabs;
  readonly inputs: ReadonlySignal<readonly Input[]>;
  /** The cursor keeps up with the source's end. */
  readonly following = computed(() => this.playing.value && this.cursor.value === this.end.value);
  readonly speed = signal<Speed>("auto");
  /** Real milliseconds since a source with no simulation was last drawn. */
  private undrawnFor = 0;
  /** Real milliseconds for which the picture has yet to stand still. */
  private heldFor = 0;

  /** With a recording, the engine is left alone until the reader does something that was not recorded. */
  static simulating(engine: Engine, onFailure: OnFailure, recording?: RecordingFile): SimulatedPlayer {
    return Player.of(new Simulation(engine, onFailure, recording), onFailure);
  }

  static of(simulation: Simulation, onFailure: OnFailure): SimulatedPlayer {
    return new Player(simulation.playhead, simulation, onFailure);
  }

  /** Makes a player of a source that cannot branch. It may share another player's selection. */
  static watching(source: TraceSource, onFailure: OnFailure, selection?: Player["selection"]): Player<undefined> {
    return new Player(new Playhead(source), undefined, onFailure, selection);
  }

  private constructor(
    private readonly playhead: Playhead,
    readonly simulation: Simulated,
    private readonly onFailure: OnFailure,
    readonly selection: Signal<Subject | undefined> = signal(undefined),
  ) {
    this.scene = playhead.scene;
    this.cursor = playhead.cursor;
    this.end = playhead.end;
    this.playing = playhead.playing;
    this.stepping = playhead.stepping;
    this.terminal = playhead.terminal;
    this.terminals = new TerminalTabs(playhead, (action) => this.input(action));
    this.inputs = playhead.inputs;
  }

  /** The source on show. A simulation replaces it at each change of branch. */
  get source(): TraceSource {
    return this.playhead.source;
  }

  get capabilities(): Capabilities {
    return this.source.capabilities;
  }

  /** Whether a command is running at the source's end, wherever the cursor is. */
  get busyAtEnd(): boolean {
    return this.source.terminal.busy;
  }

  /** Whether the first branch is on show. In a story, that is the story as it was written. */
  get onFirstBranch(): boolean {
    return (this.simulation?.branches.current.value ?? 0) === 0;
  }

  /** The trace's time per unit of real time, in the latest frame. */
  get rate(): number {
    return this.playhead.pace.rate;
  }

  close(): void {
    if (this.simulation) this.simulation.close();
    else this.source.close();
  }

  /** Moves on by one frame, which took so many real milliseconds. Only this draws what a socket has brought. */
  async frame(elapsed: number): Promise<void> {
    this.heldFor = Math.max(this.heldFor - Math.min(elapsed, longestHeldFrame), 0);
    if (this.playhead.queue.length > 0 || this.heldFor > 0) return;
    await (this.simulation ? this.simulation.frame(this.speed.value, elapsed) : this.keepUp(elapsed));
  }

  /** Keeps the picture still for some real milliseconds, or until the reader plays, pauses or gives input. */
  hold(duration: number): void {
    this.heldFor = duration;
  }

  setPlaying(playing: boolean): void {
    this.heldFor = 0;
    this.playhead.setPlaying(playing);
    if (playing) void this.simulation?.continueStory();
  }

  /** Goes to the source's end, and plays on from there. */
  async follow(): Promise<void> {
    this.setPlaying(true);
    await this.inTurn(() => this.playhead.show(this.source.end));
  }

  /** Pauses at the next event that has a sentence. */
  async stepForward(): Promise<void> {
    const { playhead } = this;
    this.setPlaying(false);
    if (this.simulation) await this.simulation.runToNextMoment();
    else await this.inTurn(() => playhead.show(playhead.momentAfter(this.cursor.value) ?? this.source.end));
  }

  async stepBack(): Promise<void> {
    const { playhead } = this;
    this.setPlaying(false);
    // A prefetched advance will move the cursor on, but the step is from what the reader saw.
    const seen = this.simulation?.branches.run.isPrefetching ? this.cursor.value : undefined;
    await this.inTurn(() => playhead.show(playhead.momentBefore(seen ?? this.cursor.value) ?? this.source.start));
  }

  async seek(time: number): Promise<void> {
    // A simulation seeks on its story's behalf too, which must not count as the reader's pause.
    if (this.simulation) this.playing.value = false;
    else this.setPlaying(false);
    await this.inTurn(() => this.playhead.show(time));
  }

  /** Plays again a stretch that has already happened. */
  async playBetween(from: number, to: number): Promise<void> {
    await this.seek(from);
    this.playhead.pace.refresh();
    this.playhead.stopAt = to;
    this.playing.value = !this.stepping.value;
  }

  /** Gives the source some input: at the cursor if it can branch, and otherwise at its end. */
  async input(action: Action): Promise<void> {
    this.heldFor = 0;
    if (this.simulation) return this.simulation.input(action);
    await this.follow();
    await this.inTurn(() => this.source.give(action));
  }

  /** Draws what a source with no simulation has gained, and plays its past in real time. */
  private async keepUp(elapsed: number): Promise<void> {
    const { playhead } = this;
    this.undrawnFor += elapsed;
    // The end of a command is drawn at once, so that the terminal feels quick.
    if (this.undrawnFor < drawEvery && !playhead.isTerminalStale) return;
    const speed = this.speed.value === "auto" ? 1 : this.speed.value;
    const move = playhead.pace.at(speed, this.playing.value ? Math.min(this.undrawnFor, longestGap) : 0);
    this.undrawnFor = 0;
    await this.inTurn(() => (this.following.value ? playhead.show(this.source.end) : playhead.playOn(move)));
  }

  private async inTurn(task: () => Promise<void>): Promise<void> {
    if (this.simulation) await this.simulation.inTurn(task);
    else await this.playhead.queue.add(task).catch((error: unknown) => this.onFailure(reasonOf(error)));
  }
}
