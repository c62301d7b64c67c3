import type { Scene } from "../../session/scene";
import { type Trail, trailOf } from "../../state/journey";
import type { Subject } from "../../state/moments";
import { chosenEntry } from "./selection";

/** The write or read that every view highlights. There is none until the user chooses one. */
export function chosenTrail(scene: Scene, selection: Subject | undefined): Trail | undefined {
  const entry = chosenEntry(scene, selection);
  const exchange = scene.history.exchange(selection && "request" in selection ? selection.request : entry?.request);
  return entry || exchange ? trailOf(scene.history, exchange, entry) : undefined;
}
