import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Player } from "../../session/player";
import { isOnTrail } from "../../state/journey";
import type { Moment, Topic } from "../../state/moments";
import { preciseTime } from "../../state/words";
import "../shared/pager.css";
import { chosenTrail } from "../shared/trail";
import { rove, useWindow } from "../shared/use-window";
import "./events.css";
import { around, type Filter, matcher, noFilter } from "./filter";

const rowsEachSide = 60;
const topics: Record<Topic, string> = {
  elections: "Elections",
  replication: "Log replication",
  clients: "Clients",
  replicas: "Replicators",
  faults: "Faults and checks",
};
const signs = { detail: "", news: "", fault: "◆", broken: "▲" };

/** Filters outlast a visit to another tab. */
const filters = new WeakMap<Player, Filter>();

export function Events({ player }: { player: Player }): JSX.Element {
  const [scene, selection] = [player.scene.value, player.selection.value];
  const view = useWindow(player);
  const [filter, setFilter] = useState(filters.get(player) ?? noFilter);
  const change = (part: Partial<Filter>): void => {
    filters.set(player, { ...filter, ...part });
    setFilter({ ...filter, ...part });
    view.lookAt();
  };
  const trail = chosenTrail(scene, selection);
  const matches = matcher(filter, trail);
  const { shown, hasEarlier, hasLater } = around(
    scene.history.moments,
    view.centre,
    (moment) => matches(moment) || (moment.quote !== undefined && moment.subject === selection),
    rowsEachSide,
  );
  // Lines of real logs can share an instant, and a detail is listed while it is chosen.
  const chosen = shown.find(({ quote, subject }) => quote && subject === selection);
  const current = chosen ?? shown.findLast(({ t }) => t <= view.now);
  const anchor = shown.findLast(({ t }) => t <= view.centre) ?? shown[0];

  const body = useRef<HTMLDivElement>(null);
  const clicked = useRef<{ row: Element; top: number }>(undefined);
  useLayoutEffect(() => {
    const frame = body.current;
    const row = frame?.querySelector<HTMLElement>(".event-anchor");
    if (!frame || !row || clicked.current) return;
    const top = row.offsetTop - frame.scrollTop;
    if (top < 0 || top + row.offsetHeight > frame.clientHeight)
      frame.scrollTop = row.offsetTop + row.offsetHeight - frame.clientHeight * 0.7;
  }, [anchor, filter, shown[0]]);
  // Choosing a write adds its details to the list. The row that was clicked stays under the pointer.
  useLayoutEffect(() => {
    const { row, top = 0 } = clicked.current ?? {};
    if (row?.isConnected && body.current) body.current.scrollTop += row.getBoundingClientRect().top - top;
    clicked.current = undefined;
  });

  const choose = (moment: Moment, row: Element): void => {
    clicked.current = { row, top: row.getBoundingClientRect().top };
    // A step along the chosen write's way does not change what is followed.
    const stays = trail && isOnTrail(trail, moment) && (filter.onlyChosen || !("message" in (selection ?? {})));
    view.choose(moment.t, stays ? undefined : moment.subject);
  };
  const more = (label: string, moment: Moment | undefined): JSX.Element => (
    <button type="button" class="event-more" onClick={() => view.lookAt(moment?.t)}>
      {label}
    </button>
  );

  return (
    <section class="view" aria-label="Events">
      <Filters
        filter={filter}
        members={[...scene.world.members.keys(), ...scene.world.agents.keys()]}
        canChoose={player.capabilities.hasEntries && player.capabilities.hasMessages}
        hasReplicators={player.capabilities.takesInput}
        hasChoice={!!trail}
        onChange={change}
      />
      <div class="view-body" ref={body}>
        {hasEarlier && more("Earlier events", shown[0])}
        <ol class="event-list" onKeyDown={rove}>
          {shown.map((moment) => {
            const followed = trail && isOnTrail(trail, moment);
            const classes = [
              `event-${moment.weight}`,
              moment.t > view.now && "event-future",
              followed && "event-followed",
            ];
            return (
              <li key={moment} class={moment === anchor ? "event-anchor" : undefined}>
                <button
                  type="button"
                  data-item
                  class={["event-row", ...classes].filter(Boolean).join(" ")}
                  tabIndex={moment === (current ?? anchor) ? 0 : -1}
                  aria-current={moment === current ? "time" : undefined}
                  onClick={(event) => choose(moment, event.currentTarget)}
                >
                  <span class="event-time">{player.source.timeOfDay?.(moment.t) ?? preciseTime(moment.t)}</span>
                  <span class="event-sign" aria-hidden="true">
                    {signs[moment.weight] || (followed && "●")}
                  </span>
                  <span>
                    {moment.text}
                    {followed && <span class="unseen"> Part of the selection.</span>}
                  </span>
                  {moment.quote && <span class="event-place">{moment.quote.place}</span>}
                </button>
                {moment.quote?.text && moment.subject === selection && (
                  <pre class="event-quote narrow-only">{moment.quote.text}</pre>
                )}
              </li>
            );
          })}
        </ol>
        {hasLater && more("Later events", shown.at(-1))}
        {shown.length === 0 && (
          <p class="view-empty">
            {scene.history.moments.length === 0
              ? "Nothing has happened yet."
              : `No event matches.${filter.details ? "" : " Details are hidden."}`}
          </p>
        )}
      </div>
    </section>
  );
}

interface FiltersProps {
  filter: Filter;
  members: string[];
  /** The trace has writes that can be selected. */
  canChoose: boolean;
  hasReplicators: boolean;
  hasChoice: boolean;
  onChange: (part: Partial<Filter>) => void;
}

function Filters({ filter, members, canChoose, hasReplicators, hasChoice, onChange }: FiltersProps): JSX.Element {
  const offered = Object.entries(topics).filter(([topic]) => hasReplicators || topic !== "replicas");
  return (
    <div class="view-tools">
      <select
        aria-label="Topic"
        value={filter.topic}
        onChange={({ currentTarget }) => onChange({ topic: currentTarget.value as Filter["topic"] })}
      >
        <option value="">All topics</option>
        {offered.map(([topic, label]) => (
          <option key={topic} value={topic}>
            {label}
          </option>
        ))}
      </select>
      <select
        aria-label="Member"
        value={filter.member}
        onChange={({ currentTarget }) => onChange({ member: currentTarget.value })}
      >
        <option value="">All members</option>
        {[...new Set([...members, filter.member])].filter(Boolean).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <input
        type="search"
        class="event-search"
        aria-label="Find in events"
        placeholder="Find"
        value={filter.text}
        onInput={({ currentTarget }) => onChange({ text: currentTarget.value })}
      />
      <label>
        <input type="checkbox" checked={filter.details} onChange={() => onChange({ details: !filter.details })} />
        Details
      </label>
      {canChoose && (
        <label>
          <input
            type="checkbox"
            checked={filter.onlyChosen && hasChoice}
            disabled={!hasChoice}
            onChange={() => onChange({ onlyChosen: !filter.onlyChosen })}
          />
          Only the selected write
        </label>
      )}
    </div>
  );
}
