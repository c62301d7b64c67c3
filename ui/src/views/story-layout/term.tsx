import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { GlossaryEntry } from "../../session/glossary";
import { InlineMarkdown } from "../story/markdown";

/** The least room between a definition and its term or the window's edge, in pixels. */
const gap = 6;

/** A term of the glossary, as the prose spells it. A tap, Enter or Space shows its definition. */
export function Term({ entry, text }: { entry: GlossaryEntry; text: string }): JSX.Element {
  const word = useRef<HTMLSpanElement>(null);
  const definition = useRef<HTMLSpanElement>(null);
  const [isOpen, setOpen] = useState(false);
  // The browser closes the definition as a second tap lands, and that tap's click must not open it again.
  const wasOpen = useRef(false);
  useLayoutEffect(() => {
    if (!definition.current || !word.current) return;
    definition.current.showPopover();
    placeNear(definition.current, word.current.getBoundingClientRect());
  }, [isOpen]);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    setOpen(!isOpen);
  };
  return (
    <>
      {/* biome-ignore lint/a11y/useSemanticElements: a button cannot break across lines as prose does */}
      <span
        ref={word}
        class="glossary-term"
        role="button"
        tabIndex={0}
        aria-expanded={isOpen}
        onPointerDown={() => (wasOpen.current = isOpen)}
        onClick={() => {
          setOpen(!wasOpen.current);
          wasOpen.current = false;
        }}
        onKeyDown={onKeyDown}
        onBlur={() => definition.current?.matches(":hover") || setOpen(false)}
      >
        {text}
      </span>
      {isOpen && (
        <span
          ref={definition}
          class="card definition"
          popover="auto"
          role="note"
          onToggle={({ newState }) => newState === "closed" && setOpen(false)}
        >
          <strong>{entry.term}</strong> <InlineMarkdown text={entry.definition} />
        </span>
      )}
    </>
  );
}

/** Puts a definition under its term, or above it where the window ends. */
function placeNear(definition: HTMLElement, term: DOMRect): void {
  const { width, height } = definition.getBoundingClientRect();
  // Presenter mode zooms the page, and a rectangle is in the screen's pixels.
  const zoom = width / definition.offsetWidth;
  const fitsBelow = term.bottom + height + 2 * gap <= innerHeight;
  const left = Math.max(gap, Math.min(term.left, document.documentElement.clientWidth - width - gap));
  const top = fitsBelow ? term.bottom + gap : Math.max(gap, term.top - height - gap);
  definition.style.left = `${left / zoom}px`;
  definition.style.top = `${top / zoom}px`;
}
