import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { App } from "../../session/app";
import type { ScenarioFile } from "../../session/files";
import { holdsRealData, withRealMark } from "../../session/real";
import type { Stage } from "../../session/stage";
import { confirmRealData } from "../real-data";
import { download } from "../shared/download";
import { Editor } from "./editor";

interface StageEditorProps {
  app: App;
  stage: Stage;
  onClose: () => void;
}

/** Edits the story on show, or if there is none or it has been changed, the run as a transcript. */
export function StageEditor({ app, stage, onClose }: StageEditorProps): JSX.Element | null {
  const kind = stage.storyAsWritten ? "story" : "transcript";
  const draft = stage.drafts.value[kind];
  const [file, setFile] = useState(draft);
  const [discarded, setDiscarded] = useState<ScenarioFile>();
  const setDraft = (next: ScenarioFile | undefined): void => {
    stage.drafts.value = { ...stage.drafts.value, [kind]: next };
  };
  const startAfresh = async (): Promise<void> => {
    const { name, text } = await stage.file();
    setFile({ name: name.replace(/.*\//, ""), text });
  };
  useEffect(() => void (file ?? startAfresh()), []);

  const run = (edited: ScenarioFile): void => {
    onClose();
    const onReplace = (): void => {
      // The editor may have been opened again while the engine read the file.
      if (stage.drafts.value[kind]?.text === edited.text) setDraft(undefined);
    };
    void app.openFile(edited.name, new Blob([edited.text]), { real: holdsRealData(stage.save()), onReplace });
  };
  const save = async ({ name, text }: ScenarioFile): Promise<void> => {
    if (await confirmRealData(stage.save())) download(name, stage.origin.real ? withRealMark(name, text) : text);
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
