import { batch, computed, signal } from "@preact/signals";
import { inspectionTokenPrefix, type QuizExercise, type Story } from "../generated/protocol";
import { type Engine, failureOf, reasonOf, Unavailable } from "../sources/engine";
import { type Library, twinSuffix, versionSeparator } from "../sources/library";
import { Comparison } from "./comparison";
import { findProblems, moveOnto, type Problem, parse, readOrigin, type ScenarioFile } from "./files";
import type { Intake } from "./inspection/intake";
import { fromLink, isLink } from "./link";
import type { Deed } from "./live/following";
import { fromFile, isRunFile } from "./my-runs/file";
import type { Source } from "./my-runs/keeper";
import { MyRuns } from "./my-runs/my-runs";
import { addressOf, idIn, newId, type RunRecord } from "./my-runs/record";
import { hasDraft } from "./my-runs/work";
import type { Notice } from "./notice";
import type { Place } from "./places";
import type { Player } from "./player";
import { exercisePrefix, fetchExercise, Quiz } from "./quiz";
import type { Reading } from "./reading";
import { holdsRealData } from "./real";
import { replayNews } from "./replay-news";
import type { Saved } from "./saved";
import { isNarrated } from "./steps";
import { takeBridgeFragment } from "./token";
import { Visit } from "./visit";
import { type Origin, RunWorkspace } from "./workspace";

const twoDatacenters = "sim cluster consul dc1 --members s1,s2,s3; sim cluster consul dc2 --members r1,r2,r3";

/** What the playground can start, by version. */
export const playgrounds = [
  ...["3.4.23", "3.5.37", "3.6.17", "3.7.4"].map((version) => ({
    version,
    label: `etcd ${version}`,
    command: `sim cluster etcd --version ${version}`,
  })),
  { version: "1.7.3", label: "Consul 1.7.3 (model)", command: twoDatacenters },
  { version: "empty", label: "No cluster yet", command: "sim use etcd 3.6.17" },
];

export const comparePrefix = "compare=";
const playgroundPrefix = "playground=";
const livePrefix = "up=";
const inspectionAddress = "inspect";

/** A request to show something. A slow one gives way to a later one. */
interface Opening {
  /** The key of the history's entry that it is for. */
  key: string;
  /** Where the reader left that entry. */
  place?: Place;
}

interface FileOptions {
  /** The file was made from a run with real data. */
  real?: boolean;
  /** Called just before the file takes the present run's place, and so never if it cannot be read. */
  onReplace?: () => void;
}

const missingRun =
  "This address names a run in My runs, which this browser does not hold. The run was made in another browser, or deleted, or it held real data and was not kept. To pass a run on, use Share or Download.";

/** The page's state, apart from any one run. */
export class App {
  readonly visit = signal<Visit | undefined>(undefined);
  /** What is on show: one run, or two side by side. */
  readonly shown = computed(() => this.visit.value?.shown);
  /** Set while real clusters are on show, to the visit that shows them. There is then no workspace to save or share. */
  readonly bridged = computed(() => (this.shown.value || this.inspection.value ? undefined : this.visit.value));
  /** Set while a real incident's logs are on show, or the way to give them. There is then no workspace either. */
  readonly inspection = signal<Intake | undefined>(undefined);
  /** A saved run that is being replayed, and is not yet on show. */
  readonly arriving = signal<RunWorkspace | undefined>(undefined);
  /** A quiz about the run on show. That run stands still meanwhile, and the quiz's copy of it is drawn. */
  readonly quiz = signal<Quiz | undefined>(undefined);
  /** What the engine is getting ready to show in place of the present run. */
  readonly preparing = signal<{ what: string } | undefined>(undefined);
  readonly catalogue = signal<Story[]>([]);
  readonly notice = signal<Notice | undefined>(undefined);
  readonly dialog = signal<"gallery" | "sandbox" | "editor" | "share" | "export" | "hunt" | "keys" | undefined>(
    undefined,
  );
  /** The reader has opened the console, in which stories then stay. The address holds this. */
  readonly wantsConsole = signal(false);
  readonly myRuns = new MyRuns();
  private latestOpening?: Opening;
  /** It outlasts its time on show, so that Back from a lesson finds the logs again. */
  private intake?: Intake;

  constructor(
    readonly engine: Engine,
    readonly library: Library,
  ) {}

  get workspace(): RunWorkspace | undefined {
    return this.shown.value instanceof RunWorkspace ? this.shown.value : undefined;
  }

  /** Whether what is on show can be drawn in the story layout. Anything else is always in the console. */
  get hasStoryLayout(): boolean {
    return isNarrated(this.workspace?.origin.story) || this.quiz.value?.exercise !== undefined;
  }

  get inStoryLayout(): boolean {
    return this.hasStoryLayout && !this.wantsConsole.value;
  }

  /** The workspace whose views are on screen. */
  get drawn(): RunWorkspace | undefined {
    return this.quiz.value?.workspace ?? this.workspace;
  }

  /** The players whose clocks run. */
  get players(): Player[] {
    const quiz = this.quiz.value;
    return playersOf(quiz && !quiz.problem.value ? quiz.copy : this.shown.value);
  }

  async start(): Promise<void> {
    try {
      this.catalogue.value = await this.library.catalogue();
    } catch (error) {
      this.notice.value = { text: reasonOf(error), bad: true };
    }
  }

  /** Whether a workspace's story is one of the catalogue's. */
  isListed({ origin: { story, recording } }: RunWorkspace): boolean {
    return recording !== undefined && this.catalogue.value.some(({ path }) => path === story?.path);
  }

  /** Whether the story on show opens by its name, as the catalogue's do, and an incident on a release. */
  get showsNamedStory(): boolean {
    const name = this.workspace?.origin.story?.name;
    return name !== undefined && name === this.visit.value?.home;
  }

  /** Opens what a URL's fragment names. If that cannot be opened, it says why, and what is on show stays. */
  async open(fragment: string, entry?: Opening): Promise<void> {
    const opening = this.begin(entry);
    try {
      await this.openNamed(fragment, opening);
      await this.openInstead(opening);
    } catch (error) {
      await this.openInstead(opening);
      if (opening !== this.latestOpening) return;
      this.notice.value = isLink(fragment)
        ? { text: `This link cannot be opened: ${reasonOf(error)}.`, bad: true }
        : {
            text: reasonOf(error),
            bad: true,
            action: { label: "See the gallery", run: () => (this.dialog.value = "gallery") },
          };
    }
  }

  /** With no command it opens the recorded one, which needs no engine. */
  async openPlayground(command?: string, opening = this.begin()): Promise<void> {
    const recording = command ? undefined : await this.library.playground();
    const version = playgrounds.find((known) => known.command === command)?.version;
    const home = recording ? "" : version && playgroundPrefix + version;
    await this.startCluster(command ?? recording?.commands[0] ?? "", { recording }, opening, { home });
  }

  /** Opens a cluster of the reader's own design. */
  openBuiltCluster(command: string): Promise<void> {
    return this.startCluster(command, {}, this.begin(), { name: "Built cluster" });
  }

  /** Runs a copy of real clusters to its end, and shows it as a playground. It throws if the copy cannot be read. */
  async openClone(scenario: string): Promise<boolean> {
    const opening = this.begin();
    const { steps } = await parse(this.engine, "clone.t", new Blob([scenario]));
    const workspace = this.newWorkspace({ real: true });
    await workspace.player.simulation.perform(
      0,
      steps.flatMap(({ commands = [] }) => commands),
    );
    await workspace.player.simulation.fastForward();
    workspace.player.setPlaying(true);
    return this.present(workspace, opening, {});
  }

  /** Opens the live run so far as an ordinary one, and then does something to that. */
  async openCopy(deed?: Deed): Promise<void> {
    const original = this.workspace;
    if (!original) return;
    const opening = this.begin();
    try {
      await this.restore(await original.share(), opening, { name: "Copy of a run of raftarium up" });
    } catch (error) {
      this.complain(`The run could not be copied: ${reasonOf(error)}.`);
    }
    const copy = this.workspace;
    if (!copy || copy === original || opening !== this.latestOpening) return;
    this.notice.value ??= {
      text: "This is a private copy. No program is connected, and the real run is not changed. To keep it after raftarium up has ended, use Share.",
    };
    await deed?.(copy.player.simulation);
  }

  /** Shows the page for a real incident's logs, with whatever it had last. */
  async openInspection(home = inspectionAddress, opening = this.begin()): Promise<Intake> {
    const { Intake } = await import("./inspection/intake");
    this.intake ??= new Intake();
    if (home.startsWith(inspectionTokenPrefix)) void this.intake.fetch(home.slice(inspectionTokenPrefix.length));
    batch(() => {
      if (this.present(undefined, opening, { home })) this.inspection.value = this.intake;
    });
    return this.intake;
  }

  /** Opens a story at its start. */
  async openStory(origin: Origin): Promise<void> {
    const workspace = await this.presentStory(origin, this.begin());
    await workspace?.reading?.goTo(0, { instantly: true });
  }

  /** Opens a scenario file, a recording or a run's file. One that cannot be read leaves the present run as it is. */
  async openFile(name: string, content: Blob, { real, onReplace }: FileOptions = {}): Promise<boolean> {
    const opening = this.begin();
    try {
      if (await isRunFile(content)) {
        const { run, name: runName } = await fromFile(name, content);
        await this.restore(run, opening, { name: runName, record: await this.myRuns.find(run) });
      } else {
        const origin = await this.prepare(`Opening ${name}`, () => readOrigin(this.engine, name, content));
        const workspace = await this.presentStory({ ...origin, real: real || origin.real }, opening, onReplace);
        // What a report's reader wants first is what came of it, which its last step says.
        void workspace?.reading?.goTo(origin.story?.report ? workspace.reading.last : 0, { instantly: true });
      }
      return true;
    } catch (error) {
      await this.openInstead(opening);
      this.notice.value = { text: error instanceof Unavailable ? failureOf(error, false) : reasonOf(error), bad: true };
      return false;
    }
  }

  /** Opens the story of what the hunter has found, and plays it to its end. */
  async openFind(name: string, source: string): Promise<boolean> {
    const story = await parse(this.engine, name, new Blob([source]));
    await this.openStory({ story });
    const reading = this.workspace?.reading;
    await reading?.goTo(reading.last, { instantly: true });
    return reading?.story === story;
  }

  /** Asks about the run on show, at its cursor. */
  startQuiz(exercise?: QuizExercise): void {
    const { workspace } = this;
    this.endQuiz();
    if (!workspace) return;
    this.quiz.value = new Quiz(workspace, this.newWorkspace({ real: workspace.origin.real }), this.myRuns, exercise);
  }

  endQuiz(): void {
    this.quiz.value?.close();
    this.quiz.value = undefined;
  }

  check(file: ScenarioFile): Promise<Problem[]> {
    return findProblems(this.engine, file);
  }

  /** Replays a saved run, and shows it unless that is cancelled. It throws if its story cannot be read. */
  async restore(saved: Saved, opening = this.begin(), source: Source = {}): Promise<void> {
    const workspace = this.newWorkspace({ ...(await this.originOf(saved)), real: holdsRealData(saved) || undefined });
    if (opening !== this.latestOpening) return workspace.player.close();
    this.arriving.value?.player.close();
    this.arriving.value = workspace;
    const restored = await workspace.restore(saved);
    const news = restored ? await replayNews(saved, workspace.player) : undefined;
    if (this.arriving.value === workspace) this.arriving.value = undefined;
    if (!restored) return workspace.player.close();
    // A corrected model may take longer over the same commands, and the last of them must still run.
    workspace.resume({ ...saved, running: saved.running || (news?.outdated && workspace.player.busyAtEnd) });
    if (!this.present(workspace, opening, source)) return;
    if (news) this.notice.value = news;
    else if (hasDraft(saved) && !opening.place?.editing) {
      const run = (): void => void this.openDraft(workspace);
      this.notice.value = {
        text: "This run has a draft that has not been run.",
        action: { label: "Open the draft", run },
      };
    }
  }

  /** Deletes a record of My runs, and takes its run off the screen. It throws if the storage will not let it go. */
  async deleteRun({ id, home }: RunRecord): Promise<void> {
    const visit = this.visit.value;
    const onShow = visit?.keepers.some((keeper) => keeper.id.value === id);
    await this.myRuns.remove(id);
    this.quiz.value?.abandon(id);
    if (!visit || !onShow || visit !== this.visit.value) return;
    visit.abandon(id);
    await this.open(visit.shown instanceof Comparison ? visit.address : (home ?? ""), { key: visit.key });
  }

  private begin(opening: Opening = { key: newId() }): Opening {
    this.latestOpening = opening;
    this.preparing.value = undefined;
    // The run on show may be the one that is about to be read back.
    this.visit.value?.save();
    return opening;
  }

  /** Tells the reader what a task is for, until it ends or a later opening takes over. */
  private async prepare<Result>(what: string, task: () => Promise<Result>): Promise<Result> {
    const preparing = { what };
    this.preparing.value = preparing;
    try {
      return await task();
    } finally {
      if (this.preparing.value === preparing) this.preparing.value = undefined;
    }
  }

  private async openNamed(fragment: string, opening: Opening): Promise<void> {
    const id = idIn(fragment);
    const compared = fragment.startsWith(comparePrefix) ? fragment.slice(comparePrefix.length) : undefined;
    const [storyName = ""] = fragment.split(versionSeparator);
    const playground = playgrounds.find(({ version }) => fragment === playgroundPrefix + version);
    if (takeBridgeFragment(fragment)) this.present(undefined, opening, { home: "bridge" });
    else if (fragment.split("=")[0] === inspectionAddress) await this.openInspection(fragment, opening);
    else if (fragment.startsWith(livePrefix)) await this.openLive(fragment, opening);
    else if (this.library.has(storyName)) await this.openListed(fragment, opening);
    else if (compared && this.library.has(compared + twinSuffix)) await this.compare(compared, opening);
    else if (isLink(fragment))
      await this.restore(opening.place?.run ?? (await fromLink(fragment)), opening, { home: fragment });
    else if (fragment.startsWith(exercisePrefix)) await this.openExercise(fragment, opening);
    else if (id !== undefined) await this.openRecord(id, opening);
    else if (fragment === "" || playground) await this.openPlayground(playground?.command, opening);
    else throw new Error(`No story${compared ? " with a twin" : ""} is named “${compared ?? fragment}”.`);
  }

  /** The token stays in the address, where a reload finds it, and goes nowhere else. */
  private async openLive(fragment: string, opening: Opening): Promise<void> {
    const { LiveWorkspace } = await import("./live/workspace");
    const workspace = new LiveWorkspace(this.engine, this.complain, fragment.slice(livePrefix.length));
    workspace.live.onDeedAfterEnd = (deed) => void this.openCopy(deed);
    this.present(workspace, opening, { home: fragment });
  }

  /** Opens a story of the catalogue: as it was recorded, or for NAME@VERSION on that release. */
  private async openListed(address: string, opening: Opening): Promise<void> {
    const [listedName = "", ...version] = address.split(versionSeparator);
    const listed = await this.recorded(listedName);
    const move = (): Promise<Story> => moveOnto(this.engine, version.join(versionSeparator), listed.story);
    const origin = version.length > 0 ? { story: await this.prepare(`Running ${address}`, move) } : listed;
    const { name } = origin.story;
    const left = opening.place?.run;
    if (left && left.story?.source === origin.story.source) return this.restore(left, opening, { home: name });
    const workspace = this.newWorkspace(origin);
    if (this.present(workspace, opening, { home: name })) await workspace.reading?.goTo(0, { instantly: true });
  }

  private async openExercise(fragment: string, opening: Opening): Promise<void> {
    const seed = fragment.slice(exercisePrefix.length);
    const exercise = await this.prepare("Making the exercise", () => fetchExercise(this.engine, seed));
    const workspace = this.newWorkspace({});
    await workspace.player.simulation.perform(0, exercise.setup);
    await workspace.player.simulation.fastForward();
    batch(() => {
      if (this.present(workspace, opening, { home: exercisePrefix + exercise.seed })) this.startQuiz(exercise);
    });
  }

  private async openRecord(id: string, opening: Opening): Promise<void> {
    const refuse = (error: unknown): never => {
      throw new Error(`This run of My runs cannot be opened: ${reasonOf(error)}.`);
    };
    const record = await this.myRuns.get(id).catch(refuse);
    if (!record) throw new Error(missingRun);
    await this.restore(record.run, opening, { record }).catch(refuse);
  }

  /** Shows the editor, on a branch that offers the run's draft. */
  private async openDraft({ player, reading, drafts }: RunWorkspace): Promise<void> {
    const { story, transcript } = drafts.value;
    const onStory = reading !== undefined && player.onFirstBranch;
    this.notice.value = undefined;
    if (onStory && !story) await player.simulation.switchTo(player.simulation.branches.all.value.length - 1);
    if (!onStory && !transcript) await player.simulation.switchTo(0);
    this.dialog.value = "editor";
  }

  /** A story that is not the catalogue's is kept in My runs, but only once however often it is opened. */
  private async presentStory(
    origin: Origin,
    opening: Opening,
    onReplace?: () => void,
  ): Promise<RunWorkspace | undefined> {
    const workspace = this.newWorkspace(origin);
    const hasAddress = this.isListed(workspace) || (origin === this.workspace?.origin && this.showsNamedStory);
    const source = hasAddress ? { home: origin.story?.name } : { record: await this.myRuns.find(workspace.save()) };
    if (opening === this.latestOpening) onReplace?.();
    return this.present(workspace, opening, source) ? workspace : undefined;
  }

  private async startCluster(command: string, origin: Origin, opening: Opening, source: Source): Promise<void> {
    const workspace = this.newWorkspace(origin);
    const build = async (): Promise<void> => {
      await workspace.player.input({ op: "submit", text: command });
      await workspace.player.simulation.fastForward();
    };
    await (origin.recording ? build() : this.prepare("Starting the cluster", build));
    if (workspace.player.inputs.value.length > 0) this.present(workspace, opening, source);
  }

  /** Something must be on show, even if what was asked for is not. */
  private async openInstead(opening: Opening): Promise<void> {
    if (this.visit.value || opening !== this.latestOpening) return;
    const notice = this.notice.value;
    await this.openPlayground(undefined, opening).catch(() => undefined);
    this.notice.value ??= notice;
  }

  private async recorded(name: string): Promise<Origin & { story: Story }> {
    const recording = await this.library.recording(name);
    return { story: recording.data.story, recording };
  }

  private async originOf({ story, branches }: Saved): Promise<Origin> {
    if (!story)
      return { recording: branches.some(({ recorded }) => recorded) ? await this.library.playground() : undefined };
    const name = story.path.replace(/^.*\/|\.md$/g, "");
    const listed = this.library.has(name) ? await this.recorded(name) : undefined;
    if (listed?.story?.source === story.source) return listed;
    return { story: await parse(this.engine, story.path, new Blob([story.source])) };
  }

  private async compare(name: string, opening: Opening): Promise<void> {
    const side = async (name: string): Promise<RunWorkspace & { reading: Reading }> =>
      this.newWorkspace(await this.recorded(name)) as RunWorkspace & { reading: Reading };
    const comparison = new Comparison(await Promise.all([side(name), side(name + twinSuffix)]));
    await comparison.prepare();
    if (this.present(comparison, opening, { home: comparePrefix + name }))
      await comparison.goTo(opening.place?.row ?? 0);
  }

  private readonly complain = (text: string, retry?: () => void): void => {
    const run = (): void => {
      this.notice.value = undefined;
      retry?.();
    };
    this.notice.value = { text, bad: true, action: retry && { label: "Try again", run } };
  };

  private newWorkspace(origin: Origin): RunWorkspace {
    const workspace = new RunWorkspace(this.engine, this.complain, origin);
    workspace.player.simulation.onDisplaced = () => {
      const text = "You had not used the playground’s cluster, so it has made way for the one that your command needs.";
      this.notice.value = { text, passing: true, atTop: true };
    };
    workspace.player.speed.value = this.players[0]?.speed.value ?? "auto";
    return workspace;
  }

  /** With nothing, it makes way for the bridge or an inspection. */
  private present(next: RunWorkspace | Comparison | undefined, opening: Opening, source: Source): boolean {
    if (opening !== this.latestOpening) {
      for (const player of playersOf(next)) player.close();
      return false;
    }
    this.endQuiz();
    const left = this.visit.value;
    left?.end();
    for (const player of [...this.players, this.arriving.value?.player]) player?.close();
    const visit = new Visit(opening.key, next, source, this.myRuns);
    const leftId = left?.recordId;
    batch(() => {
      this.visit.value = visit;
      this.inspection.value = undefined;
      this.notice.value = leftId && leftId !== visit.recordId ? this.leavingNotice(leftId) : undefined;
    });
    return true;
  }

  private leavingNotice(id: string): Notice {
    const untilClosed = this.myRuns.unstored.value.get(id)?.obstacle ? ", until this tab closes" : "";
    return {
      text: `Your earlier run is in My runs, in the gallery${untilClosed}.`,
      passing: true,
      action: { label: "Bring it back", run: () => void this.open(addressOf(id)) },
    };
  }
}

function playersOf(shown: RunWorkspace | Comparison | undefined): Player[] {
  return (shown instanceof Comparison ? shown.sides : shown ? [shown] : []).map(({ player }) => player);
}
