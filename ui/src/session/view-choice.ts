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

  show(view: View | "story"): void {
    batch(() => {
      this.current.value = view;
      if (isDocked(view)) this.docked.value = view;
    });
  }
}
