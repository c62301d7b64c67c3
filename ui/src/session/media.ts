import { type ReadonlySignal, signal } from "@preact/signals";

function watchMedia(query: string): ReadonlySignal<boolean> {
  const list = matchMedia(query);
  const holds = signal(list.matches);
  list.addEventListener("change", ({ matches }) => (holds.value = matches));
  return holds;
}

export const systemIsDark = watchMedia("(prefers-color-scheme: dark)");
export const lessMotion = watchMedia("(prefers-reduced-motion: reduce)");
export const byTouch = watchMedia("(pointer: coarse)");
/** The style sheets change over at the same width. */
export const onPhone = watchMedia("(max-width: 760px)");
