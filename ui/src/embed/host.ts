// What a player reads from the page around it.

/** The code inside an element, as a site generator's highlighting leaves it. */
export function codeIn(element: Element): string {
  const copy = element.cloneNode(true) as Element;
  for (const extra of copy.querySelectorAll(".linenos, .lineno, .ln, .lnt, button")) extra.remove();
  for (const lineBreak of copy.querySelectorAll("br")) lineBreak.replaceWith("\n");
  // Some highlighters give each line an element, and no line break.
  for (const line of copy.querySelectorAll("pre div")) {
    if (!line.querySelector("div") && !line.textContent?.endsWith("\n")) line.append("\n");
  }
  const blocks = [...copy.querySelectorAll("pre")];
  return (blocks.length > 0 ? blocks : [copy]).map(({ textContent }) => textContent?.trimEnd()).join("\n");
}

/** Sites switch theme in many ways, but each ends in light text. */
export function isOnDark(element: Element): boolean {
  const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  if (!pen) return false;
  pen.fillStyle = getComputedStyle(element).color;
  pen.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0] = pen.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.6 * green + 0.1 * blue > 140;
}

/** Calls back when the page may have changed its theme, until the signal ends that. */
export function watchTheme(onChange: () => void, signal: AbortSignal): void {
  const observer = new MutationObserver(onChange);
  for (const target of [document.documentElement, document.body]) observer.observe(target, { attributes: true });
  signal.addEventListener("abort", () => observer.disconnect());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", onChange, { signal });
  addEventListener("transitionend", ({ propertyName }) => propertyName === "color" && onChange(), { signal });
}

export function parsed(): Promise<unknown> {
  return new Promise((done) =>
    document.readyState === "loading" ? addEventListener("DOMContentLoaded", done, { once: true }) : done(undefined),
  );
}
