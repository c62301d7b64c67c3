// The ways in and out for files: choosing, dropping and saving.
import type { App } from "../session/app";
import { toFile } from "../session/my-runs/file";
import type { MyRuns } from "../session/my-runs/my-runs";
import type { RunRecord } from "../session/my-runs/record";
import { withRealMark } from "../session/real";
import type { RunWorkspace } from "../session/workspace";
import { reasonOf } from "../sources/engine";
import type { LogFile } from "../sources/inspection/log-reader";
import { confirmRealData } from "./real-data";
import { download } from "./shared/download";
import { lazyModule } from "./shared/lazy";

const fetchSender = lazyModule(() => import("./open-files"));

export async function saveRun(app: App, workspace: RunWorkspace): Promise<void> {
  if (!(await confirmRealData(workspace.save()))) return;
  const saved = await workspace.player.simulation.ask({ op: "save" });
  if (!saved?.scenario) return;
  download("run.t", workspace.origin.real ? withRealMark("run.t", saved.scenario) : saved.scenario);
  app.notice.value = {
    text: `Saved as run.t. Open it here, or replay it with “raftarium run run.t”. Its digest is ${saved.digest}.`,
  };
}

/** Downloads a run of My runs, whole. */
export async function downloadRun(myRuns: MyRuns, record: RunRecord): Promise<void> {
  if (!(await confirmRealData(record.run))) return;
  const { name, text } = toFile(record);
  download(name, text);
  myRuns.noteDownloaded(record.id);
}

export function filesOf(list: FileList | null | undefined): LogFile[] {
  return [...(list ?? [])].map((content) => ({ name: content.name, content }));
}

export function pastedLog(text: string): LogFile {
  return { name: "pasted", content: new Blob([text]) };
}

/** Opens the logs of real members, or else the first file as a scenario. */
export async function openFiles(app: App, files: LogFile[], entries: FileSystemEntry[] = []): Promise<void> {
  try {
    await (await fetchSender()).sendFiles(app, files, entries);
  } catch (error) {
    app.notice.value = { text: `That could not be opened: ${reasonOf(error)}.`, bad: true };
  }
}

export function acceptFiles(app: App): void {
  const hasFiles = (event: DragEvent): boolean => !app.dialog.value && !!event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("dropping");
    const files = filesOf(event.dataTransfer?.files);
    if (files.length === 0 || event.defaultPrevented) return;
    event.preventDefault();
    app.dialog.value = undefined;
    // A drop's entries are gone once its event is over.
    const entries = [...(event.dataTransfer?.items ?? [])].flatMap((item) => item.webkitGetAsEntry() ?? []);
    void openFiles(app, files, entries);
  });
}
