// The ways in and out for a scenario file: choosing, dropping and saving.
import type { App } from "../session/app";
import { toFile } from "../session/my-runs/file";
import type { MyRuns } from "../session/my-runs/my-runs";
import type { RunRecord } from "../session/my-runs/record";
import { withRealMark } from "../session/real";
import type { RunWorkspace } from "../session/workspace";
import { confirmRealData } from "./real-data";
import { download } from "./shared/download";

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
    const file = event.dataTransfer?.files[0];
    if (!file || event.defaultPrevented) return;
    event.preventDefault();
    app.dialog.value = undefined;
    void app.openFile(file.name, file);
  });
}
