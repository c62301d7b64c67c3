import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { EntryEvent, Key } from "../../generated/protocol";
import type { Scene } from "../../session/scene";
import { resultOn } from "../../state/results";
import { isCompacted, type KeyPast } from "../../state/revisions";
import { clip } from "../../state/words";
import type { MemberState } from "../../state/world";
import { MemberTable } from "./member-table";
import { useRows } from "./rows";

const firstRows = 8;

interface KeyHistoryProps {
  scene: Scene;
  name: string;
  members: MemberState[];
  onClose: () => void;
}

interface Column {
  member: MemberState;
  past: KeyPast;
}

/** One key on each member, newest revision first, with a line where compaction has cut. */
export function KeyHistory({ scene, name, members, onClose }: KeyHistoryProps): JSX.Element {
  const { world, history, time } = scene;
  const cluster = members[0]?.process.cluster ?? "";
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    section.current?.scrollIntoView({ block: "nearest" });
  }, []);
  const columns = members.map((member) => ({ member, past: history.revisions.pastOf(member.name, name, time) }));
  const revisions = [...new Set(columns.flatMap(({ past }) => past.versions.map(({ revision }) => revision)))];
  const [shown, more] = useRows(
    revisions.sort((a, b) => b - a),
    members.length + 1,
    firstRows,
  );
  const compacted = world.spokesman(cluster)?.store?.compacted ?? 0;
  const row = (revision: number): JSX.Element => {
    const [writer] = columns.flatMap(({ past }) => past.writers.get(revision) ?? []);
    const entry = writer && history.entry({ cluster, index: writer.index, term: writer.term }, time);
    return (
      <tr key={revision}>
        <th scope="row">{revision}</th>
        {columns.map((column) => {
          const version = column.past.versions.findLast((candidate) => candidate.revision === revision);
          if (version) return <td key={column.member.name}>{drawVersion(version, column)}</td>;
          const why = entry ? whyUnwritten(scene, entry, column.member, name) : whyUnseen(scene, revision, column);
          return (
            <td key={column.member.name} class={why === "skipped" ? "bad" : "muted"}>
              {why === "skipped" ? "✕ skipped" : why}
            </td>
          );
        })}
      </tr>
    );
  };
  // A later write takes the revision of a skipped one, and its place in the table.
  const writes = new Set(columns.flatMap(({ past }) => [...past.writers.values()].map(({ index }) => index)));
  const skips = members.flatMap((member) => history.applications.skipsOn(member.name, time));
  const older = shown.filter((revision) => revision < compacted);

  return (
    <section class="key-history" ref={section}>
      <button type="button" class="release" onClick={onClose}>
        Close
      </button>
      <h3 class="eyebrow">
        History of <code>{clip(name, 40)}</code>
      </h3>
      <MemberTable label={`History of ${clip(name, 40)}`} corner="Revision" members={members}>
        <tbody>
          {shown.filter((revision) => revision >= compacted).map(row)}
          {compacted > 0 && (older.length > 0 || !more) && (
            <tr class="compaction">
              <td colSpan={members.length + 1}>Compacted at revision {compacted}</td>
            </tr>
          )}
          {older.map(row)}
          {more}
        </tbody>
      </MemberTable>
      {revisions.length === 0 && <p class="footnote">No write of it has been seen.</p>}
      {skips.map(({ member, index }) => (
        <p key={`${member} ${index}`} class="footnote">
          {member} skipped entry {index}, which{" "}
          {writes.has(index) ? "wrote this key" : "may have shifted its revisions"}.
        </p>
      ))}
      {older.length > 0 && (
        <p class="footnote">
          No read or watch can start below the line. Struck values are gone; one that was still current is kept.
        </p>
      )}
    </section>
  );
}

function drawVersion(version: Key, { member, past }: Column): JSX.Element {
  const text = version.deleted ? <i>deleted</i> : <code>{clip(version.value, 80)}</code>;
  return isCompacted(past, version, member.store?.compacted ?? 0) ? <del>{text}</del> : text;
}

/** Why a member lacks a version that an entry wrote on another. */
function whyUnwritten({ history, time }: Scene, entry: EntryEvent, member: MemberState, key: string): string {
  const result = resultOn(history, time, entry, member);
  if (typeof result === "string") return result;
  const own = result.changes?.find((change) => change.key === key);
  return own ? `wrote it at ${own.revision}` : "not written";
}

/** Why a member lacks a version whose entry is not known, as in a real cluster or a restored one. */
function whyUnseen({ observed }: Scene, revision: number, { member, past }: Column): string {
  if ((member.store?.revision ?? 0) < revision) return "not reached";
  const unseen = past.unseen.find(({ after, upTo }) => after < revision && revision <= upTo);
  if (!unseen) return "—";
  if (observed) return "not seen";
  return unseen.source === "snapshot" ? "by snapshot" : "unknown";
}
