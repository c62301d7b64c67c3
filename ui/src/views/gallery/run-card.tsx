import type { JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Obstacle } from "../../session/my-runs/my-runs";
import { addressOf, type RunRecord } from "../../session/my-runs/record";
import { holdsRealData } from "../../session/real";
import { Glyph } from "./glyph";
import { factsOf, lastLineOf, scriptOf, whenOf } from "./run-facts";
import { sketchOfScript } from "./shelves";
import type { OwnRuns } from "./use-my-runs";

const longestName = 120;

const warnings: Record<Obstacle, string> = {
  real: "Real data, not stored: it ends with this tab.",
  full: "Not stored: the storage is full.",
  refused: "Not stored: the browser refused.",
};

interface RunCardProps {
  record: RunRecord;
  obstacle?: Obstacle;
  onShow: boolean;
  own: OwnRuns;
  onFollow(event: MouseEvent): void;
}

export function RunCard({ record, obstacle, onShow, own, onFollow }: RunCardProps): JSX.Element {
  const { id, name, run, changedAt } = record;
  const [renaming, setRenaming] = useState(false);
  const titleId = useId();
  const renameButton = useRef<HTMLButtonElement>(null);
  const facts = [whenOf(changedAt, new Date()), ...factsOf(run)];
  if (holdsRealData(run) && obstacle !== "real") facts.push("Real data");
  const finishRenaming = (typed: string, refocus: boolean): void => {
    setRenaming(false);
    if (refocus) renameButton.current?.focus();
    if (typed.trim() && typed.trim() !== name) void own.rename(record, typed.trim());
  };
  return (
    <li class="gallery-card run-card">
      <Glyph sketch={sketchOfScript(scriptOf(run))} />
      <div class="run-name">
        {renaming ? (
          <NameField name={name} onDone={finishRenaming} />
        ) : (
          <a id={titleId} class="gallery-title" href={`#${addressOf(id)}`} aria-current={onShow} onClick={onFollow}>
            {name}
          </a>
        )}
        {onShow && !renaming && <span class="run-on-show">On screen</span>}
      </div>
      <div class="run-details">
        {lastLineOf(run) !== name && <code class="run-last muted">{lastLineOf(run)}</code>}
        <p class="gallery-facts">{facts.join(" · ")}</p>
        {obstacle && <p class="run-warning">▲ {warnings[obstacle]}</p>}
      </div>
      <div class="run-actions">
        <button ref={renameButton} type="button" aria-describedby={titleId} onClick={() => setRenaming(true)}>
          Rename
        </button>
        <button type="button" aria-describedby={titleId} onClick={() => void own.download(record)}>
          Download
        </button>
        <button
          type="button"
          aria-describedby={titleId}
          // The second click of a double click would fall on the card that has moved into this one's place.
          onClick={({ detail }) => detail < 2 && void own.remove(record)}
        >
          Delete
        </button>
        {obstacle === "real" && (
          <button type="button" aria-describedby={titleId} onClick={() => void own.allowRealData(record)}>
            Keep in this browser
          </button>
        )}
      </div>
    </li>
  );
}

/** Enter, or leaving the field, takes the new name. Escape keeps the old one. */
function NameField({ name, onDone }: { name: string; onDone(typed: string, refocus: boolean): void }): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const done = useRef(false);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);
  const finish = (typed: string, refocus: boolean): void => {
    if (done.current) return;
    done.current = true;
    onDone(typed, refocus);
  };
  return (
    <input
      ref={field}
      aria-label="Name"
      defaultValue={name}
      maxLength={longestName}
      enterkeyhint="done"
      onBlur={({ currentTarget }) => finish(currentTarget.value, false)}
      onKeyDown={(event) => {
        if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
        // Escape would close the gallery too, and Enter would press the button that takes the focus.
        event.preventDefault();
        finish(event.key === "Enter" ? event.currentTarget.value : name, true);
      }}
    />
  );
}
