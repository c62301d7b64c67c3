/** The text of the input, cut at the caret. */
export interface Line {
  before: string;
  after: string;
}

/** The start that all the words share, cut where it is safe to go on typing. */
export function sharedStart(words: readonly string[]): string {
  // An escape, or a quote within quotes, is one piece.
  const [first = [], ...others] = words.map((word) => word.match(/'\\''|\\.|./gsu) ?? []);
  const differs = first.findIndex((piece, at) => others.some((pieces) => pieces[at] !== piece));
  return first.slice(0, differs < 0 ? undefined : differs).join("");
}

/**
 * Puts a completion in place of the word at the caret. The engine starts each one with that word as it
 * was typed, so the page need not know the shell's syntax. A `whole` word gets a space after it.
 */
export function withWord({ before, after }: Line, word: string, whole: boolean): Line {
  let typed = Math.min(word.length, before.length);
  while (!before.endsWith(word.slice(0, typed))) typed--;
  const added = word.slice(typed);
  const tail = after.match(/^[^\s;|&()<>]*/)?.[0] ?? "";
  const rest = added.endsWith(tail) ? after.slice(tail.length) : after;
  const spaced = whole && !/[=/]$/.test(word) && !/^[\n;|&)]/.test(rest);
  return spaced
    ? { before: `${before}${added} `, after: rest.replace(/^ /, "") }
    : { before: before + added, after: rest };
}
