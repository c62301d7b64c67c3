import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import iconUrl from "../../../../static/icon.svg";
import type { App } from "../../session/app";
import { classify } from "../../session/inspection/inputs";
import type { Intake, Shown } from "../../session/inspection/intake";
import { presenting } from "../../session/preferences";
import type { LogFile } from "../../sources/inspection/log-reader";
import { Dialogs } from "../dialogs";
import { Menu } from "../header/menu";
import { classes } from "../shared/classes";
import { Dialog } from "../shared/dialog";
import { Replay } from "../timeline/replay";
import { Board, DataVerdict } from "./board";
import { SaveQuestion } from "./save";
import { LogChooser, Start } from "./start";
import "./page.css";

interface InspectionPageProps {
  app: App;
  intake: Intake;
  notice: ComponentChildren;
}

/** The page for the logs and data of a real incident. */
export function InspectionPage({ app, intake, notice }: InspectionPageProps): JSX.Element {
  const shown = intake.shown.value;
  const [dialog, setDialog] = useState<"add" | "save">();
  const close = (): void => setDialog(undefined);
  const add = async (files: LogFile[]): Promise<void> => intake.add(await Promise.all(files.map(classify)));
  // Whatever is dropped or pasted meanwhile is shown at once, and not behind a dialog.
  useEffect(() => intake.problems.subscribe(close), [intake]);
  const isOwn = shown?.files !== undefined && !shown.isExample;
  return (
    <div class={classes("page inspection", presenting.value && "presenting")}>
      <header class="header">
        <div class="brand">
          <img src={iconUrl} alt="" width="22" height="22" />
          <span class="wide-words">Raftarium</span>
        </div>
        {/* biome-ignore lint/a11y/useValidAnchor: the empty fragment is the playground's address */}
        <a href="#" class={shown && "wide-only"}>
          Simulator
        </a>
        {shown && <span class="inspection-title wide-only">{titleOf(shown)}</span>}
        <div class="actions">
          {shown && (
            <>
              <DataVerdict workspace={shown.workspace} />
              {isOwn && (
                <button type="button" onClick={() => setDialog("add")}>
                  Add logs…
                </button>
              )}
              <button type="button" class={classes(shown.isExample && "primary")} onClick={() => intake.clear()}>
                {shown.isExample ? "Use your logs" : "Close"}
              </button>
              <button type="button" onClick={() => setDialog("save")}>
                Save…
              </button>
            </>
          )}
          <Menu app={app} />
        </div>
      </header>
      {notice}
      <Status intake={intake} />
      {shown ? (
        <Board key={shown.workspace} workspace={shown.workspace} stories={app.catalogue.value}>
          {shown.files && <ValuesSwitch intake={intake} shown={shown} />}
        </Board>
      ) : (
        <Start onFiles={(files) => void add(files)} onExample={(folder) => void intake.openExample(folder)} />
      )}
      {dialog === "add" && (
        <Dialog title="Add logs" class="add-logs" onClose={close}>
          <LogChooser onFiles={(files) => void add(files)} />
        </Dialog>
      )}
      {dialog === "save" && shown && <SaveQuestion document={shown.workspace.document} onClose={close} />}
      <Replay preparing={app.preparing.value?.what} />
      <Dialogs app={app} />
    </div>
  );
}

function titleOf({ files, isExample, workspace }: Shown): string {
  if (isExample) return "An example, from a real cluster";
  const values = workspace.document.values ? ", with values" : "";
  return files ? `Your logs${values}. They stay in this tab, and a reload forgets them.` : `A real incident${values}`;
}

/** How far the reading has got, and why any input was not read. */
function Status({ intake }: { intake: Intake }): JSX.Element {
  const [progress, problems] = [intake.progress.value, intake.problems.value];
  return (
    <>
      {progress && (
        <section class="notice reading-logs" aria-label="Progress">
          <span role="status">{progress.what}…</span>
          {/* A bar that has had a value cannot be made to forget it. */}
          {progress.share === undefined ? (
            <progress key="unknown" aria-label={progress.what} />
          ) : (
            <progress key="known" aria-label={progress.what} value={progress.share} />
          )}
          <button type="button" onClick={() => intake.cancel()}>
            Cancel
          </button>
        </section>
      )}
      {problems.length > 0 && (
        <div class="notice unread" role="alert">
          <p>{problems.join(" ")}</p>
          <button type="button" onClick={() => (intake.problems.value = [])}>
            Dismiss
          </button>
        </div>
      )}
    </>
  );
}

function ValuesSwitch({ intake, shown }: { intake: Intake; shown: Shown }): JSX.Element {
  const { values } = shown.workspace.document;
  return (
    <p class="values-switch">
      {values ? "Lines are quoted whole, with any secret in them." : "Values and secrets are left out of quoted lines."}{" "}
      <button type="button" onClick={() => void intake.setValues(!values)}>
        {values ? "Leave them out" : "Quote lines whole"}
      </button>
    </p>
  );
}
