import type { Scene } from "../../session/deck";
import type { Selection } from "../../session/selection";
import { type Trail, trailOf } from "../../state/journey";
import { chosenEntry } from "./selection";

/** The write or read that every view highlights. There is none until the user chooses one. */
export function chosenTrail(scene: Scene, selection: Selection | undefined): Trail | undefined {
  const entry = chosenEntry(scene, selection);
  const exchange = scene.history.exchange(selection && "request" in selection ? selection.request : entry?.request);
  return entry || exchange ? trailOf(scene.history, exchange, entry) : undefined;
}
