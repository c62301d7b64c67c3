import { computed } from "@preact/signals";
import { useRef, useState } from "preact/hooks";
import type { Player } from "../../session/player";
import type { Subject } from "../../state/moments";
import { identityOf, useCached } from "./use-cached";

/** While the run plays and nothing happens, a view moves on in steps this long. */
const idleStep = 500_000;

export interface TimeWindow {
  /** The cursor, but not changing on every frame. */
  now: number;
  /** The time to draw around. It is the cursor unless the user has moved about in this view. */
  centre: number;
  isHeld: boolean;
  /** Looks at another time until the cursor moves, or with none at the cursor again. */
  lookAt: (time?: number) => void;
  /** Seeks and selects, and leaves the window where it is, so that nothing moves under the pointer. */
  choose: (time: number, selection?: Subject) => void;
}

/** Keeps a view of a long run round the cursor. */
export function useWindow(player: Player): TimeWindow {
  const now = useCached(
    () =>
      computed(() => {
        const cursor = player.cursor.value;
        return player.playing.value ? Math.max(player.scene.value.time, cursor - (cursor % idleStep)) : cursor;
      }),
    [identityOf(player)],
  ).value;
  const { time } = player.scene.value;
  const stamp = player.playing.value ? time : now;
  const held = useRef<{ centre: number; during: number[] }>(undefined);
  const [, redraw] = useState(0);
  if (!held.current?.during.includes(stamp)) held.current = undefined;
  else if (held.current.during.at(-1) === stamp) held.current.during = [stamp];
  const centre = held.current?.centre ?? now;
  return {
    now,
    centre,
    isHeld: centre !== now,
    lookAt(at) {
      held.current = at === undefined ? undefined : { centre: at, during: [stamp] };
      redraw((turns) => turns + 1);
    },
    choose(at, selection) {
      const target = Math.min(at, player.end.peek());
      // A seek pauses at once, and moves the cursor a little later.
      held.current = { centre, during: [stamp, player.cursor.peek(), target] };
      redraw((turns) => turns + 1);
      if (selection) player.selection.value = selection;
      void player.seek(target);
    },
  };
}

/** Moves the focus among a view's items with the arrow keys, so that they are one stop for Tab. */
export function rove(event: KeyboardEvent): void {
  const frame = event.currentTarget as Element;
  const items = [...frame.querySelectorAll<HTMLElement | SVGElement>("[data-item]")];
  const at = items.indexOf(event.target as HTMLElement);
  const moves: Record<string, number> = {
    ArrowLeft: at - 1,
    ArrowUp: at - 1,
    ArrowRight: at + 1,
    ArrowDown: at + 1,
    Home: 0,
    End: items.length - 1,
  };
  const next = moves[event.key];
  if (at < 0 || next === undefined) return;
  event.preventDefault();
  event.stopPropagation();
  items[next]?.focus();
}
