import "./terms.css";

const termColours = 5;

/** The class that sets `--term`. A leader has the colour of the entries that it makes. */
export function termClass(term: number): string {
  return `term-${term % termColours}`;
}
