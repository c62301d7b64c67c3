import { effect } from "@preact/signals";
import type { App } from "./app";
import { keepProgress, markFinished } from "./course";

/** Notes each story of the catalogue that the reader finishes: at its last step, or for a drill, once it is solved. */
export function followProgress(app: App): void {
  keepProgress();
  effect(() => {
    const { workspace } = app;
    if (!workspace?.reading || !app.isListed(workspace)) return;
    const { reading, drill } = workspace;
    if (drill ? drill.solved : reading.current.value === reading.last) markFinished(reading.story.name);
  });
}
