import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { App } from "../../session/app";
import type { Listing } from "../../session/my-runs/my-runs";
import type { RunRecord } from "../../session/my-runs/record";
import { count } from "../../state/words";
import { RunCard } from "./run-card";
import type { OwnRuns } from "./use-my-runs";
import "./my-runs.css";

interface ShelfProps {
  app: App;
  own: OwnRuns;
  /** Those that the filter lets through. */
  records: readonly RunRecord[];
  onFollow(event: MouseEvent): void;
}

export function MyRunsShelf({ app, own, records, onFollow }: ShelfProps): JSX.Element {
  const { listing } = own;
  return (
    <section class="gallery-shelf gallery-own my-runs" aria-label="My runs" aria-busy={!listing}>
      <div class="gallery-heading">
        <h3>My runs</h3>
        <span class="muted">{listing && aboutOf(listing)}</span>
      </div>
      {records.length > 0 && (
        <ul>
          {records.map((record) => (
            <RunCard
              key={record.id}
              record={record}
              obstacle={app.myRuns.unstored.value.get(record.id)?.obstacle}
              onShow={record.id === app.visit.value?.recordId}
              own={own}
              onFollow={onFollow}
            />
          ))}
        </ul>
      )}
      {listing && listing.unreadable > 0 && (
        <p class="my-runs-unreadable muted">
          Not shown: {count(listing.unreadable, "run")} that this release cannot read. A newer release may.
        </p>
      )}
    </section>
  );
}

function aboutOf({ records, refused }: Listing): string {
  if (refused) return "This browser refuses the page its storage. Download what you want to keep.";
  if (records.length === 0) return "None yet. A run that you change, or a story that you write, is kept here.";
  return `${count(records.length, "run")}, kept in this browser only.`;
}

/** The gallery's last line: what went wrong, or the way to undo a deletion. */
export function Outcome({ own: { problem, lastDeleted, undoRemoval } }: { own: OwnRuns }): JSX.Element {
  const bar = useRef<HTMLDivElement>(null);
  const shown = useRef(lastDeleted);
  useLayoutEffect(() => {
    if (shown.current === lastDeleted) return;
    shown.current = lastDeleted;
    // The button that had the focus has gone, with its card or with the last deletion to undo.
    const next = bar.current?.querySelector("button") ?? bar.current?.closest("dialog")?.querySelector("button");
    next?.focus();
  }, [lastDeleted]);
  return (
    <div ref={bar} aria-live="polite">
      {problem && <p class="notice bad my-runs-outcome">{problem}</p>}
      {lastDeleted && (
        <div class="notice my-runs-outcome">
          <p>Deleted “{lastDeleted.name}”.</p>
          <button type="button" onClick={() => void undoRemoval()}>
            Undo
          </button>
        </div>
      )}
    </div>
  );
}
