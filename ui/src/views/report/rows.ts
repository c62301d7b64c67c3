/** A line of output, cut so that `own` is the part that the line beside it does not have. */
export interface Cell {
  before: string;
  own: string;
  after: string;
}

/** A line of the reporter's beside a line of ours. A side that has no line there is absent. */
export interface Row {
  same: boolean;
  theirs?: Cell;
  ours?: Cell;
}

/** Lays a diff out in two columns. Lines that are only the reporter's stand beside those that came in their place. */
export function rowsOf(diff: string): Row[] {
  const rows: Row[] = [];
  let theirs: string[] = [];
  let ours: string[] = [];
  const flush = (): void => {
    for (let index = 0; index < Math.max(theirs.length, ours.length); index++)
      rows.push({ same: false, theirs: cellOf(theirs[index], ours[index]), ours: cellOf(ours[index], theirs[index]) });
    theirs = [];
    ours = [];
  };
  for (const line of diff.split("\n")) {
    const text = line.slice(2);
    if (line.startsWith("-")) theirs.push(text);
    else if (line.startsWith("+")) ours.push(text);
    else {
      flush();
      const cell = { before: text, own: "", after: "" };
      rows.push({ same: true, theirs: cell, ours: cell });
    }
  }
  flush();
  return rows;
}

/** The cuts fall between words, since half a number is hard to read. */
function cellOf(text: string | undefined, other = ""): Cell | undefined {
  if (text === undefined) return undefined;
  const [words, others] = [wordsOf(text), wordsOf(other)];
  const most = Math.min(words.length, others.length);
  let start = 0;
  while (start < most && words[start] === others[start]) start++;
  let end = 0;
  while (end < most - start && words.at(-1 - end) === others.at(-1 - end)) end++;
  const join = (from: number, to?: number): string => words.slice(from, to).join("");
  return { before: join(0, start), own: join(start, words.length - end), after: join(words.length - end) };
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+|./gsu) ?? [];
}
