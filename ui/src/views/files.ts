// The ways in and out for a scenario file: choosing, dropping and saving.
import type { App } from "../session/app";
import { withRealMark } from "../session/real";
import type { Stage } from "../session/stage";
import { setFragment } from "../session/tab";
import { confirmRealData } from "./real-data";
import { download } from "./shared/download";

export async function openFile(app: App, name: string, content: Blob, real?: boolean): Promise<boolean> {
  const opened = await app.openFile(name, content, real);
  if (opened) setFragment("");
  return opened;
}

export async function saveRun(app: App, stage: Stage): Promise<void> {
  if (!(await confirmRealData(stage))) return;
  const saved = await stage.player.ask({ op: "save" });
  if (!saved?.scenario) return;
  download("run.t", stage.origin.real ? withRealMark("run.t", saved.scenario) : saved.scenario);
  app.notice.value = {
    text: `Saved as run.t. Open it here, or replay it with “raftarium run run.t”. Its digest is ${saved.digest}.`,
  };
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
    void openFile(app, file.name, file);
  });
}
