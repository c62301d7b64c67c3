import { batch, signal } from "@preact/signals";
import type { View } from "./steps";

const dockedViews = ["terminal", "events", "messages", "clients"] as const;
export type DockedView = (typeof dockedViews)[number];

export function isDocked(view: string): view is DockedView {
  return dockedViews.some((name) => name === view);
}

/** Which views the reader or a story has chosen, where there is no room for all of them. */
export class ViewChoice {
  /** What a narrow screen shows. "story" is the side panel, whatever that holds. */
  readonly current = signal<View | "story">("topology");
  /** What the dock shows. */
  readonly docked = signal<DockedView>("terminal");
  /** What the reader has asked for since the step began. The story layout adds it to what the step names. */
  readonly asked = signal<View | "story" | undefined>(undefined);

  /** Shows a view at the reader's wish. */
  show(view: View | "story"): void {
    batch(() => {
      this.suggest(view);
      this.asked.value = view;
    });
  }

  /** Shows a view in the console, on behalf of a step or a saved run. */
  suggest(view: View | "story"): void {
    batch(() => {
      this.current.value = view;
      this.asked.value = undefined;
      if (isDocked(view)) this.docked.value = view;
    });
  }
}
