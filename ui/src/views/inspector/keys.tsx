import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { EntryEvent, FindingEvent } from "../../generated/protocol";
import type { Scene } from "../../session/player";
import { clip, counterOf } from "../../state/words";
import type { MemberState } from "../../state/world";
import { KeyHistory } from "./key-history";
import { MemberTable } from "./member-table";
import { useRows } from "./rows";

const collator = new Intl.Collator("en", { numeric: true });

type Reading = (member: MemberState) => string | number | undefined;

interface KeysProps {
  scene: Scene;
  members: MemberState[];
  findings: FindingEvent[];
  /** The selected write, whose keys are marked. */
  entry?: EntryEvent;
}

export function Keys({ scene, members, findings, entry }: KeysProps): JSX.Element {
  const [chosen, setChosen] = useState<string>();
  const keepsHistory = members[0]?.product === "etcd";
  const varies = (read: Reading): boolean => new Set(members.map(read)).size > 1;
  const readerOf =
    (key: string): Reading =>
    ({ keys }) =>
      keys.get(key)?.value;
  const all = [...new Set(members.flatMap(({ keys }) => [...keys.keys()]))].sort(collator.compare);
  const differing = new Set(all.filter((key) => varies(readerOf(key))));
  const { history, time } = scene;
  const written = new Set(
    members
      .flatMap(({ name }) => (entry ? history.appliedBy(name, entry, Number.POSITIVE_INFINITY) : []))
      .flatMap(({ changes = [] }) => changes.map(({ key }) => key)),
  );
  const deleted = new Set(members.flatMap(({ name }) => history.revisions.deletedBy(name, time)));
  // A deleted key keeps a row, at the end, as the way to its history.
  const gone = keepsHistory ? [...deleted].sort(collator.compare) : [];
  const ordered = [...new Set([...differing, ...written, ...all, ...gone])];
  const isGone = (key: string): boolean => deleted.has(key) && members.every(({ keys }) => !keys.has(key));
  const [shown, more] = useRows(ordered, members.length + 1);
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
      <code>{clip(key, 80)}</code>
    );

  // A member can differ because it is wrong, or only because it has not caught up.
  const odd = findings.flatMap(({ members: named = [], repaired }) => (repaired ? [] : named));
  const furthest = Math.max(...members.map(({ log }) => log?.applied ?? 0));
  const isBehind = ({ log }: MemberState): boolean => (log?.applied ?? 0) < furthest;
  const row = (title: JSX.Element | string, read: Reading, key?: string): JSX.Element => {
    const isWritten = key !== undefined && written.has(key);
    const marked = varies(read);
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
            <td
              key={member.name}
              class={!marked ? "" : odd.includes(member.name) ? "odd" : isBehind(member) ? "behind" : ""}
            >
              <code>{clip(String(read(member) ?? "—"), 80)}</code>
            </td>
          ))
        )}
      </tr>
    );
  };
  const lagging = members.filter(isBehind).map(({ name }) => name);

  return (
    <>
      <h3 class="eyebrow">Keys · differences first</h3>
      <MemberTable label="Keys on each member" corner="Key" members={members}>
        <tbody>
          {shown.map((key) => row(heading(key), readerOf(key), key))}
          {ordered.length === 0 && (
            <tr>
              <td colSpan={members.length + 1} class="muted">
                No keys yet.
              </td>
            </tr>
          )}
          {more}
        </tbody>
        <tfoot>
          {row(counterOf(members[0]?.product), ({ store }) => store?.revision || undefined)}
          {members.some(({ store }) => store?.hash) && row("Hash", ({ store }) => store?.hash)}
        </tfoot>
      </MemberTable>
      {written.size > 0 && <p class="footnote">● marks what entry {entry?.index} writes.</p>}
      {lagging.length > 0 && <p class="footnote">Behind the others, and shown in italics: {lagging.join(", ")}.</p>}
      {keepsHistory && chosen !== undefined && (
        <KeyHistory key={chosen} scene={scene} name={chosen} members={members} onClose={() => setChosen(undefined)} />
      )}
    </>
  );
}
