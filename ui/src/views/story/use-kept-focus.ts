import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** For a story's panel. When the focused button goes or is disabled, the keyboard moves to the panel's main one. */
export function useKeptFocus(): RefObject<HTMLElement | null> {
  const panel = useRef<HTMLElement>(null);
  const focused = panel.current?.querySelector(":focus");
  useLayoutEffect(() => {
    if (!focused || (focused.isConnected && !focused.matches(":disabled"))) return;
    const buttons = [...(panel.current?.querySelectorAll<HTMLElement>(".story-buttons button:enabled") ?? [])];
    (buttons.find((button) => button.matches(".primary")) ?? buttons[0])?.focus();
  });
  return panel;
}
