import { clip } from "../../state/words";

/** No view writes smaller than this, in pixels. */
export const smallestFont = 12;

export interface Font {
  size: number;
  bold?: boolean;
  mono?: boolean;
}

/** The widths of letters in ems, in DejaVu Sans, which is the widest of the usual system fonts. */
const letterWidths: [letters: RegExp, ems: number][] = [
  [/[ ·.,:;|/'’ijlI]/, 0.33],
  [/[rtf()!-]/, 0.41],
  [/[cksvxyz?*]/, 0.57],
  [/[mMW@%…★]/, 0.98],
  [/[w=+#<>\u2190-\u27ff]/, 0.84],
  [/[A-Z]/, 0.73],
  [/[ -\u2e7f]/, 0.64],
];
const otherLetterWidth = 1.2;
const monoLetterWidth = 0.61;
const boldFactor = 1.14;

/** A generous guess at a text's width. Measuring would force a reflow on every event. */
export function textWidth(text: string, { size, bold, mono }: Font): number {
  let ems = 0;
  for (const letter of text) {
    if (mono && letter < "\u2e80") ems += monoLetterWidth;
    else ems += letterWidths.find(([letters]) => letters.test(letter))?.[1] ?? otherLetterWidth;
  }
  return ems * size * (bold && !mono ? boldFactor : 1);
}

/** The first wording that fits, or else the last one cut short. */
export function fitting(wordings: readonly string[], width: number, font: Font): string {
  const fits = (text: string): boolean => textWidth(text, font) <= width;
  const last = wordings.at(-1) ?? "";
  return wordings.find(fits) ?? [...last].map((_, cut) => clip(last, last.length - cut)).find(fits) ?? "";
}

/** Names often differ only at the end, as node-1 and node-2 do, so a long one loses its middle. */
export function fittingName(name: string, width: number, font: Font): string {
  const ending = /\d{1,2}$|.$/.exec(name)?.[0] ?? "";
  const stem = name.slice(0, -ending.length);
  const shorter = [...stem].map((_, cut) => `${stem.slice(0, stem.length - cut)}…${ending}`);
  return fitting([name, ...shorter, stem.charAt(0) + ending, ending], width, font);
}
