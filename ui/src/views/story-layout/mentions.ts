// Finds what a piece of prose points at: members, entries, and the terms of the glossary.
import type { GlossaryEntry } from "../../session/glossary";
import type { Mention } from "../framing";

/** A mention is drawn on one line, which the narrowest column has room for up to this many characters. */
const longestWrite = 26;

export interface Vocabulary {
  members: readonly string[];
  /** The logs are on show, so an entry can be lit. */
  hasEntries: boolean;
  /** The logs or a client are on show, so a write can be lit. */
  hasWrites: boolean;
  glossary: readonly GlossaryEntry[];
}

/** A stretch of prose. It is plain unless it has a mention or a term. */
export interface Piece {
  text: string;
  mention?: Mention;
  term?: GlossaryEntry;
}

/** Cuts up the texts of one passage, in their order. It remembers the terms, so that only a first use is marked. */
export class Annotator {
  private readonly terms = new Map<string, GlossaryEntry>();
  private readonly used = new Set<GlossaryEntry>();
  private readonly pattern: RegExp;

  constructor(private readonly vocabulary: Vocabulary) {
    for (const entry of vocabulary.glossary) {
      for (const form of entry.forms) this.terms.set(form.toLowerCase(), entry);
    }
    // A name of letters alone, such as "a", may be an ordinary word, so it counts only as code.
    const names = vocabulary.members.filter((name) => /[^a-z]/i.test(name));
    const words = [...names, ...this.terms.keys()].sort((a, b) => b.length - a.length).map(patternFor);
    const choices = [String.raw`(?:entry|index)\s+(\d+)`, ...words].join("|");
    this.pattern = new RegExp(String.raw`(?<![\p{L}\d_/-])(?:${choices})(?![\p{L}\d_/-])`, "giu");
  }

  pieces(text: string): Piece[] {
    const pieces: Piece[] = [];
    let end = 0;
    for (const { 0: found, 1: entryIndex, index } of text.matchAll(this.pattern)) {
      const piece = this.pieceFor(found, entryIndex);
      if (!piece) continue;
      pieces.push({ text: text.slice(end, index) }, piece);
      end = index + found.length;
    }
    return [...pieces, { text: text.slice(end) }].filter((piece) => piece.text !== "");
  }

  /** What a span of code points at, if it is a member's name or a write such as `owner = ann`. */
  mentionInCode(code: string): Mention | undefined {
    if (this.vocabulary.members.includes(code)) return { member: code };
    const isWrite = code.length <= longestWrite && /^\S+ = \S/.test(code);
    return this.vocabulary.hasWrites && isWrite ? { code } : undefined;
  }

  private pieceFor(text: string, entryIndex: string | undefined): Piece | undefined {
    if (entryIndex) return this.vocabulary.hasEntries ? { text, mention: { entry: Number(entryIndex) } } : undefined;
    if (this.vocabulary.members.includes(text)) return { text, mention: { member: text } };
    const term = this.terms.get(text.toLowerCase().replace(/\s+/g, " "));
    if (!term || this.used.has(term)) return undefined;
    this.used.add(term);
    return { text, term };
  }
}

/** A pattern for some words, which a line of the source may break between. */
function patternFor(words: string): string {
  return words.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replaceAll(" ", String.raw`\s+`);
}
