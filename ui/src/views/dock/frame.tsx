import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { DockedView, RunWorkspace } from "../../session/workspace";
import { Tabs } from "../shared/tabs";

interface DockFrameProps<Tab extends DockedView> {
  workspace: RunWorkspace;
  tabs: Record<Tab, string>;
  tab: Tab;
  /** It is large until the reader says otherwise. */
  roomy?: boolean;
  status: ComponentChildren;
  terminal: ComponentChildren;
  /** The chosen view, unless that is the terminal. */
  children: ComponentChildren;
}

export function DockFrame<Tab extends DockedView>(props: DockFrameProps<Tab>): JSX.Element {
  const { workspace, tabs, tab, roomy, status, terminal, children } = props;
  const [chosen, setLarge] = useState<boolean>();
  const [large, inTerminal] = [chosen ?? roomy, tab === "terminal"];
  return (
    <section
      class={large ? "card dock large" : "card dock"}
      aria-label="Shell and histories"
      data-theme={inTerminal ? "dark" : undefined}
    >
      <div class="dock-bar">
        <Tabs label="Histories" class="dock-tabs" tabs={tabs} chosen={tab} onChoose={(name) => workspace.show(name)} />
        <div class="dock-status">{inTerminal && status}</div>
        <button type="button" class="wide-only" onClick={() => setLarge(!large)}>
          {large ? "Shrink" : "Enlarge"}
        </button>
      </div>
      {/* The terminal stays, so that what has been typed in it does. */}
      <div class="dock-panel" role="tabpanel" hidden={!inTerminal}>
        {terminal}
      </div>
      {!inTerminal && (
        <div class="dock-panel" role="tabpanel" aria-label={tabs[tab]}>
          {children}
        </div>
      )}
    </section>
  );
}
