import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Player } from "../../session/player";
import { type Line, sharedStart, withWord } from "./completion";
import "./choices.css";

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

export interface Completion {
  offer?: Offer;
  spoken: string;
  /** Completes the word at the caret, or tries the next choice. It gives false if nothing fits. */
  advance(): Promise<boolean>;
  choose(word: string): void;
  dismiss(): void;
}

function lineOf({ value, selectionStart, selectionEnd }: HTMLTextAreaElement): Line {
  return { before: value.slice(0, selectionStart), after: value.slice(selectionEnd) };
}

function holds(field: HTMLTextAreaElement, line: Line): boolean {
  const { before, after } = lineOf(field);
  return before === line.before && after === line.after;
}

export function useCompletion(
  player: Player,
  input: { current: HTMLTextAreaElement | null },
  edit: (field: HTMLTextAreaElement, text: string) => void,
): Completion {
  const [{ offer, spoken }, setState] = useState<{ offer?: Offer; spoken: string }>({ spoken: "" });
  const put = (field: HTMLTextAreaElement, line: Line): Line => {
    edit(field, line.before + line.after);
    field.setSelectionRange(line.before.length, line.before.length);
    return line;
  };
  const finish = (field: HTMLTextAreaElement, line: Line, word: string): void => {
    put(field, withWord(line, word, true));
    setState({ spoken: word });
  };
  const cycle = (field: HTMLTextAreaElement, { line, words, current }: Offer): void => {
    const next = (current + 1) % Math.min(words.length, mostShown);
    const shown = put(field, withWord(line, words[next] ?? "", false));
    setState({
      offer: { line, words, current: next, shown },
      spoken: `${words[next]}, ${next + 1} of ${words.length}`,
    });
  };
  const ask = async (field: HTMLTextAreaElement): Promise<boolean> => {
    const line = lineOf(field);
    const words = await player.complete(line.before);
    if (!holds(field, line)) return true;
    if (words[0] === undefined) setState({ spoken: "Nothing to complete." });
    else if (words.length === 1) finish(field, line, words[0]);
    else {
      const shown = put(field, withWord(line, sharedStart(words), false));
      const listed = words.slice(0, mostSpoken).join(", ") + (words.length > mostSpoken ? " and more" : "");
      const spoken = `Choices: ${listed}. Tab tries each. Escape, then Tab, leaves the terminal.`;
      setState({ offer: { line, words, current: -1, shown }, spoken });
    }
    return words.length > 0;
  };
  return {
    offer,
    spoken,
    async advance() {
      const field = input.current;
      if (!field) return false;
      if (!offer || !holds(field, offer.shown)) return ask(field);
      cycle(field, offer);
      return true;
    },
    choose(word) {
      if (!input.current || !offer) return;
      finish(input.current, offer.line, word);
      input.current.focus({ preventScroll: true });
    },
    dismiss: () => spoken && setState({ spoken: "" }),
  };
}

/** A press on a button must leave the focus in the input, or a phone's keyboard would close. */
export const keepFocus = (event: Event): void => event.preventDefault();

export function Choices({ completion: { offer, spoken, choose } }: { completion: Completion }): JSX.Element {
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    const chosen = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    list.current?.scrollTo({ top: chosen ? chosen.offsetTop - chosen.offsetHeight : 0 });
  }, [offer]);
  return (
    <div class="completions">
      <div class="unseen" aria-live="polite">
        {spoken}
      </div>
      {offer && (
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
      )}
    </div>
  );
}
