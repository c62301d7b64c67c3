import type { SVGAttributes } from "preact";

type Ends = [string] | [string, string];

/**
 * One member or client agent, the link between two, the cut round some, or the client agents that are not drawn, with
 * the element that was picked.
 */
export type Target = ({ members: Ends } | { cutOff: string[] } | { crowd: string[] }) & { element: SVGGElement };

/** Makes a part of the picture work as a button. */
export function asButton(label: string, onPress: (element: SVGGElement) => void): SVGAttributes<SVGGElement> {
  return {
    role: "button",
    tabindex: 0,
    "aria-label": label,
    onClick: ({ currentTarget }) => onPress(currentTarget),
    onKeyDown: (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onPress(event.currentTarget);
    },
  };
}

/** A button that opens the menu of faults. */
export function pickable(label: string, members: Ends, onPick: (target: Target) => void): SVGAttributes<SVGGElement> {
  return { ...asButton(label, (element) => onPick({ members, element })), "aria-haspopup": "menu" };
}
