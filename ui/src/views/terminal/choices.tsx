// Tab completion. Only the engine knows the words, so a player with no simulation has none.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Player } from "../../session/player";
import { type Line, sharedStart, withWord } from "./completion";
import { keepFocus } from "./focus";

const mostShown = 40;
const mostSpoken = 10;

/** The words on offer for a line. */
interface Offer {
  line: Line;
  words: string[];
  /** The one that Tab has put in the line, or -1. */
  current: number;
  /** The input as this offer left it. Once that changes, the offer is void. */
  shown: Line;
}

export interface Offering {
  offer?: Offer;
  /** For a screen reader. */
  spoken: string;
}

export interface Completing {
  player: Player;
  terminal: number;
  field: HTMLTextAreaElement;
  edit(text: string): void;
  show(offering: Offering): void;
}

function lineOf({ value, selectionStart, selectionEnd }: HTMLTextAreaElement): Line {
  return { before: value.slice(0, selectionStart), after: value.slice(selectionEnd) };
}

function holds(field: HTMLTextAreaElement, line: Line): boolean {
  const { before, after } = lineOf(field);
  return before === line.before && after === line.after;
}

function put({ field, edit }: Completing, line: Line): Line {
  edit(line.before + line.after);
  field.setSelectionRange(line.before.length, line.before.length);
  return line;
}

function finish(completing: Completing, line: Line, word: string): void {
  put(completing, withWord(line, word, true));
  completing.show({ spoken: word });
}

/** Completes the word at the caret, or tries the next choice. It gives false if nothing fits. */
export async function advance(completing: Completing, offer: Offer | undefined): Promise<boolean> {
  if (!offer || !holds(completing.field, offer.shown)) return ask(completing);
  const { line, words } = offer;
  const current = (offer.current + 1) % Math.min(words.length, mostShown);
  const shown = put(completing, withWord(line, words[current] ?? "", false));
  const spoken = `${words[current]}, ${current + 1} of ${words.length}`;
  completing.show({ offer: { line, words, current, shown }, spoken });
  return true;
}

async function ask(completing: Completing): Promise<boolean> {
  const { player, terminal, field, show } = completing;
  const line = lineOf(field);
  const words = (await player.simulation?.complete(line.before, terminal)) ?? [];
  if (!holds(field, line)) return true;
  if (words[0] === undefined) show({ spoken: "Nothing to complete." });
  else if (words.length === 1) finish(completing, line, words[0]);
  else {
    const shown = put(completing, withWord(line, sharedStart(words), false));
    const listed = words.slice(0, mostSpoken).join(", ") + (words.length > mostSpoken ? " and more" : "");
    const spoken = `Choices: ${listed}. Tab tries each. Escape, then Tab, leaves the terminal.`;
    show({ offer: { line, words, current: -1, shown }, spoken });
  }
  return words.length > 0;
}

export function Choices({ completing, offer }: { completing: Completing; offer: Offer }): JSX.Element {
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    const chosen = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    list.current?.scrollTo({ top: chosen ? chosen.offsetTop - chosen.offsetHeight : 0 });
  }, [offer]);
  const choose = (word: string): void => {
    finish(completing, offer.line, word);
    completing.field.focus({ preventScroll: true });
  };
  return (
    <ul ref={list} aria-label="Completions">
      {offer.words.slice(0, mostShown).map((word, at) => (
        <li key={word}>
          {/* Tab goes through them from the input, so the list is one stop. */}
          <button
            type="button"
            tabIndex={at === 0 ? 0 : -1}
            aria-current={at === offer.current}
            onMouseDown={keepFocus}
            onClick={() => choose(word)}
          >
            {word}
          </button>
        </li>
      ))}
      {offer.words.length > mostShown && <li class="note">and more: type on to narrow them</li>}
      <li class="note completions-keys">Tab tries each · Esc closes</li>
    </ul>
  );
}
