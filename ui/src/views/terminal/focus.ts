/** Does what Tab would have done. Whether there is anything to complete is known only after the key is gone. */
export function focusAfter(from: HTMLElement): void {
  const root = from.getRootNode() as Document | ShadowRoot;
  const candidates = root.querySelectorAll<HTMLElement | SVGElement>(
    "a[href], button, input, select, textarea, summary, [tabindex]",
  );
  for (const element of candidates) {
    const follows = from.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (!follows || element.tabIndex < 0) continue;
    // One that is hidden or disabled declines.
    element.focus();
    if (root.activeElement !== from) return;
  }
  from.blur();
}

/** A press on a button must leave the focus in the input, or a phone's keyboard would close. */
export const keepFocus = (event: Event): void => event.preventDefault();
