import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { lessMotion } from "../../session/media";
import { useCached } from "../shared/use-cached";
import type { Size } from "../shared/use-size";
import { type Contents, heightsFor } from "./arrange";
import { bestLayout } from "./contents";
import { between, type Layout } from "./layout";

/** How long members take to move to new seats, in real milliseconds. */
const moveDuration = 500;

interface Laid {
  /** Where everything comes to rest. It is undefined while there is nothing to draw, or no room. */
  layout: Layout | undefined;
  /** The same, with the members where they are in this frame. */
  current: Layout | undefined;
  heights: ReturnType<typeof heightsFor>;
}

export function useLayout(choices: Contents[], size: Size): Laid {
  // The world changes in place, so only its content can tell whether the layout still holds.
  const outline = JSON.stringify(choices);
  const layout = useCached(() => bestLayout(choices, size), [outline, size.width, size.height]);
  const heights = useCached(() => {
    const least = choices.at(-1);
    return least?.shapes.length && size.width > 0 ? heightsFor(least, size.width) : { least: 0, wanted: 0 };
  }, [outline, size.width]);
  const shapes = JSON.stringify(choices[0]?.shapes);
  return { layout, current: useMovement(layout, shapes), heights };
}

/** Moves the members from their old seats when the clusters change shape. A change of size moves them at once. */
function useMovement(layout: Layout | undefined, shapes: string): Layout | undefined {
  const drawn = useRef({ shapes, seats: layout?.seats });
  const move = useRef<{ from: Layout["seats"]; start: number }>(undefined);
  const [, redraw] = useState(0);
  if (drawn.current.shapes !== shapes && drawn.current.seats && !lessMotion.value) {
    move.current = { from: drawn.current.seats, start: performance.now() };
  }
  const progress = move.current ? (performance.now() - move.current.start) / moveDuration : 1;
  useLayoutEffect(() => {
    if (progress >= 1) return undefined;
    const request = requestAnimationFrame(() => redraw((frames) => frames + 1));
    return () => cancelAnimationFrame(request);
  });
  const current = layout && move.current && progress < 1 ? partWay(move.current.from, layout, progress) : layout;
  drawn.current = { shapes, seats: current?.seats };
  return current;
}

function partWay(from: Layout["seats"], layout: Layout, progress: number): Layout {
  const eased = (1 - Math.cos(Math.PI * progress)) / 2;
  const seats = new Map(layout.seats);
  for (const [name, seat] of layout.seats)
    seats.set(name, { ...seat, ...between(from.get(name) ?? seat, seat, eased) });
  return { ...layout, seats };
}
