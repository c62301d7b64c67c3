import type { JSX, Ref } from "preact";
import type { GlossaryEntry } from "../../session/glossary";
import { InlineMarkdown } from "../story/markdown";

interface GlossaryProps {
  /** Those that the filter lets through. */
  entries: readonly GlossaryEntry[];
  headingRef: Ref<HTMLHeadingElement>;
}

export function GlossaryShelf({ entries, headingRef }: GlossaryProps): JSX.Element | null {
  if (entries.length === 0) return null;
  return (
    <section class="gallery-shelf gallery-glossary" aria-label="Glossary">
      <div class="gallery-heading">
        <h3 ref={headingRef} tabIndex={-1}>
          Glossary
        </h3>
        <span class="muted">The words that the stories use.</span>
      </div>
      <dl>
        {entries.map(({ term, definition }) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>
              <InlineMarkdown text={definition} />
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
