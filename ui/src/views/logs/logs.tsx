import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ClusterEvent, LogEvent, ProgressEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import type { Scene } from "../../session/scene";
import type { EntryId } from "../../state/moments";
import { clip } from "../../state/words";
import { isLeader, isUp, type MemberState, termAt } from "../../state/world";
import type { Framing } from "../framing";
import { pixels } from "../shared/pixels";
import { chosenEntry, focusedCluster, focusedEntry } from "../shared/selection";
import { useSize } from "../shared/use-size";
import "./logs.css";
import { Positions } from "./positions";

/** In a narrow view the cells give up some of their labels, so that a fork still fits. */
const [columnWidth, narrowColumnWidth, narrow] = [68, 50, 420];
const nameWidth = 60;
/** Room for two indexes of five digits, and for each digit more. */
const [leastProgressWidth, digitsWidth] = [70, 13];
const denseRowHeight = 24;
const mostRowsAlwaysDrawn = 9;
const termColours = 5;
const entryStates = ["in memory", "stored", "committed", "applied", "differs"] as const;
type EntryState = (typeof entryStates)[number];

const classOf = (state: EntryState): string => state.replace(" ", "-");

interface LogsProps {
  player: Player;
  label?: string;
  framing?: Framing;
}

/** Each member's log: its entries, or where the trace has none, how far it has got. */
export function Logs({ player, label }: LogsProps): JSX.Element | null {
  if (player.capabilities.hasEntries) return <Entries player={player} label={label} />;
  const { observed } = player.scene.value;
  return observed ? <Positions world={observed} /> : null;
}

function Entries({ player, label = "Raft logs" }: LogsProps): JSX.Element {
  const scene = player.scene.value;
  const [frame, { width, height }] = useSize<HTMLDivElement>();
  const [topRow, setTopRow] = useState(0);
  const selection = player.selection.value;
  // A cluster chosen here holds until something is selected elsewhere.
  const [chosen, setChosen] = useState<{ name: string; during: typeof selection }>();
  const shown = scene.world.cluster(
    chosen?.during === selection && chosen ? chosen.name : focusedCluster(scene, selection),
  );
  const rows = shown?.members.length ?? 0;
  // A dense cell has its term and its label on one line, which a narrow column would cut short.
  const pitch = width < narrow && rows <= 3 ? narrowColumnWidth : columnWidth;
  const newest = Math.max(1, ...(shown ? scene.world.membersOf(shown) : []).map(({ log }) => log?.last ?? 0));
  const progressWidth = leastProgressWidth + digitsWidth * Math.max(String(newest + 1).length - 5, 0);
  const columns = Math.max(2, Math.round((width - nameWidth - progressWidth) / pitch - 0.2));
  // Of a large cluster, only the rows in sight and their neighbours get cells.
  const isInSight = (row: number): boolean =>
    rows <= mostRowsAlwaysDrawn || (row >= topRow - 2 && row <= topRow + height / denseRowHeight + 1);
  return (
    <section
      class="card logs"
      aria-label={label}
      style={{
        "--least": `${(scene.world.clusters.length > 1 ? 101 : 79) + rows * (rows > 3 ? denseRowHeight : 35)}px`,
      }}
    >
      <div class="logs-heading">
        <h2 class="eyebrow">Raft logs</h2>
        {scene.world.clusters.length > 1 && (
          <div class="cluster-tabs">
            {scene.world.clusters.map(({ name }) => (
              <button
                key={name}
                type="button"
                aria-pressed={name === shown?.name}
                onClick={() => setChosen({ name, during: selection })}
              >
                {name}
              </button>
            ))}
          </div>
        )}
        <ul class="legend" aria-label="Legend">
          {entryStates.map((state) => (
            <li key={state}>
              <span class={`swatch ${classOf(state)}`} />
              {state}
            </li>
          ))}
          <li>
            <span class="log-match" />
            match
          </li>
          <li>
            <span class="log-next" />
            next
          </li>
        </ul>
      </div>
      <div
        class="grids"
        ref={frame}
        onScroll={({ currentTarget }) => setTopRow(Math.floor(currentTarget.scrollTop / denseRowHeight))}
      >
        {shown && (
          <Grid
            key={shown.name}
            player={player}
            scene={scene}
            cluster={shown}
            newest={newest}
            columns={columns}
            progressWidth={progressWidth}
            isInSight={isInSight}
          />
        )}
      </div>
    </section>
  );
}

interface GridProps {
  player: Player;
  scene: Scene;
  cluster: ClusterEvent;
  newest: number;
  columns: number;
  progressWidth: number;
  isInSight: (row: number) => boolean;
}

function Grid({ player, scene, cluster, newest, columns, progressWidth, isInSight }: GridProps): JSX.Element {
  const members = scene.world.membersOf(cluster);
  // The last column shown, once the user has left the end of the log.
  const [pinned, setPinned] = useState<number>();
  const last = Math.max(Math.min(pinned ?? newest, newest), columns);
  const first = last - columns + 1;
  const indexes = Array.from({ length: columns }, (_, offset) => first + offset);
  const selection = player.selection.value;
  const focus = focusedEntry(scene, selection);
  // A leader that has been cut off has its own view, which selecting it shows.
  const leader = [
    members.find(({ name }) => selection && "member" in selection && selection.member === name),
    scene.world.spokesman(cluster.name),
  ].find((member) => member && isLeader(member));
  const showUpTo = (index: number): void => setPinned(index >= newest ? undefined : Math.max(index, columns));

  useEffect(() => {
    if (!selection) setPinned(undefined);
    const entry = chosenEntry(scene, selection);
    const chosen = entry?.cluster === cluster.name && entry.index;
    if (chosen && (chosen < first || chosen > last)) showUpTo(chosen + Math.floor(columns / 2));
  }, [selection]);

  return (
    <table class={members.length > 3 ? "grid dense" : "grid"}>
      <caption class="unseen">Cluster {cluster.name}</caption>
      <thead>
        <tr>
          <td class="pager" style={pixels({ width: nameWidth })}>
            <button type="button" aria-label="Earlier entries" disabled={first === 1} onClick={() => showUpTo(first)}>
              ‹
            </button>
            <button
              type="button"
              aria-label="Later entries"
              disabled={last >= newest}
              onClick={() => showUpTo(last + columns - 1)}
            >
              ›
            </button>
          </td>
          {indexes.map((index) => (
            <th key={index} scope="col">
              {index}
            </th>
          ))}
          <th scope="col" class="log-progress" style={pixels({ width: progressWidth })}>
            match next
          </th>
        </tr>
      </thead>
      <tbody>
        {members.map((member, row) => {
          const progress = leader?.progress?.get(member.name);
          const behind = !!progress && progress.match < (leader?.log?.last ?? 0);
          return (
            <tr key={member.name} class={isUp(member) ? undefined : "down"}>
              <th scope="row">
                {clip(member.name, 6)}
                {isLeader(member) && (
                  <span role="img" aria-label="leader">
                    {" "}
                    ★
                  </span>
                )}
              </th>
              {!isInSight(row) && <td colSpan={columns} />}
              {isInSight(row) &&
                indexes.map((index) => (
                  <td key={index}>
                    <Cell player={player} scene={scene} member={member} index={index} focus={focus} />
                    {progress?.match === index && <span class={behind ? "log-match" : "log-match log-calm"} />}
                    {behind && progress.next === index && <span class="log-next" />}
                  </td>
                ))}
              <td class={behind ? "log-progress log-behind" : "log-progress"}>
                {progress && <Progress progress={progress} />}
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function Progress({ progress: { member, match, next } }: { progress: ProgressEvent }): JSX.Element {
  return (
    <span role="img" aria-label={`${member} knows that it matches up to ${match}, and sends from ${next} next`}>
      <span>{match}</span>
      <span>{next}</span>
    </span>
  );
}

interface CellProps {
  player: Player;
  scene: Scene;
  member: MemberState;
  index: number;
  focus: EntryId | undefined;
}

function Cell({ player, scene: { history, time }, member, index, focus }: CellProps): JSX.Element | null {
  const { log, name, process } = member;
  const term = termAt(log, index);
  if (!log || term === undefined) return log && index < log.first ? <span class="cell covered">snapshot</span> : null;
  const entry: EntryId = { cluster: process.cluster, index, term };
  const differs = history
    .findingsAt(time)
    .some((finding) => !finding.repaired && finding.index === index && finding.members?.includes(name));
  const skipped = history.applications.skipsOn(name, time).some((skip) => skip.index === index);
  const state = differs || skipped ? "differs" : stateOf(log, index);
  const label = history.entry(entry, time)?.label ?? "";
  return (
    <button
      type="button"
      class={`cell ${classOf(state)} log-term-${term % termColours}`}
      aria-label={`${name}, entry ${index}, term ${term}: ${label}, ${skipped ? "skipped" : state}`}
      aria-pressed={focus?.cluster === entry.cluster && focus.index === index && focus.term === term}
      onClick={() => (player.selection.value = { entry })}
    >
      <small>t{term}</small>
      <span>
        {skipped ? "skipped" : clip(label.replace(/ \S*\/(?=[^/*])/, " "), 20)}
        {differs && !skipped && " ✕"}
      </span>
    </button>
  );
}

function stateOf({ applied, commit, synced }: LogEvent, index: number): EntryState {
  if (index <= applied) return "applied";
  if (index > synced) return "in memory";
  return index <= commit ? "committed" : "stored";
}
