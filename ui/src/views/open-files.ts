// Sends what a reader has chosen, dropped or pasted either to the inspection or to the simulator.
import type { App } from "../session/app";
import { classify, filesIn } from "../session/inspection/inputs";
import type { LogFile } from "../sources/inspection/log-reader";

const scenarioName = /\.(t|md|markdown|mdx|json|json\.gz)$/i;

/** Folders are among the entries, and only a drop has those. */
export async function sendFiles(app: App, chosen: LogFile[], entries: FileSystemEntry[]): Promise<void> {
  const hasFolder = entries.some(({ isDirectory }) => isDirectory);
  const inputs = await Promise.all((hasFolder ? await filesIn(entries) : chosen).map(classify));
  const [first] = inputs;
  const onShow = app.inspection.value;
  const isEvidence = hasFolder || inputs.some(({ kind }) => kind !== "other");
  if (first && !isEvidence && (!onShow || scenarioName.test(first.name))) {
    await app.openFile(first.name, first.content);
    return;
  }
  const intake = onShow ?? (await app.openInspection());
  if (!onShow) intake.clear();
  await intake.add(inputs);
}
