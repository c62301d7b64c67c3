import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { EntryEvent, FindingEvent } from "../../generated/protocol";
import type { Scene } from "../../session/scene";
import { clip, counterOf } from "../../state/words";
import type { MemberState } from "../../state/world";
import { identityOf, useCached } from "../shared/use-cached";
import { KeyHistory } from "./key-history";
import { KeyOrder } from "./key-order";
import { comparerOf, type Reading } from "./key-tones";
import { MemberTable } from "./member-table";
import { RowWindow } from "./row-window";
import { useRows } from "./rows";

/** A table with more rows than this opens into a window that scrolls. */
const mostRows = 105;

interface KeysProps {
  scene: Scene;
  members: MemberState[];
  findings: FindingEvent[];
  /** The selected write, whose keys are marked. */
  entry?: EntryEvent;
  /** Those known to lag, where the members were not all read in one instant. */
  behind?: string[];
  /** What a comparison of stored data has found of each key. Such data has no history to show. */
  found?: { isOdd(key: string, member: string): boolean; noteOn(key: string): JSX.Element | undefined };
}

export function Keys({ scene, members, findings, entry, behind, found }: KeysProps): JSX.Element {
  const [chosen, setChosen] = useState<string>();
  const keepsHistory = members[0]?.product === "etcd" && !found;
  const varies = (read: Reading): boolean => new Set(members.map(read)).size > 1;
  const readerOf =
    (key: string): Reading =>
    ({ keys }) =>
      keys.get(key)?.value;
  const { history, time } = scene;
  const written = new Set(
    members
      .flatMap(({ name }) => (entry ? history.appliedBy(name, entry, Number.POSITIVE_INFINITY) : []))
      .flatMap(({ changes = [] }) => changes.map(({ key }) => key)),
  );
  const [order] = useState(() => new KeyOrder());
  // A store is a new object whenever its keys may have changed.
  const [ordered, deleted] = useCached(() => {
    // A deleted key keeps a row, at the end, as the way to its history.
    const gone = new Set(keepsHistory ? members.flatMap(({ name }) => history.revisions.deletedBy(name, time)) : []);
    return [order.rows(members, written, gone), gone];
  }, [written.size, identityOf(entry), ...members.flatMap(({ keys, store }) => [identityOf(keys), identityOf(store)])]);
  const isGone = (key: string): boolean => deleted.has(key) && members.every(({ keys }) => !keys.has(key));
  const [shown, more, isOpened] = useRows(ordered, members.length + 1);
  const heading = (key: string): JSX.Element =>
    keepsHistory ? (
      <button
        type="button"
        class="choose key"
        title="Show its history"
        aria-pressed={key === chosen}
        onClick={() => setChosen(key === chosen ? undefined : key)}
      >
        <code>{clip(key, 80)}</code>
      </button>
    ) : (
      <>
        <code>{clip(key, 80)}</code>
        {found?.noteOn(key)}
      </>
    );

  const { isBehind, toneOf } = comparerOf(members, findings, behind);
  const row = (title: JSX.Element | string, read: Reading, key?: string): JSX.Element => {
    const isWritten = key !== undefined && written.has(key);
    const marked = varies(read);
    const isOdd = ({ name }: MemberState): boolean => key !== undefined && Boolean(found?.isOdd(key, name));
    return (
      <tr class={`${key !== undefined && key === chosen ? "chosen" : ""} ${isWritten ? "written" : ""}`}>
        <th scope="row">{title}</th>
        {key !== undefined && isGone(key) ? (
          <td colSpan={members.length} class="muted">
            <i>deleted</i>
          </td>
        ) : title === "Hash" && !marked && members.length > 3 ? (
          <td colSpan={members.length}>
            <code>{members[0] && read(members[0])}</code> <span class="muted">on each</span>
          </td>
        ) : (
          members.map((member) => (
            <td key={member.name} class={isOdd(member) ? "odd" : toneOf(member, read)}>
              <code>{clip(String(read(member) ?? "—"), 80)}</code>
            </td>
          ))
        )}
      </tr>
    );
  };
  const lagging = members.filter(isBehind).map(({ name }) => name);
  const table = (keys: string[], last?: JSX.Element | null): JSX.Element => (
    <MemberTable label="Keys on each member" corner="Key" members={members}>
      <tbody>
        {keys.map((key) => row(heading(key), readerOf(key), key))}
        {ordered.length === 0 && (
          <tr>
            <td colSpan={members.length + 1} class="muted">
              No keys yet.
            </td>
          </tr>
        )}
        {last}
      </tbody>
      <tfoot>
        {row(counterOf(members[0]?.product), ({ store }) => store?.revision || undefined)}
        {members.some(({ store }) => store?.hash) && row("Hash", ({ store }) => store?.hash)}
      </tfoot>
    </MemberTable>
  );

  return (
    <>
      <h3 class="eyebrow">Keys · differences first</h3>
      {isOpened && ordered.length > mostRows ? (
        <RowWindow label="All keys" rows={ordered.length}>
          {(from, to) => table(ordered.slice(from, to))}
        </RowWindow>
      ) : (
        table(shown, more)
      )}
      {written.size > 0 && <p class="footnote">● marks what entry {entry?.index} writes.</p>}
      {lagging.length > 0 && <p class="footnote">Behind the others, and shown in italics: {lagging.join(", ")}.</p>}
      {keepsHistory && chosen !== undefined && (
        <KeyHistory key={chosen} scene={scene} name={chosen} members={members} onClose={() => setChosen(undefined)} />
      )}
    </>
  );
}
