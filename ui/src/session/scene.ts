import type { History } from "../state/history";
import type { Observed } from "../state/observed";
import type { Outline } from "../state/outline";
import type { World } from "../state/world";

/**
 * All that the views draw. The player publishes a new scene whenever anything in it has changed, but for heartbeats
 * and timers: a view that draws those reads the cursor too. The world and the history are changed in place, so only
 * the scene's own identity tells of a change. views/shared/mount.ts makes that enough.
 */
export interface Scene {
  /** The clusters at the cursor. */
  world: World;
  /** If the source is real, this is the same world, with what only an observer reports. */
  observed?: Observed;
  /** The history and the outline go on past the cursor, to the source's end. */
  history: History;
  outline: Outline;
  /** Where the cursor was when the scene was published. */
  time: number;
}
