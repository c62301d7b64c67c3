import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { App } from "../session/app";
import { holdsRealData } from "../session/real";
import type { Saved } from "../session/saved";
import { bridgeToken } from "../session/token";
import type { RunWorkspace } from "../session/workspace";
import { Dialog } from "./shared/dialog";
import { mount } from "./shared/mount";
import { identityOf, useCached } from "./shared/use-cached";
import "./real-data.css";

/** Whether a run may leave the page. It asks, each time, if the run was cloned from a real cluster. */
export function confirmRealData(run: Saved): Promise<boolean> {
  if (!holdsRealData(run)) return Promise.resolve(true);
  const host = document.body.appendChild(document.createElement("div"));
  return new Promise((settle) => {
    const answer = (agreed: boolean): void => {
      mount(null, host);
      host.remove();
      settle(agreed);
    };
    mount(
      <Dialog title="This run holds real data" class="real-question" onClose={() => answer(false)}>
        <p>
          It was cloned from a real cluster. Whoever gets the link or the file can read every key and value that was
          copied, and the names of the members.
        </p>
        <div class="real-answers">
          <button type="button" class="primary" onClick={() => answer(false)}>
            Keep it here
          </button>
          <button type="button" onClick={() => answer(true)}>
            Include the real data
          </button>
        </div>
      </Dialog>,
      host,
    );
  });
}

interface ConfirmedProps {
  workspace: RunWorkspace;
  onRefuse(): void;
  children: ComponentChildren;
}

/** Holds back a dialog that lets a run out as soon as it opens. */
export function Confirmed({ workspace, onRefuse, children }: ConfirmedProps): ComponentChildren {
  const [allowed, allow] = useState<RunWorkspace>();
  const isReal = useCached(() => holdsRealData(workspace.save()), [identityOf(workspace)]);
  useEffect(() => {
    void confirmRealData(workspace.save()).then((agreed) => (agreed ? allow(workspace) : onRefuse()));
  }, [workspace]);
  return allowed === workspace || !isReal ? children : null;
}

/** Stays over a clone, so that it is not taken for the cluster that it came from. */
export function CloneNote({ app }: { app: App }): JSX.Element | null {
  const id = app.visit.value?.recordId ?? "";
  const withheld = app.myRuns.unstored.value.get(id)?.obstacle === "real";
  if (!withheld && !app.workspace?.origin.real) return null;
  return (
    <section class="notice real-clone" aria-label="Clone">
      <p>
        <strong>Simulated clone, with real data.</strong> Nothing done here reaches the real cluster.
        {withheld && " It is not stored, so a reload ends it."}
      </p>
      {withheld && (
        <button type="button" onClick={() => void app.myRuns.allowRealData(id)}>
          Keep in this browser
        </button>
      )}
      {bridgeToken() && <a href="#bridge">Back to the real cluster</a>}
    </section>
  );
}
