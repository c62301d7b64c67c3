import { batch, signal } from "@preact/signals";
import type { Story } from "../generated/protocol";
import { type Engine, failureOf, reasonOf, Unavailable } from "../sources/engine";
import { type Library, twinSuffix } from "../sources/library";
import { Comparison } from "./comparison";
import { findProblems, type Problem, parse, readOrigin, type ScenarioFile } from "./files";
import { fromLink, isLink } from "./link";
import type { Player } from "./player";
import type { Reading } from "./reading";
import type { Saved } from "./saved";
import { type Origin, Stage } from "./stage";
import { takeBridgeFragment } from "./token";

const twoDatacenters = "sim cluster consul dc1 --members s1,s2,s3; sim cluster consul dc2 --members r1,r2,r3";

/** What the playground can start, by version. */
export const playgrounds = [
  ...["3.4.23", "3.5.37", "3.6.17", "3.7.4"].map((version) => ({
    version,
    label: `etcd ${version}`,
    command: `sim cluster etcd --version ${version}`,
  })),
  { version: "1.7.3", label: "Consul 1.7.3 (model)", command: twoDatacenters },
];

export const comparePrefix = "compare=";

export interface Notice {
  text: string;
  bad?: boolean;
  /** It floats over the page for a few seconds, and does not wait to be dismissed. */
  passing?: boolean;
  action?: { label: string; run: () => void };
}

/** The page's state, apart from any one run. */
export class App {
  /** What is on show: one run, or two side by side. */
  readonly shown = signal<Stage | Comparison | undefined>(undefined);
  /** A saved run that is being replayed, and is not yet on show. */
  readonly arriving = signal<Stage | undefined>(undefined);
  /** Set while real clusters are on show, to a number that differs for each visit. There is then no stage to save or share. */
  readonly bridged = signal<number | undefined>(undefined);
  readonly catalogue = signal<Story[]>([]);
  readonly notice = signal<Notice | undefined>(undefined);
  readonly dialog = signal<"gallery" | "sandbox" | "editor" | "share" | "export" | "hunt" | "keys" | undefined>(
    undefined,
  );
  /** The last run with the reader's own work in it that something else replaced. */
  aside?: Saved;
  /** The step at which the reader left each story, by its path. */
  private readonly places = new Map<string, number>();
  /** Counts requests to open something, so that a slow one gives way to a later one. */
  private openings = 0;

  constructor(
    readonly engine: Engine,
    readonly library: Library,
  ) {}

  get stage(): Stage | undefined {
    return this.shown.value instanceof Stage ? this.shown.value : undefined;
  }

  get players(): Player[] {
    const shown = this.shown.value;
    return (shown instanceof Comparison ? shown.sides : shown ? [shown] : []).map(({ player }) => player);
  }

  async start(): Promise<void> {
    try {
      this.catalogue.value = await this.library.catalogue();
    } catch (error) {
      this.notice.value = { text: reasonOf(error), bad: true };
    }
  }

  /** Whether a stage's story is one of the catalogue's. */
  isListed({ origin: { story, reel } }: Stage): boolean {
    return reel !== undefined && this.catalogue.value.some(({ path }) => path === story?.path);
  }

  /** Opens what a URL's fragment names: a story, two side by side, a shared run, or with nothing the playground. */
  async open(fragment: string, returning = false): Promise<void> {
    const opening = ++this.openings;
    if (takeBridgeFragment(fragment)) return void this.present(undefined, opening);
    const compared = fragment.startsWith(comparePrefix) ? fragment.slice(comparePrefix.length) : undefined;
    try {
      if (this.library.has(fragment)) await this.openStory(await this.recorded(fragment), opening, returning);
      else if (compared && this.library.has(compared + twinSuffix)) await this.compare(compared, opening);
      else if (isLink(fragment)) await this.restore(await fromLink(fragment));
      else if (fragment === "") await this.openPlayground();
      else throw new Error(`No story${compared ? " with a twin" : ""} is named “${compared ?? fragment}”.`);
      if (!this.shown.value && !this.arriving.value && opening >= this.openings - 1) await this.openInstead();
    } catch (error) {
      await this.openInstead();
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
  async openPlayground(command?: string): Promise<void> {
    const opening = ++this.openings;
    const reel = command ? undefined : await this.library.playground();
    const stage = this.newStage({ reel });
    await stage.player.input({ op: "submit", text: command ?? reel?.commands[0] ?? "" });
    await stage.player.fastForward();
    if (stage.player.inputs.value.length > 0) this.present(stage, opening);
  }

  /** Runs a copy of real clusters to its end, and shows it as a playground. It throws if the copy cannot be read. */
  async openClone(scenario: string): Promise<boolean> {
    const opening = ++this.openings;
    const { steps } = await parse(this.engine, "clone.t", new Blob([scenario]));
    const stage = this.newStage({ real: true });
    await stage.player.perform(
      0,
      steps.flatMap(({ commands = [] }) => commands),
    );
    await stage.player.fastForward();
    stage.player.setPlaying(true);
    return this.present(stage, opening);
  }

  async openStory(origin: Origin, opening = ++this.openings, returning = false): Promise<void> {
    const stage = this.newStage(origin);
    const step = (returning && this.places.get(origin.story?.path ?? "")) || 0;
    if (this.present(stage, opening)) await stage.reading?.goTo(step, { instantly: true });
  }

  /** Opens a scenario file or a recording. One that cannot be read leaves the present run as it is. */
  async openFile(name: string, content: Blob, real?: boolean): Promise<boolean> {
    try {
      void this.openStory({ ...(await readOrigin(this.engine, name, content)), real });
      return true;
    } catch (error) {
      this.notice.value = { text: error instanceof Unavailable ? failureOf(error, false) : reasonOf(error), bad: true };
      return false;
    }
  }

  /** Opens a scenario that the hunter has found, and plays it to its end. */
  async openFind(name: string, scenario: string): Promise<boolean> {
    const story = await parse(this.engine, name, new Blob([scenario]));
    await this.openStory({ story });
    const reading = this.stage?.reading;
    await reading?.goTo(reading.last, { instantly: true });
    return reading?.story === story;
  }

  check(file: ScenarioFile): Promise<Problem[]> {
    return findProblems(this.engine, file);
  }

  /** Replays a saved run, and shows it unless that is cancelled. It throws if its story cannot be read. */
  async restore(saved: Saved): Promise<void> {
    const opening = ++this.openings;
    const stage = this.newStage({ ...(await this.originOf(saved)), real: saved.real });
    this.arriving.value?.player.close();
    this.arriving.value = stage;
    const restored = await stage.restore(saved);
    const digest = restored && saved.digest ? (await stage.player.ask({ op: "digest" }))?.digest : undefined;
    if (this.arriving.value === stage) this.arriving.value = undefined;
    if (!restored) stage.player.close();
    else if (!this.present(stage, opening)) return;
    else if (stage.player.revival) this.notice.value = { text: stage.player.revival.news, bad: true };
    else if (saved.digest && saved.digest !== digest) {
      this.notice.value = {
        text: `This replay differs from the run that was shared, probably because another release of Raftarium made the link. The commands are the same, but what they did may not be. The link’s digest is ${saved.digest.slice(0, 12)}…, and this run’s is ${digest?.slice(0, 12)}….`,
        bad: true,
      };
    }
  }

  /** Something must be on show, even if what was asked for is not. */
  private async openInstead(): Promise<void> {
    if (this.shown.value) return;
    const notice = this.notice.value;
    await this.openPlayground().catch(() => undefined);
    this.notice.value ??= notice;
  }

  private async recorded(name: string): Promise<Origin> {
    const reel = await this.library.reel(name);
    return { story: reel.recording.story, reel };
  }

  private async originOf({ story, branches }: Saved): Promise<Origin> {
    if (!story)
      return { reel: branches.some(({ recorded }) => recorded) ? await this.library.playground() : undefined };
    const name = story.path.replace(/^.*\/|\.md$/g, "");
    const listed = this.library.has(name) ? await this.recorded(name) : undefined;
    if (listed?.story?.source === story.source) return listed;
    return { story: await parse(this.engine, story.path, new Blob([story.source])) };
  }

  private async compare(name: string, opening: number): Promise<void> {
    const side = async (name: string): Promise<Stage & { reading: Reading }> =>
      this.newStage(await this.recorded(name)) as Stage & { reading: Reading };
    const comparison = new Comparison(await Promise.all([side(name), side(name + twinSuffix)]));
    await comparison.prepare();
    this.present(comparison, opening);
  }

  private newStage(origin: Origin): Stage {
    const complain = (text: string, retry?: () => void): void => {
      const run = (): void => {
        this.notice.value = undefined;
        retry?.();
      };
      this.notice.value = { text, bad: true, action: retry && { label: "Try again", run } };
    };
    const stage = new Stage(this.engine, complain, origin);
    stage.player.speed.value = this.players[0]?.speed.value ?? "auto";
    return stage;
  }

  /** With nothing, it makes way for the bridge. */
  private present(next: Stage | Comparison | undefined, opening: number): boolean {
    if (opening !== this.openings) {
      for (const { player } of next instanceof Stage ? [next] : (next?.sides ?? [])) player.close();
      return false;
    }
    const left = this.stage?.reading;
    if (left) this.places.set(left.story.path, left.current.value - Number(left.asking.value));
    const aside = this.stage?.isChanged ? this.stage.save() : undefined;
    this.aside = aside ?? this.aside;
    for (const player of [...this.players, this.arriving.value?.player]) player?.close();
    batch(() => {
      this.shown.value = next;
      this.bridged.value = next ? undefined : opening;
      this.notice.value = aside && {
        text: "Your earlier run has been put aside.",
        passing: true,
        action: { label: "Bring it back", run: () => void this.restore(aside) },
      };
    });
    return true;
  }
}
