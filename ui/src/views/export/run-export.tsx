import type { JSX } from "preact";
import type { RunWorkspace } from "../../session/workspace";
import { fetchOk } from "../../sources/bytes";
import { wasmUrl } from "../../sources/site";
import { ExportPanel } from "./export";
import { fillTemplate, packed } from "./template";

/** Exports the story on show, or if there is none or it has been changed, the run as a transcript. */
export function RunExport({ workspace }: { workspace: RunWorkspace }): JSX.Element {
  const { player, reading } = workspace;
  const file = async (): Promise<{ name: string; text: string }> => {
    const file = await workspace.file();
    if (!file.text) throw new Error("the engine did not give the run");
    return file;
  };
  const [time, current] = [player.cursor.peek(), reading?.current.peek() ?? 0];
  const step = player.onFirstBranch && reading?.span(current).end === time ? current : undefined;
  return (
    <ExportPanel engine={player.simulation.engine} file={file} time={time} step={step} offlinePage={offlinePage} />
  );
}

/** Fills in the same template as `raftarium export` does. */
async function offlinePage(title: string, recording: string): Promise<Blob> {
  const [template, engine] = await Promise.all([fetchOk(OFFLINE_PAGE), fetchOk(wasmUrl())]);
  const parts: Record<string, string> = {
    "@@TITLE@@": title.replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
    "@@RECORDING@@": await packed(new Blob([recording])),
    "@@ENGINE@@": await packed(await engine.blob()),
  };
  return fillTemplate(await template.text(), parts);
}
