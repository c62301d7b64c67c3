import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import type { Story } from "../../generated/protocol";
import type { InspectionWorkspace } from "../../session/inspection/workspace";
import { count } from "../../state/words";
import { Console } from "../console";
import { pressKey, workspaceKeys } from "../keys";
import { Logs } from "../logs/logs";
import { onEachFrame } from "../shared/frames";
import { Details } from "./details";
import { LogTimeline } from "./lanes";
import { Summary } from "./summary";
import "./board.css";

interface BoardProps {
  workspace: InspectionWorkspace;
  /** The stories that sentences can link to. An offline page has none. */
  stories: readonly Story[];
  /** It ends the list of what was read. */
  children?: ComponentChildren;
}

/** The shortcuts that move the cursor. An inspection has no questions, violations or terminal. */
const movingKeys = new Set(["n", "b", "k", "l", "j"]);
const keys = workspaceKeys.filter((shortcut) => shortcut.keys.some((key) => movingKeys.has(key)));

/** An inspection in the console's views, with its summary as the side panel. */
export function Board({ workspace, stories, children }: BoardProps): JSX.Element {
  const { player, stored, hasLogs } = workspace;
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (!document.querySelector("dialog[open]")) pressKey(event, keys, workspace);
    };
    addEventListener("keydown", onKey);
    const stopFrames = onEachFrame((elapsed) => void workspace.frame(elapsed));
    return () => {
      removeEventListener("keydown", onKey);
      stopFrames();
      player.setPlaying(false);
    };
  }, [workspace]);
  // A chosen line holds only until the cursor leaves it.
  useEffect(
    () =>
      player.cursor.subscribe((now) => {
        const selection = player.selection.peek();
        const position = selection && "member" in selection ? selection.logEvent : undefined;
        if (position !== undefined && workspace.trace.history.moments[position]?.t !== now)
          player.selection.value = undefined;
      }),
    [workspace],
  );
  const parts = {
    logs: stored.capabilities.hasEntries ? <Logs player={stored} /> : null,
    dock: hasLogs ? undefined : null,
    inspector: <Details workspace={workspace} />,
    timeline: hasLogs ? <LogTimeline workspace={workspace} /> : null,
  };
  return (
    <Console workspace={workspace} sideLabel="Summary" parts={parts}>
      <Summary workspace={workspace} stories={stories}>
        {children}
      </Summary>
    </Console>
  );
}

/** What the data says, if there is any. Logs alone give no verdict. */
export function DataVerdict({ workspace }: { workspace: InspectionWorkspace }): JSX.Element | null {
  const { clusters } = workspace.document.data;
  const keys = clusters.reduce((sum, { diverged }) => sum + diverged, 0);
  if (clusters.some(({ verdict }) => verdict === "diverged"))
    return <span class="verdict bad">✕ {keys > 0 ? `${count(keys, "key")} diverged` : "Data diverged"}</span>;
  if (clusters.length === 0 || clusters.some(({ verdict }) => verdict !== "agree")) return null;
  return <span class="verdict good">✓ Data agrees</span>;
}
