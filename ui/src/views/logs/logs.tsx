import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Player } from "../../session/player";
import { type Framing, shows } from "../framing";
import { chosenEntry, focusedCluster } from "../shared/selection";
import { textWidth } from "../shared/text";
import { useSize } from "../shared/use-size";
import { mainCluster } from "../subject";
import { stateClass } from "./cell";
import { type EntryState, entryStates, holdingAt } from "./cells";
import { type Logs as ClusterLogs, columnsAround, columnsUpTo, logsOf, widthFor } from "./columns";
import { Grid, nameWidthOf, progressWidthOf } from "./grid";
import "./logs.css";
import { noteFor, standingOf } from "./notes";
import { Positions } from "./positions";
import type { Place } from "./use-roving";

const rowHeight = 25;
const mostRowsAlwaysDrawn = 9;
/** The room for the buttons that turn the pages. */
const pagerWidth = 60;

interface LogsProps {
  player: Player;
  label?: string;
  framing?: Framing;
}

/** Each member's log: its entries, or where the trace has none, how far it has got. */
export function Logs({ player, label = "Raft logs", framing }: LogsProps): JSX.Element | null {
  const { observed } = player.scene.value;
  if (!player.capabilities.hasEntries) return observed ? <Positions world={observed} /> : null;
  return framing ? <Framed player={player} label={label} framing={framing} /> : <Paged player={player} label={label} />;
}

/** The grid held on a step's entries, or else on the newest. Notes say in words what the cells' borders mean. */
function Framed({ player, label, framing }: Required<LogsProps>): JSX.Element {
  const scene = player.scene.value;
  const [frame, { width }] = useSize<HTMLDivElement>();
  const cluster = scene.world.cluster(mainCluster(scene, framing));
  const logs = logsOf(scene, cluster ? scene.world.membersOf(cluster) : []);
  const range = framing.subject.entries ?? { from: logs.newest, to: logs.newest };
  const nameWidth = nameWidthOf(logs.members, width * 0.4);
  const spare = width - nameWidth - widthFor(logs, range);
  const progressWidth = shows(framing, "progress") && spare > 0 ? progressWidthOf(logs) : 0;
  const notes = logs.members.map((member) => noteFor(logs, member, range));
  const notesWidth = Math.max(170, ...notes.map((note) => textWidth(note, { size: 13 }) + 28));
  const hasNotes = spare - progressWidth >= notesWidth;
  const columns = columnsAround(logs, range, width - nameWidth - progressWidth - (hasNotes ? notesWidth : 0));
  const meanings = hasNotes ? [] : meaningsIn(logs, range);
  return (
    <section class="card logs framed" aria-label={label}>
      <div class="grids" ref={frame}>
        {width > 0 && cluster && (
          <Grid
            player={player}
            logs={logs}
            columns={columns}
            nameWidth={nameWidth}
            progressWidth={progressWidth}
            corner="Logs"
            framing={framing}
            notes={hasNotes ? notes : undefined}
          />
        )}
      </div>
      <Legend
        meanings={shows(framing, "legend") ? allMeanings : meanings}
        hasProgress={shows(framing, "legend") || shows(framing, "progress")}
      />
    </section>
  );
}

type Meaning = [words: string, state: EntryState];

const allMeanings = entryStates.map((state): Meaning => [state, state]);
const storedMeanings = allMeanings.filter(([, state]) => state !== "in memory");

/** Where there is no room for notes, one line explains each kind of cell that is in a range. */
function meaningsIn({ scene, members }: ClusterLogs, { from, to }: { from: number; to: number }): Meaning[] {
  const indexes = Array.from({ length: to - from + 1 }, (_, offset) => from + offset);
  const cells = indexes.flatMap((index) => members.flatMap((member) => holdingAt(scene, member, index) ?? []));
  return [...new Map(cells.map((cell) => [standingOf(scene, cell), cell.state]))];
}

function Legend({ meanings, hasProgress }: { meanings: Meaning[]; hasProgress: boolean }): JSX.Element | null {
  if (meanings.length === 0 && !hasProgress) return null;
  return (
    <ul class="legend" aria-label="Legend">
      {meanings.map(([words, state]) => (
        <li key={words}>
          <span class={`swatch ${stateClass(state)}`} />
          {words}
        </li>
      ))}
      {(hasProgress ? ["match", "next"] : []).map((mark) => (
        <li key={mark}>
          <span class={`log-${mark}`} />
          {mark}
        </li>
      ))}
    </ul>
  );
}

/** The grid at the end of the log, from where the reader can page back and choose another cluster. */
function Paged({ player, label }: { player: Player; label: string }): JSX.Element {
  const scene = player.scene.value;
  const { clusters } = scene.world;
  const { isReal, hasMessages } = player.capabilities;
  const [frame, { width, height }] = useSize<HTMLDivElement>();
  const [topRow, setTopRow] = useState(0);
  const selection = player.selection.value;
  // A cluster chosen here holds until something is selected elsewhere.
  const [chosen, setChosen] = useState<{ name: string; during: typeof selection }>();
  const shown = scene.world.cluster(
    chosen?.during === selection && chosen ? chosen.name : focusedCluster(scene, selection),
  );
  const rows = shown?.members.length ?? 0;
  // Of a large cluster, only the rows in sight and their neighbours get cells.
  const isInSight = (row: number): boolean =>
    rows <= mostRowsAlwaysDrawn || (row >= topRow - 2 && row <= topRow + height / rowHeight + 1);
  return (
    <section
      class="card logs"
      aria-label={label}
      style={{ "--least": `${(clusters.length > 1 ? 94 : 70) + rows * rowHeight}px` }}
    >
      <div class="logs-heading">
        <h2 class="eyebrow">{isReal ? "Entries on disk" : "Raft logs"}</h2>
        {clusters.length > 1 && (
          <div class="cluster-tabs">
            {clusters.map(({ name }) => (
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
        <Legend meanings={isReal ? storedMeanings : allMeanings} hasProgress={hasMessages} />
      </div>
      <div
        class="grids"
        ref={frame}
        onScroll={({ currentTarget }) => setTopRow(Math.floor(currentTarget.scrollTop / rowHeight))}
      >
        {shown && width > 0 && (
          <Pages
            key={shown.name}
            player={player}
            whole={logsOf(scene, scene.world.membersOf(shown))}
            width={width}
            isInSight={isInSight}
          />
        )}
      </div>
    </section>
  );
}

interface PagesProps {
  player: Player;
  whole: ClusterLogs;
  width: number;
  isInSight: (row: number) => boolean;
}

function Pages({ player, whole, width, isInSight }: PagesProps): JSX.Element {
  const { scene, members, newest } = whole;
  // The last index shown, once the user has left the end of the log.
  const [pinned, setPinned] = useState<number>();
  const [isUnfolded, setUnfolded] = useState(false);
  const logs = isUnfolded ? { ...whole, startUp: 0 } : whole;
  const nameWidth = Math.max(nameWidthOf(members, width * 0.4), pagerWidth);
  const progressWidth = player.capabilities.hasMessages ? progressWidthOf(logs) : 0;
  const columns = columnsUpTo(logs, Math.min(pinned ?? newest, newest), width - nameWidth - progressWidth);
  const first = columns[0]?.from ?? 1;
  const last = columns.at(-1)?.to ?? 1;
  const showUpTo = (index: number): void => setPinned(index >= newest ? undefined : Math.max(index, 1));
  const selection = player.selection.value;

  useEffect(() => {
    if (!selection) setPinned(undefined);
    const entry = chosenEntry(scene, selection);
    if (!entry || entry.cluster !== members[0]?.process.cluster) return;
    if (entry.index <= logs.startUp) setUnfolded(true);
    if (entry.index < first || entry.index > last || entry.index <= logs.startUp) showUpTo(entry.index + 1);
  }, [selection]);

  const reveal = ({ row, column }: Place, by: 1 | -1): Place | undefined => {
    const index = by < 0 ? first - 1 : column + 1;
    const { first: oldest = 1, last: latest = 0 } = members[row]?.log ?? {};
    if (index < oldest || index > latest) return undefined;
    showUpTo(by < 0 ? index + 1 : index);
    return { row, column: index };
  };
  const unfold = (): void => {
    setUnfolded(true);
    showUpTo(whole.startUp);
  };
  const turn = (label: string, sign: string, isAtEnd: boolean, index: number): JSX.Element => (
    <button type="button" aria-label={label} disabled={isAtEnd} onClick={() => showUpTo(index)}>
      {sign}
    </button>
  );
  const pager = (
    <>
      {turn("Earlier entries", "‹", first === 1, first)}
      {turn("Later entries", "›", last >= newest, last + columns.length - 1)}
    </>
  );
  const layout = { logs, columns, nameWidth, progressWidth };
  return <Grid player={player} {...layout} corner={pager} isInSight={isInSight} reveal={reveal} onUnfold={unfold} />;
}
