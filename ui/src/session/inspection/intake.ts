import { batch, signal } from "@preact/signals";
import { type InspectionDocument, inspectionPath } from "../../generated/protocol";
import { reasonOf } from "../../sources/engine";
import type { LogFile } from "../../sources/inspection/log-reader";
import { readLogs } from "../../sources/inspection/read-logs";
import { count } from "../../state/words";
import { readDocument } from "./document";
import { fetchExample } from "./examples";
import { type Input, mostFiles, pointToCommand } from "./inputs";
import { InspectionWorkspace } from "./workspace";

export interface Shown {
  workspace: InspectionWorkspace;
  /** The logs that the page read itself. They are read again when more are added. */
  files?: LogFile[];
  isExample?: boolean;
}

export interface Progress {
  what: string;
  /** The part that is done, from 0 to 1, if that is known. */
  share?: number;
}

const mostProblemsTold = 5;

/** Takes in logs or a stored inspection, and holds the one on show. All of it is only in memory. */
export class Intake {
  readonly shown = signal<Shown | undefined>(undefined);
  readonly progress = signal<Progress | undefined>(undefined);
  /** Why the latest inputs, or some of them, were not read. */
  readonly problems = signal<string[]>([]);
  private work?: AbortController;
  /** The logs that are being read, to which more may be added meanwhile. */
  private arriving?: LogFile[];
  private fetchedWith?: string;

  /** Adds logs to the reader's own, or else opens them in place of what is on show. */
  async add(inputs: Input[]): Promise<void> {
    const stored = inputs.find(({ kind }) => kind === "document");
    const logs = inputs.filter(({ kind }) => kind === "log" || kind === "other");
    const { files: shown = [], isExample, workspace } = this.shown.value ?? {};
    const files = joined(this.arriving ?? (isExample ? [] : shown), logs);
    const problems = [pointToCommand(inputs) ?? []].flat();
    if (inputs.length === 0) this.problems.value = ["That folder has no files."];
    else if (Math.max(inputs.length, files.length) > mostFiles)
      this.problems.value = [`The page reads at most ${mostFiles} files. Run “raftarium inspect PATH…” for more.`];
    else if (stored && !inputs.some(({ kind }) => kind === "log"))
      await this.run(`${stored.name} cannot be opened`, [], (signal) => this.open(stored, signal));
    else if (logs.length === 0) this.problems.value = problems;
    else {
      if (stored) problems.push(`${stored.name} is a saved inspection, and was left out. Open it by itself.`);
      const values = shown.length > 0 && !isExample && Boolean(workspace?.document.values);
      await this.run("The logs could not be read", problems, (signal) => this.read(files, values, signal));
    }
  }

  async openExample(folder: string): Promise<void> {
    await this.run("The example could not be read", [], async (signal) => {
      const shown = await this.read(await fetchExample(folder), false, signal, true);
      return shown && { ...shown, isExample: true };
    });
  }

  /** Reads the logs on show again, to quote their lines whole or only in their safe parts. */
  async setValues(values: boolean): Promise<void> {
    const { files, isExample, workspace } = this.shown.value ?? {};
    if (!files || !workspace) return;
    await this.run("The logs could not be read", [], async (signal) => {
      const shown = await this.read(files, values, signal, isExample);
      await shown?.workspace.resume(workspace);
      return shown && { ...shown, isExample };
    });
  }

  /** Asks the `raftarium inspect` that serves the page, unless its answer is on show. */
  async fetch(token: string): Promise<void> {
    if (token === this.fetchedWith) return;
    await this.run("The inspection cannot be opened", [], async (signal) => {
      const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
      const response = await fetch(inspectionPath, { headers, signal, cache: "no-store" }).catch(() => undefined);
      if (response?.status === 403)
        throw new Error("its token is wrong or old; open the address that was printed last");
      if (!response?.ok) throw new Error(`no “raftarium inspect” answers at ${location.host}; run it again`);
      const shown = await this.open({ name: "the inspection", content: await response.blob() }, signal);
      this.fetchedWith = token;
      return shown;
    });
  }

  /** Stops the reading. What was on show stays. */
  cancel(): void {
    this.work?.abort();
    [this.work, this.arriving] = [undefined, undefined];
    this.progress.value = undefined;
  }

  /** Forgets everything. */
  clear(): void {
    this.cancel();
    this.fetchedWith = undefined;
    batch(() => {
      this.shown.value = undefined;
      this.problems.value = [];
    });
  }

  /** Runs a task in place of any other, and shows what it gives. */
  private async run(failure: string, problems: string[], task: (signal: AbortSignal) => Promise<Shown | undefined>) {
    this.cancel();
    const work = new AbortController();
    [this.work, this.fetchedWith] = [work, undefined];
    batch(() => {
      this.problems.value = problems;
      this.progress.value = { what: "Opening" };
    });
    try {
      const shown = await task(work.signal);
      if (shown && this.work === work) this.shown.value = shown;
    } catch (error) {
      if (this.work === work) this.complain(`${failure}: ${reasonOf(error)}.`);
    }
    if (this.work === work) this.cancel();
  }

  private readonly complain = (text: string): void => {
    this.problems.value = [...this.problems.value, text];
  };

  private async open({ content }: LogFile, signal: AbortSignal): Promise<Shown> {
    return { workspace: await InspectionWorkspace.open(await readDocument(content, signal), this.complain, signal) };
  }

  private async read(files: LogFile[], values: boolean, signal: AbortSignal, isExample = false) {
    signal.throwIfAborted();
    const total = files.reduce((sum, { content }) => sum + content.size, 0);
    const what = `Reading ${count(files.length, "log")}`;
    this.arriving = isExample ? undefined : files;
    this.progress.value = { what };
    const onBytes = (bytes: number): void => {
      this.progress.value = bytes < total ? { what, share: bytes / total } : { what: "Putting the events in order" };
    };
    const document = await readLogs(files, { values, signal, onBytes });
    if (document.report.clusters.length === 0) return void this.complain(whyEmpty(document).join(" "));
    return { workspace: await InspectionWorkspace.open(document, this.complain, signal), files };
  }
}

function whyEmpty({ report }: InspectionDocument): string[] {
  const problems = report.problems.slice(0, mostProblemsTold).map(({ text }) => text);
  return problems.length > 0
    ? problems
    : ["No line shows a member of etcd or a server of Consul. Give more of the log."];
}

/** A file that is given twice is read once. Members often call their logs the same, so other namesakes are numbered. */
function joined(earlier: LogFile[], added: LogFile[]): LogFile[] {
  const identity = ({ name, content }: LogFile): unknown =>
    content instanceof File ? `${name.replace(/ \(\d+\)$/, "")} ${content.size} ${content.lastModified}` : content;
  const known = new Set(earlier.map(identity));
  const files = new Map(earlier.map((file) => [file.name, file]));
  for (const file of added.filter((each) => !known.has(identity(each)))) {
    let { name } = file;
    for (let number = 2; files.has(name); number++) name = `${file.name} (${number})`;
    files.set(name, { name, content: file.content });
  }
  return [...files.values()];
}
