import { signal } from "@preact/signals";
import { createContext, type JSX, type TargetedKeyboardEvent } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Player } from "../../session/player";
import type { TerminalTab } from "../../session/terminal-tabs";
import { lazy } from "../shared/lazy";
import { advance, Choices, type Completing, type Offering } from "./choices";
import { focusAfter, keepFocus } from "./focus";
import { TerminalMemory } from "./memory";
import "./choices.css";

const OfferOfTerminal = lazy(async () => (await import("./tabs")).Offer);

/** The page gives one that outlives a reload. A player in someone else's page has its own, and stores nothing. */
export const SharedMemory = createContext<TerminalMemory | undefined>(undefined);
const memories = new WeakMap<Player, TerminalMemory>();

/** Text from elsewhere in the page, which waits for the page's prompt to take it. */
export const forPrompt = signal<{ text: string; entered: boolean } | undefined>(undefined);

function memoryOf(player: Player): TerminalMemory {
  const memory = memories.get(player) ?? new TerminalMemory(false);
  memories.set(player, memory);
  return memory;
}

/** The host is drawn by the style sheet, so a copied session has plain prompts and can be pasted back. */
export function Entered({ text, note, host }: { text: string; note?: string; host?: string }): JSX.Element {
  return (
    <div class="command">
      <span class="sign" data-host={host}>
        {"$ "}
      </span>
      {text.replaceAll("\n", "\n> ")}
      {note && <span class="note"> # {note}</span>}
      {"\n"}
    </div>
  );
}

interface PromptProps {
  player: Player;
  tab: TerminalTab;
  /** What a screen reader calls it. */
  name: string;
  input: { current: HTMLTextAreaElement | null };
  onEdit: () => void;
}

export function Prompt({ player, tab, name, input, onEdit }: PromptProps): JSX.Element {
  const { number, busy, unfinished, queued, host, secret } = tab;
  const { selection, terminals } = player;
  const pageMemory = useContext(SharedMemory);
  // What is typed into a real cluster is neither stored nor recalled in the simulator.
  const shared = player.capabilities.isReal ? undefined : pageMemory;
  const firstMemory = shared ?? memoryOf(player);
  const memory = firstMemory.of(number);
  const arrived = number === terminals.chosen ? shared && forPrompt.value : undefined;
  const { entered } = memory;
  const [text, setText] = useState(memory.draft);
  const [{ offer, spoken }, show] = useState<Offering>({ spoken: "" });
  // How far back in the history the user has gone, and what was being typed before.
  const recall = useRef({ depth: 0, draft: "" });
  // The last key was Escape, so Tab moves the focus.
  const escaped = useRef(false);

  // What is typed behind a command that runs until Ctrl-C would never run, so it goes to another terminal.
  const isBlocked = tab.isEndless && !tab.reading && !/ (-i|--interactive)\b/.test(tab.command ?? "");
  const lastInput = player.inputs.value.findLast(({ op }) => op !== "program");
  const hasTypedAhead = busy && queued !== "" && lastInput?.op === "type" && (isBlocked || lastInput.t > tab.t);
  const diverts = isBlocked === true && text.trim() !== "";
  const spare = diverts || hasTypedAhead ? terminals.spare : undefined;

  const mayHoldPassword = (value: string, target: number): boolean => {
    const looksIdle = !terminals.get(target).busy;
    return player.simulation?.mayHoldPassword(value, looksIdle) ?? (!looksIdle || value.includes("\n"));
  };
  const note = (value: string): void => {
    memory.setDraft(secret ? "" : value, mayHoldPassword(value, number));
    setText(value);
    if (spoken) show({ spoken: "" });
  };
  const edit = (field: HTMLTextAreaElement, value: string): void => {
    field.value = value;
    note(value);
  };
  const completing = (field: HTMLTextAreaElement): Completing => ({
    player,
    terminal: number,
    field,
    edit: (value) => edit(field, value),
    show,
  });

  useLayoutEffect(() => {
    if (input.current) input.current.value = memory.draft;
  }, []);
  useLayoutEffect(() => {
    if (!input.current) return;
    input.current.style.height = "0";
    input.current.style.height = `${input.current.scrollHeight}px`;
    onEdit();
  }, [text, offer]);

  // The part of a password that has been typed must not come to light when a button interrupts its prompt.
  const wasSecret = useRef(false);
  useLayoutEffect(() => {
    if (wasSecret.current && lastInput?.op === "interrupt" && input.current) edit(input.current, "");
    wasSecret.current = secret === true;
  }, [secret]);

  const complete = async (field: HTMLTextAreaElement): Promise<void> => {
    if (!(await advance(completing(field), offer)) && field.matches(":focus")) focusAfter(field);
  };
  const enter = (field: HTMLTextAreaElement, wanted?: number): void => {
    const target = wanted ?? (isBlocked && field.value.trim() ? terminals.spare : undefined) ?? number;
    if (!secret) firstMemory.of(target).remember(field.value, mayHoldPassword(field.value, target));
    recall.current.depth = 0;
    // The inspector goes back from a member to the log, where the command's entries will be.
    if (selection.value && "member" in selection.value) selection.value = undefined;
    void terminals.press(target, { op: "type", text: field.value });
    edit(field, "");
    if (target !== number) terminals.choose(target, true);
    onEdit();
  };
  useLayoutEffect(() => {
    const field = input.current;
    if (!arrived || !field) return;
    forPrompt.value = undefined;
    edit(field, field.value ? `${field.value}\n${arrived.text}` : arrived.text);
    field.focus({ preventScroll: true });
    // A story that has not yet played its introduction has no cluster to run it on.
    if (arrived.entered && player.inputs.value.length > 0) enter(field);
  }, [arrived]);
  const browse = (field: HTMLTextAreaElement, step: number): void => {
    if (recall.current.depth === 0) recall.current.draft = field.value;
    const depth = Math.min(Math.max(recall.current.depth + step, 0), entered.length);
    recall.current.depth = depth;
    edit(field, entered[entered.length - depth] ?? recall.current.draft);
  };
  const onKeyDown = (event: TargetedKeyboardEvent<HTMLTextAreaElement>): void => {
    const field = event.currentTarget;
    const { value, selectionStart, selectionEnd } = field;
    const key = `${event.ctrlKey ? "Ctrl-" : ""}${event.shiftKey ? "Shift-" : ""}${event.key}`;
    if (event.isComposing) return;
    const completes = key === "Tab" && !escaped.current && !event.altKey && !event.metaKey && value.trim() !== "";
    escaped.current = key === "Escape";
    if (key === "Enter") enter(field);
    else if (completes) void complete(field);
    else if (key === "Escape" && offer) show({ spoken: "" });
    else if (key === "ArrowUp" && !value.slice(0, selectionStart).includes("\n")) browse(field, 1);
    else if (key === "ArrowDown" && !value.slice(selectionEnd).includes("\n")) browse(field, -1);
    else if (key === "Ctrl-d" && value === "") void terminals.press(number, { op: "endInput" });
    else if (key === "Ctrl-c" && selectionStart === selectionEnd && !getSelection()?.toString()) {
      edit(field, "");
      void terminals.press(number, { op: "interrupt" });
    } else return;
    event.preventDefault();
  };

  return (
    <>
      {unfinished && <Entered text={unfinished} host={host} />}
      {busy && queued && <div class="note queued">{queued.replaceAll(/^/gm, "next: ")}</div>}
      <div class="prompt">
        {!busy && (
          <span class="sign" data-host={unfinished ? undefined : host}>
            {unfinished ? "> " : "$ "}
          </span>
        )}
        <textarea
          ref={input}
          aria-label={name}
          class={secret ? "secret" : undefined}
          rows={1}
          spellcheck={false}
          autocapitalize="off"
          autocomplete="off"
          autocorrect="off"
          placeholder={entered.length === 0 && !busy ? "Type or paste a command. Try help" : undefined}
          onInput={({ currentTarget }) => note(currentTarget.value)}
          onKeyDown={onKeyDown}
          onFocus={() => (escaped.current = false)}
        />
        {player.simulation && (
          <button
            type="button"
            class="complete-key"
            aria-label="Tab: complete the word"
            onMouseDown={keepFocus}
            onClick={() => {
              input.current?.focus({ preventScroll: true });
              if (input.current) void advance(completing(input.current), offer);
            }}
          >
            Tab
          </button>
        )}
      </div>
      {spare !== undefined && (
        <OfferOfTerminal
          spare={spare}
          hasText={diverts}
          onShow={onEdit}
          onAccept={() => (diverts && input.current ? enter(input.current, spare) : terminals.choose(spare, true))}
          onQueue={() => input.current && enter(input.current, number)}
        />
      )}
      <div class="completions">
        <div class="unseen" aria-live="polite">
          {spoken}
        </div>
        {offer && input.current && <Choices completing={completing(input.current)} offer={offer} />}
      </div>
    </>
  );
}
