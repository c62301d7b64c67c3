import type { JSX, TargetedKeyboardEvent } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Player } from "../../session/player";

/** What has been entered. It outlives a run, so that it can be tried on another. */
const entered: string[] = [];

export function Entered({ text, note }: { text: string; note?: string }): JSX.Element {
  return (
    <div class="command">
      <span class="sign">$ </span>
      {text.replaceAll("\n", "\n> ")}
      {note && <span class="note"> # {note}</span>}
      {"\n"}
    </div>
  );
}

interface PromptProps {
  player: Player;
  input: { current: HTMLTextAreaElement | null };
  onEdit: () => void;
}

export function Prompt({ player, input, onEdit }: PromptProps): JSX.Element {
  const { busy, unfinished, queued } = player.terminal.value;
  const { selection } = player;
  const [text, setText] = useState("");
  // How far back in the history the user has gone, and what was being typed before.
  const recall = useRef({ depth: 0, draft: "" });

  useLayoutEffect(() => {
    if (!input.current) return;
    input.current.style.height = "0";
    input.current.style.height = `${input.current.scrollHeight}px`;
    onEdit();
  }, [text]);

  const edit = (field: HTMLTextAreaElement, value: string): void => {
    field.value = value;
    setText(value);
  };
  const enter = (field: HTMLTextAreaElement): void => {
    if (field.value.trim() && field.value !== entered.at(-1)) entered.push(field.value);
    recall.current.depth = 0;
    // The inspector goes back from a member to the log, where the command's entries will be.
    if (selection.value && "member" in selection.value) selection.value = undefined;
    void player.input({ op: "type", text: field.value });
    edit(field, "");
    onEdit();
  };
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
    if (key === "Enter") enter(field);
    else if (key === "ArrowUp" && !value.slice(0, selectionStart).includes("\n")) browse(field, 1);
    else if (key === "ArrowDown" && !value.slice(selectionEnd).includes("\n")) browse(field, -1);
    else if (key === "Ctrl-d" && value === "") void player.input({ op: "endInput" });
    else if (key === "Ctrl-c" && selectionStart === selectionEnd && !getSelection()?.toString()) {
      edit(field, "");
      void player.input({ op: "interrupt" });
    } else return;
    event.preventDefault();
  };

  return (
    <>
      {unfinished && <Entered text={unfinished} />}
      {busy && queued && <div class="note queued">{queued.replaceAll(/^/gm, "next: ")}</div>}
      <div class="prompt">
        {!busy && <span class="sign">{unfinished ? "> " : "$ "}</span>}
        <textarea
          ref={input}
          aria-label="Terminal"
          rows={1}
          spellcheck={false}
          autocapitalize="off"
          autocomplete="off"
          autocorrect="off"
          placeholder={entered.length === 0 && !busy ? "Type or paste a command. Try help" : undefined}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      </div>
    </>
  );
}
