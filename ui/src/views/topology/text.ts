import { clip } from "../../state/words";

/** A generous guess at a text's width. Measuring would force a reflow on every event. */
export function textWidth(text: string, fontSize: number): number {
  let ems = 0;
  for (const letter of text) {
    ems += /[ ·.,|/ijlrtf1-]/.test(letter)
      ? 0.38
      : /[mwMW@%★✕✓…]/.test(letter)
        ? 0.95
        : /[A-Z]/.test(letter)
          ? 0.72
          : 0.6;
  }
  return ems * fontSize;
}

/** The first wording that fits, or else the last one cut short. */
export function fitting(wordings: readonly string[], width: number, fontSize: number): string {
  const fits = (text: string): boolean => textWidth(text, fontSize) <= width;
  const last = wordings.at(-1) ?? "";
  return wordings.find(fits) ?? [...last].map((_, cut) => clip(last, last.length - cut)).find(fits) ?? "";
}

/** Names often differ only at the end, as node-1 and node-2 do, so a long one loses its middle. */
export function fittingName(name: string, width: number, fontSize: number): string {
  const ending = /\d{1,2}$|.$/.exec(name)?.[0] ?? "";
  const stem = name.slice(0, -ending.length);
  const shorter = [...stem].map((_, cut) => `${stem.slice(0, stem.length - cut)}…${ending}`);
  return fitting([name, ...shorter, stem.charAt(0) + ending, ending], width, fontSize);
}
