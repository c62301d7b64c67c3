import { batch, signal } from "@preact/signals";
import type { Story } from "../generated/protocol";
import type { Engine } from "../sources/engine";
import { Comparison } from "./comparison";
import { findProblems, type Problem, parse, type ScenarioFile } from "./files";
import { fromLink, isLink } from "./link";
import { type Player, reasonOf } from "./player";
import type { Reading } from "./reading";
import type { Saved } from "./saved";
import { Stage } from "./stage";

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
/** The last series with the founding bug, so that the report's steps work as typed. */
const firstPlayground = "sim cluster etcd --version 3.6.17";

export const twinSuffix = ".fixed";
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
  readonly catalogue = signal<Story[]>([]);
  readonly notice = signal<Notice | undefined>(undefined);
  readonly dialog = signal<"gallery" | "sandbox" | "editor" | "share" | "keys" | undefined>(undefined);
  /** The last run with the reader's own work in it that something else replaced. */
  aside?: Saved;
  /** Counts requests to open something, so that a slow one gives way to a later one. */
  private openings = 0;

  constructor(private readonly engine: Engine) {}

  get stage(): Stage | undefined {
    return this.shown.value instanceof Stage ? this.shown.value : undefined;
  }

  get players(): Player[] {
    const shown = this.shown.value;
    return (shown instanceof Comparison ? shown.sides : shown ? [shown] : []).map(({ player }) => player);
  }

  /** It says whether the engine works. */
  async start(): Promise<boolean> {
    try {
      this.catalogue.value = (await this.engine({ op: "catalogue" })).stories ?? [];
      return true;
    } catch (error) {
      this.fail(reasonOf(error));
      return false;
    }
  }

  story(name: string): Story | undefined {
    return this.catalogue.value.find((known) => known.name === name);
  }

  /** Opens what a URL's fragment names: a story, two side by side, a shared run, or with nothing the playground. */
  async open(fragment: string): Promise<void> {
    const story = this.story(fragment);
    const compared = fragment.startsWith(comparePrefix) ? fragment.slice(comparePrefix.length) : undefined;
    const [incident, twin] = [this.story(compared ?? ""), this.story(compared + twinSuffix)];
    try {
      if (story) await this.openStory(story);
      else if (incident && twin) await this.compare(incident, twin);
      else if (isLink(fragment)) await this.restore(await fromLink(fragment));
      else if (fragment === "") await this.openPlayground();
      else throw new Error(`No story${compared ? " with a twin" : ""} is named “${compared ?? fragment}”.`);
      if (!this.shown.value && !this.arriving.value) await this.openPlayground();
    } catch (error) {
      if (!this.shown.value) await this.openPlayground();
      this.notice.value = isLink(fragment)
        ? { text: `This link cannot be opened: ${reasonOf(error)}.`, bad: true }
        : {
            text: reasonOf(error),
            bad: true,
            action: { label: "See the gallery", run: () => (this.dialog.value = "gallery") },
          };
    }
  }

  async openPlayground(text = firstPlayground): Promise<void> {
    const [stage, opening] = [this.newStage(), ++this.openings];
    await stage.player.input({ op: "submit", text });
    await stage.player.fastForward();
    this.present(stage, opening);
  }

  async openStory(story: Story): Promise<void> {
    const stage = this.newStage(story);
    this.present(stage, ++this.openings);
    await stage.reading?.goTo(0, { instantly: true });
  }

  /** Opens a scenario file. One that cannot be read leaves the present run as it is. */
  async openFile(name: string, content: Blob): Promise<boolean> {
    try {
      void this.openStory(await parse(this.engine, name, content));
      return true;
    } catch (error) {
      this.notice.value = { text: reasonOf(error), bad: true };
      return false;
    }
  }

  check(file: ScenarioFile): Promise<Problem[]> {
    return findProblems(this.engine, file);
  }

  /** Replays a saved run, and shows it unless that is cancelled. It throws if its story cannot be read. */
  async restore(saved: Saved): Promise<void> {
    const opening = ++this.openings;
    const { path = "", source = "" } = saved.story ?? {};
    const listed = this.catalogue.value.find((known) => known.path === path && known.source === source);
    const stage = this.newStage(listed ?? (saved.story && (await parse(this.engine, path, new Blob([source])))));
    this.arriving.value?.player.close();
    this.arriving.value = stage;
    const restored = await stage.restore(saved);
    const digest = restored ? (await stage.player.ask({ op: "digest" }))?.digest : undefined;
    if (this.arriving.value === stage) this.arriving.value = undefined;
    if (!restored) stage.player.close();
    else if (this.present(stage, opening) && saved.digest && saved.digest !== digest) {
      this.notice.value = {
        text: `This replay differs from the run that was shared, probably because another release of Raftarium made the link. The commands are the same, but what they did may not be. The link’s digest is ${saved.digest.slice(0, 12)}…, and this run’s is ${digest?.slice(0, 12)}….`,
        bad: true,
      };
    }
  }

  private async compare(incident: Story, twin: Story): Promise<void> {
    const opening = ++this.openings;
    const side = (story: Story): Stage & { reading: Reading } => this.newStage(story) as Stage & { reading: Reading };
    const comparison = new Comparison([side(incident), side(twin)]);
    await comparison.prepare();
    this.present(comparison, opening);
  }

  private newStage(story?: Story): Stage {
    const stage = new Stage(this.engine, (reason) => this.fail(reason), story);
    stage.player.speed.value = this.players[0]?.speed.value ?? "auto";
    return stage;
  }

  private present(next: Stage | Comparison, opening: number): boolean {
    if (opening !== this.openings) {
      for (const { player } of next instanceof Stage ? [next] : next.sides) player.close();
      return false;
    }
    const aside = this.stage?.isChanged ? this.stage.save() : undefined;
    this.aside = aside ?? this.aside;
    for (const player of [...this.players, this.arriving.value?.player]) player?.close();
    batch(() => {
      this.shown.value = next;
      this.notice.value = aside && {
        text: "Your earlier run has been put aside.",
        passing: true,
        action: { label: "Bring it back", run: () => void this.restore(aside) },
      };
    });
    return true;
  }

  private fail(reason: string): void {
    this.notice.value = { text: `The engine has stopped: ${reason}. Reload the page to go on.`, bad: true };
  }
}
