import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Scene } from "../../session/deck";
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

/** One key on each member, newest revision first, with a line where compaction has cut. */
export function KeyHistory({ scene: { world, history, time }, name, members, onClose }: KeyHistoryProps): JSX.Element {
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
  const compacted = world.spokesman(members[0]?.process.cluster ?? "")?.store?.compacted ?? 0;
  const row = (revision: number): JSX.Element => (
    <tr key={revision}>
      <th scope="row">{revision}</th>
      {columns.map(({ member, past }) => (
        <td key={member.name}>{versionAt(revision, member, past, world.real ? "not seen" : "by snapshot")}</td>
      ))}
    </tr>
  );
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
      {revisions.length === 0 && <p class="footnote">It has not been written yet.</p>}
      {older.length > 0 && (
        <p class="footnote">
          No read or watch can start below the line. Struck values are gone; one that was still current is kept.
        </p>
      )}
    </section>
  );
}

function versionAt(revision: number, { store }: MemberState, past: KeyPast, missed: string): JSX.Element {
  const version = past.versions.findLast((candidate) => candidate.revision === revision);
  if (!version) {
    const unseen = past.unseen.some(({ after, upTo }) => after < revision && revision <= upTo);
    return <span class="muted">{(store?.revision ?? 0) < revision ? "not yet" : unseen ? missed : "—"}</span>;
  }
  const text = version.deleted ? <i>deleted</i> : <code>{clip(version.value, 80)}</code>;
  return isCompacted(past, version, store?.compacted ?? 0) ? <del>{text}</del> : text;
}
