import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import * as v from "valibot";
import type { App } from "../../session/app";
import type { ScenarioFile } from "../../session/files";
import type { Stage } from "../../session/stage";
import { keep, recall } from "../../session/storage";
import { openFile } from "../files";
import { confirmRealData } from "../real-data";
import { download } from "../shared/download";
import { Editor } from "./editor";

/** Text that has been changed and not yet run, by the path of the story that it began as, or "" for a run. */
const draftsShape = v.fallback(v.record(v.string(), v.object({ name: v.string(), text: v.string() })), {});
const storedDrafts: Record<string, ScenarioFile> = v.parse(draftsShape, recall("sessionStorage", "drafts"));
/** Those of a run with real data are never stored, and no other run is offered them. */
const realDrafts = new WeakMap<Stage, Record<string, ScenarioFile>>();

function draftsOf(stage: Stage): Record<string, ScenarioFile> {
  if (stage.origin.real && !realDrafts.has(stage)) realDrafts.set(stage, {});
  return realDrafts.get(stage) ?? storedDrafts;
}

interface StageEditorProps {
  app: App;
  stage: Stage;
  onClose: () => void;
}

/** Edits the story on show, or if there is none or it has been changed, the run as a transcript. */
export function StageEditor({ app, stage, onClose }: StageEditorProps): JSX.Element | null {
  const drafts = draftsOf(stage);
  const origin = stage.storyAsWritten?.path ?? "";
  const [file, setFile] = useState<ScenarioFile | undefined>(drafts[origin]);
  const [drafted, setDrafted] = useState(file !== undefined);
  const setDraft = (draft: ScenarioFile | undefined): void => {
    if (draft) drafts[origin] = draft;
    else delete drafts[origin];
    keep("sessionStorage", "drafts", storedDrafts);
    setDrafted(draft !== undefined);
  };
  const startAfresh = async (): Promise<void> => {
    const { name, text } = await stage.file();
    setFile({ name: name.replace(/.*\//, ""), text });
  };
  useEffect(() => void (file ?? startAfresh()), []);

  const run = async (edited: ScenarioFile): Promise<void> => {
    onClose();
    if (await openFile(app, edited.name, new Blob([edited.text]), stage.origin.real)) setDraft(undefined);
  };
  const revert = (): void => {
    setDraft(undefined);
    void startAfresh();
  };
  return file ? (
    <Editor
      file={file}
      check={(edited) => app.check(edited)}
      onChange={setDraft}
      onRun={(edited) => void run(edited)}
      onDownload={async ({ name, text }) => (await confirmRealData(stage)) && download(name, text)}
      onRevert={drafted ? revert : undefined}
      onClose={onClose}
    />
  ) : null;
}
