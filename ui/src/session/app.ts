import { batch, signal } from "@preact/signals";
import type { Story } from "../generated/protocol";
import type { Engine } from "../sources/engine";
import { Player } from "./player";
import { Reading } from "./reading";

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
const firstVersion = "3.6.17";
const maxFileBytes = 16 << 20;

export interface Notice {
  text: string;
  bad: boolean;
}

/** One run on the page: a story, or with no reading the playground. */
export interface Stage {
  player: Player;
  reading?: Reading;
}

/** The page's state, apart from any one run. */
export class App {
  readonly stage = signal<Stage | undefined>(undefined);
  readonly catalogue = signal<Story[]>([]);
  readonly version = signal<string>(firstVersion);
  readonly notice = signal<Notice | undefined>(undefined);
  private newest?: Player;

  constructor(private readonly engine: Engine) {}

  async start(name: string): Promise<void> {
    try {
      this.catalogue.value = (await this.engine({ op: "catalogue" })).stories ?? [];
    } catch (error) {
      return this.fail(error instanceof Error ? error.message : String(error));
    }
    await this.open(name);
  }

  /** Opens a story of the catalogue, or with no name the playground. */
  async open(name: string): Promise<void> {
    const story = this.catalogue.value.find((known) => known.name === name);
    if (story) return this.openStory(story);
    if (name === "" || !this.stage.value) await this.openPlayground(this.version.value);
    if (name !== "") {
      const known = this.catalogue.value.map((entry) => entry.name).join(", ");
      this.notice.value = { text: `No story is named “${name}”. There are: ${known}.`, bad: true };
    }
  }

  async openPlayground(version: string): Promise<void> {
    this.version.value = version;
    const player = this.newPlayer();
    await player.input({ op: "submit", text: playgrounds.find((known) => known.version === version)?.command });
    await player.fastForward();
    this.present({ player });
  }

  async openStory(story: Story): Promise<void> {
    const player = this.newPlayer();
    const reading = new Reading(story, player);
    this.present({ player, reading });
    await reading.goTo(0, true);
  }

  /** Opens a scenario file. One that cannot be read leaves the present run as it is. */
  async openFile(file: File): Promise<boolean> {
    try {
      if (file.size > maxFileBytes) throw new Error(`${file.name} is over ${maxFileBytes >> 20} MiB`);
      const { stories, error } = await this.engine({ op: "parse", name: file.name, text: await toBase64(file) });
      if (!stories?.[0]) throw new Error(error);
      void this.openStory(stories[0]);
      return true;
    } catch (error) {
      this.notice.value = { text: error instanceof Error ? error.message : String(error), bad: true };
      return false;
    }
  }

  private newPlayer(): Player {
    this.newest?.close();
    this.newest = new Player(this.engine, (reason) => this.fail(reason));
    this.newest.speed.value = this.stage.value?.player.speed.value ?? "auto";
    return this.newest;
  }

  private present(stage: Stage): void {
    if (stage.player !== this.newest) return;
    batch(() => {
      this.stage.value = stage;
      this.notice.value = undefined;
    });
  }

  private fail(reason: string): void {
    this.notice.value = { text: `The engine has stopped: ${reason}. Reload the page to start again.`, bad: true };
  }
}

/** The engine gets the bytes, not text, so that it can name a wrong encoding. */
async function toBase64(file: Blob): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
