import type { ComponentChildren, JSX } from "preact";
import type { ProgressEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import { isLeader, isUp, type MemberState } from "../../state/world";
import { type Framing, lightsCode, lightsEntry, lightsMember, shows } from "../framing";
import { classes } from "../shared/classes";
import { pixels } from "../shared/pixels";
import { chosenEntry, focusedEntry } from "../shared/selection";
import { fitting, fittingName, textWidth } from "../shared/text";
import { Cell, Fold, reaches, type Stop } from "./cell";
import { type ColumnText, cellFont, type Holding, holdingAt, textFor } from "./cells";
import type { Column, Logs } from "./columns";
import { type Place, useRoving } from "./use-roving";

const nameFont = { size: 13, bold: true };
/** The width of a row's heading that is not its name: the star, and the padding. */
const nameEdges = 22;

/** The width of the column of names. A name is shortened only if it would take more than the given width. */
export function nameWidthOf(members: MemberState[], most: number): number {
  return Math.min(Math.ceil(Math.max(0, ...members.map(({ name }) => textWidth(name, nameFont)))) + nameEdges, most);
}

/** The width of the column of match and next indexes. */
export function progressWidthOf({ newest }: Logs): number {
  return Math.max(80, 16 * String(newest + 1).length + 12);
}

interface GridProps {
  player: Player;
  logs: Logs;
  columns: Column[];
  nameWidth: number;
  /** It is 0 where match and next are only marked on the cells. */
  progressWidth: number;
  /** What stands above the names. */
  corner: ComponentChildren;
  framing?: Framing;
  /** One for each row. */
  notes?: string[];
  /** Of a large cluster, only some rows get cells. */
  isInSight?: (row: number) => boolean;
  /** Brings the cell beside one at the edge into the grid, and returns its place. */
  reveal?: (from: Place, by: 1 | -1) => Place | undefined;
  onUnfold?: () => void;
}

/** A column with its cells, by row. */
interface Filled extends Column, ColumnText {
  cells: (Holding | undefined)[];
  /** The item of the subject that it is part of. */
  item?: string;
}

/** A row for each member, and a column for each index or fold. */
export function Grid(props: GridProps): JSX.Element {
  const { player, logs, nameWidth, progressWidth, corner, framing, notes, isInSight = () => true } = props;
  const { scene, members } = logs;
  const roving = useRoving(props.reveal ?? (() => undefined));
  const range = framing?.subject.entries;
  const columns = props.columns.map((column): Filled => {
    const cells = members.map((member, row) =>
      column.fold || !isInSight(row) ? undefined : holdingAt(scene, member, column.from),
    );
    const held = cells.flatMap((cell) => cell ?? []);
    const isSubject = range && !column.fold && column.from >= range.from && column.to <= range.to;
    return { ...column, ...textFor(held, column.width), cells, item: isSubject ? range.item : undefined };
  });
  const places = members.flatMap((member, row) =>
    columns
      .filter(
        (column) => column.cells[row] || (column.fold && props.onUnfold && isInSight(row) && reaches(member, column)),
      )
      .map(({ to }) => ({ row, column: to })),
  );
  const stop =
    places.find(({ row, column }) => row === roving.last?.row && column === roving.last.column) ??
    places.findLast(({ row }) => row === places[0]?.row);
  const leader = shows(framing, "progress") ? leaderOf(player, logs, framing) : undefined;
  return (
    <table
      class="grid"
      ref={roving.table}
      onKeyDown={roving.onKeyDown}
      onClickCapture={roving.onClickCapture}
      onFocusIn={roving.onFocusIn}
    >
      <caption class="unseen">Cluster {members[0]?.process.cluster}</caption>
      <thead>
        <tr>
          <td class="pager" style={pixels({ width: nameWidth })}>
            {corner}
          </td>
          {columns.map((column) => (
            <Heading key={column.to} column={column} isLit={!column.fold && lightsEntry(framing, column.from)} />
          ))}
          {!framing && <td />}
          {progressWidth > 0 && (
            <th scope="col" class="log-progress" style={pixels({ width: progressWidth })}>
              match next
            </th>
          )}
          {framing && <td />}
        </tr>
      </thead>
      <tbody>
        {members.map((member, row) => (
          <Row key={member.name} {...props} columns={columns} row={row} leader={leader} stop={stop}>
            {notes && <Note notes={notes} row={row} />}
          </Row>
        ))}
      </tbody>
    </table>
  );
}

/** The leader whose match and next are shown. One that has been cut off has its own view, which choosing it shows. */
function leaderOf(player: Player, { scene, members }: Logs, framing: Framing | undefined): MemberState | undefined {
  const selection = player.selection.value;
  const chosen = [selection && "member" in selection ? selection.member : "", ...(framing?.subject.members ?? [])];
  return [
    ...chosen.map((name) => members.find((member) => member.name === name)),
    scene.world.spokesman(members[0]?.process.cluster ?? ""),
  ].find((member) => member && isLeader(member));
}

function Heading({ column, isLit }: { column: Filled; isLit: boolean }): JSX.Element {
  const { from, to, key, width, item } = column;
  const span = from < to ? `${from}–${to}` : String(to);
  const wordings = key ? [`${span}: ${key}`, `${span} ${key}`] : [span, `…${to}`];
  return (
    <th scope="col" class={classes(item && "subject", isLit && "lit")} style={pixels({ width })} data-subject={item}>
      {fitting(wordings, width - 2, cellFont)}
    </th>
  );
}

interface RowProps extends GridProps {
  columns: Filled[];
  row: number;
  leader: MemberState | undefined;
  /** The cell that Tab leads to. */
  stop: Place | undefined;
  children: ComponentChildren;
}

function Row(props: RowProps): JSX.Element | null {
  const { player, logs, columns, row, leader, stop, framing, nameWidth, progressWidth, onUnfold, children } = props;
  const member = logs.members[row];
  if (!member) return null;
  const { name, log } = member;
  const progress = leader?.progress?.get(name);
  const isBehind = !!progress && progress.match < (leader?.log?.last ?? 0);
  const focus = (framing ? chosenEntry : focusedEntry)(logs.scene, player.selection.value);
  const stopAt = (column: number): Stop => ({
    "data-row": row,
    "data-column": column,
    tabIndex: stop?.row === row && stop.column === column ? 0 : -1,
  });
  const cellOf = (column: Filled): JSX.Element | null => {
    const holding = column.cells[row];
    if (column.fold) return <Fold member={member} column={column} stop={stopAt(column.to)} onUnfold={onUnfold} />;
    if (!holding) return log && column.to < log.first ? <Fold member={member} column={column} /> : null;
    const { id, wordings } = holding;
    return (
      <Cell
        member={name}
        holding={holding}
        text={column.textOf(holding)}
        stop={stopAt(column.to)}
        isChosen={focus?.cluster === id.cluster && focus.index === id.index && focus.term === id.term}
        isLit={lightsEntry(framing, id.index) || lightsCode(framing, wordings)}
        onChoose={() => (player.selection.value = { entry: id })}
      />
    );
  };
  const isInSight = props.isInSight?.(row) ?? true;
  return (
    <tr class={classes(!isUp(member) && !player.capabilities.isReal && "down", lightsMember(framing, name) && "lit")}>
      <th scope="row">
        {fittingName(name, nameWidth - nameEdges, nameFont)}
        {isLeader(member) && (
          <span role="img" aria-label="leader">
            {" ★"}
          </span>
        )}
      </th>
      {!isInSight && <td colSpan={columns.length} />}
      {isInSight &&
        columns.map((column) => (
          <td key={column.to} class={column.item && "subject"} data-subject={column.item}>
            {cellOf(column)}
            {progress?.match === column.to && <span class={isBehind ? "log-match" : "log-match log-calm"} />}
            {isBehind && !column.fold && progress.next === column.to && <span class="log-next" />}
          </td>
        ))}
      {!framing && <td />}
      {progressWidth > 0 && (
        <td class={classes("log-progress", isBehind && "log-behind")}>
          {progress && <Progress progress={progress} />}
        </td>
      )}
      {children}
    </tr>
  );
}

/** Neighbouring rows with the same note share it. */
function Note({ notes, row }: { notes: string[]; row: number }): JSX.Element | null {
  const note = notes[row];
  if (notes[row - 1] === note) return null;
  const end = notes.findIndex((other, at) => at > row && other !== note);
  return (
    <td class="log-note" rowSpan={(end < 0 ? notes.length : end) - row}>
      {note && <span>{note}</span>}
    </td>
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
