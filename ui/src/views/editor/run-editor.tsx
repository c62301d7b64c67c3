import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { App } from "../../session/app";
import type { ScenarioFile } from "../../session/files";
import { holdsRealData, withRealMark } from "../../session/real";
import type { RunWorkspace } from "../../session/workspace";
import { confirmRealData } from "../real-data";
import { download } from "../shared/download";
import { Editor } from "./editor";

interface RunEditorProps {
  app: App;
  workspace: RunWorkspace;
  onClose: () => void;
}

/** Edits the story on show, or if there is none or it has been changed, the run as a transcript. */
export function RunEditor({ app, workspace, onClose }: RunEditorProps): JSX.Element | null {
  const kind = workspace.storyAsWritten ? "story" : "transcript";
  const draft = workspace.drafts.value[kind];
  const [file, setFile] = useState(draft);
  const [discarded, setDiscarded] = useState<ScenarioFile>();
  const setDraft = (next: ScenarioFile | undefined): void => {
    workspace.drafts.value = { ...workspace.drafts.value, [kind]: next };
  };
  const startAfresh = async (): Promise<void> => {
    const { name, text } = await workspace.file();
    setFile({ name: name.replace(/.*\//, ""), text });
  };
  useEffect(() => void (file ?? startAfresh()), []);

  const run = (edited: ScenarioFile): void => {
    onClose();
    const onReplace = (): void => {
      // The editor may have been opened again while the engine read the file.
      if (workspace.drafts.value[kind]?.text === edited.text) setDraft(undefined);
    };
    void app.openFile(edited.name, new Blob([edited.text]), { real: holdsRealData(workspace.save()), onReplace });
  };
  const save = async ({ name, text }: ScenarioFile): Promise<void> => {
    if (await confirmRealData(workspace.save()))
      download(name, workspace.origin.real ? withRealMark(name, text) : text);
  };
  const revert = (): void => {
    setDiscarded(draft);
    setDraft(undefined);
    void startAfresh();
  };
  const unrevert = (): void => {
    setDraft(discarded);
    setFile(discarded);
  };
  return file ? (
    <Editor
      file={file}
      check={(edited) => app.check(edited)}
      onChange={setDraft}
      onRun={run}
      onDownload={(edited) => void save(edited)}
      onRevert={draft && revert}
      onUnrevert={discarded && unrevert}
      onClose={onClose}
    />
  ) : null;
}
