import type { Recording, Story } from "../generated/protocol";
import { RecordingFile } from "./playback";

type Reader = (file: string) => (() => Promise<unknown>) | undefined;

const playground = "playground";

/** The catalogue and its recordings, which need no engine. server/cmd/record writes the files. */
export class Library {
  constructor(private readonly reader: Reader) {}

  /** The stories in outline: their introductions, their headings, and the commands that build or break clusters. */
  async catalogue(): Promise<Story[]> {
    return ((await this.reader("catalogue.gz")?.()) ?? []) as Story[];
  }

  has(name: string): boolean {
    return name !== playground && this.reader(`${name}.first.gz`) !== undefined;
  }

  async recording(name: string, idleAfter?: number): Promise<RecordingFile> {
    const [first, rest] = [this.reader(`${name}.first.gz`), this.reader(`${name}.rest.gz`)];
    if (!first || !rest) throw new Error(`No story is named “${name}”.`);
    return new RecordingFile((await first()) as Recording, rest as () => Promise<unknown[]>, idleAfter);
  }

  /** The page's first cluster being built, and then left idle. */
  playground(): Promise<RecordingFile> {
    return this.recording(playground, 1);
  }
}

/** An incident’s name with this after it names the same story on the release that fixed it. */
export const twinSuffix = ".fixed";

/** NAME@VERSION names an incident on a release that has its bug. */
export const versionSeparator = "@";
