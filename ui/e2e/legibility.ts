// What a reader must be able to see on one screen. `faultsOnScreen` runs in the page, so it uses nothing outside itself.

/**
 * Lists what is wrong with the screen as it stands: an item of the subject that is not wholly in sight, and text that
 * is cut, overlaps other text, or is under 12 px.
 */
export function faultsOnScreen(subject: string[]): string[] {
  const leastFontSize = 12;
  /** A line's box is taller than its letters, so this share of its height may be cut or shared with a neighbour. */
  const slack = 0.2;
  /** These lists are meant to scroll, so their earlier lines may be out of sight. A subject in them may not. */
  const scrollingLists = "[role=log], .events, .story-text:has(.hint)";

  type Box = { left: number; top: number; right: number; bottom: number };
  const shared = (a: Box, b: Box): Box => ({
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  });
  const widthOf = (box: Box) => box.right - box.left;
  const heightOf = (box: Box) => box.bottom - box.top;
  const parentOf = (element: Element) => element.parentElement ?? (element.getRootNode() as ShadowRoot).host;

  /** The part of the window in which an element's content can be seen. Text for screen readers alone has none. */
  const windowOf = (element: Element | undefined): Box | undefined => {
    if (!element || element === document.body) return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    const { overflow, clipPath, display } = getComputedStyle(element);
    const outer = clipPath === "inset(50%)" ? undefined : windowOf(parentOf(element));
    const clips = overflow !== "visible" && display !== "contents";
    return outer && clips ? shared(outer, element.getBoundingClientRect()) : outer;
  };
  const isShown = (element: Element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const isWhole = (box: Box, within: Box, spare: number) => {
    const seen = shared(box, within);
    return widthOf(seen) >= widthOf(box) - 1 && heightOf(seen) >= heightOf(box) - spare;
  };

  const root = document.querySelector("raftarium-player")?.shadowRoot ?? document.body;
  const faults: string[] = [];
  const marked = [...root.querySelectorAll<HTMLElement>("[data-subject]")].filter(isShown);
  for (const item of subject) {
    const drawn = marked.filter((element) => element.dataset.subject === item);
    const isInSight = (element: Element) => {
      const within = windowOf(parentOf(element));
      return within !== undefined && isWhole(element.getBoundingClientRect(), within, 2);
    };
    if (drawn.length === 0) faults.push(`the subject “${item}” is not drawn`);
    else if (!drawn.every(isInSight)) faults.push(`the subject “${item}” is out of sight`);
  }

  const lines: { node: Node; quoted: string; box: Box }[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const text = node.textContent.trim();
    const element = node.parentElement;
    const within = text && element && isShown(element) ? windowOf(element) : undefined;
    if (!within) continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    const boxes = [...range.getClientRects()].filter(({ width }) => width > 0);
    if (boxes.length === 0) continue;
    const quoted = `“${text.replace(/\s+/g, " ").slice(0, 40)}”`;
    const matrix = element instanceof SVGGraphicsElement ? element.getScreenCTM() : undefined;
    const scale = matrix ? Math.hypot(matrix.a, matrix.b) : element.currentCSSZoom;
    const fontSize = Number.parseFloat(getComputedStyle(element).fontSize) * scale;
    if (fontSize < leastFontSize - 0.05) faults.push(`${quoted} is ${fontSize.toFixed(1)} px`);
    const scrolls = element.closest(scrollingLists) !== null;
    for (const box of boxes) {
      if (!scrolls && !isWhole(box, within, slack * box.height)) faults.push(`${quoted} is cut`);
      lines.push({ node, quoted, box: shared(box, within) });
    }
  }

  for (const [index, line] of lines.entries()) {
    for (const other of lines.slice(index + 1)) {
      const both = shared(line.box, other.box);
      const least = Math.max(2, slack * (heightOf(line.box) + heightOf(other.box)) * 0.75);
      const overlaps = line.node !== other.node && widthOf(both) > 1.5 && heightOf(both) > least;
      if (overlaps) faults.push(`${line.quoted} overlaps ${other.quoted}`);
    }
  }
  return [...new Set(faults)];
}
