import { signal } from "@preact/signals";

/** A term of scenarios/glossary.md. */
export interface GlossaryEntry {
  term: string;
  /** Every spelling of it, the term first. One counts as a whole word, in any case. */
  forms: string[];
  /** One paragraph of Markdown. */
  definition: string;
}

const entries = signal<readonly GlossaryEntry[]>([]);
let requested = false;

/**
 * The glossary's entries, in alphabetical order. The first call starts their download, so that no first picture
 * waits for them. Until they arrive the list is empty, and a component that asked is then drawn again.
 */
export function glossaryEntries(): readonly GlossaryEntry[] {
  if (!requested) {
    requested = true;
    void download();
  }
  return entries.value;
}

async function download(): Promise<void> {
  try {
    entries.value = parseGlossary((await import("../../../scenarios/glossary.md?raw")).default);
  } catch {
    // A story reads well enough without its definitions.
  }
}

function parseGlossary(markdown: string): GlossaryEntry[] {
  const sections = markdown.split(/^## /m).slice(1);
  return sections.map((section) => {
    const [, term = "", otherForms, definition = ""] = /^(.*)\s+(?:<!-- forms: (.*) -->)?([\s\S]*)/.exec(section) ?? [];
    return {
      term,
      forms: [term, ...(otherForms?.split(", ") ?? [])],
      definition: definition.trim().replace(/\s+/g, " "),
    };
  });
}
