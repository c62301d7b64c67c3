import type { JSX } from "preact";
import type { CompactionEvent, DatabaseEvent } from "../../generated/protocol";
import { count } from "../../state/words";
import type { MemberState } from "../../state/world";
import { ColumnHeadings } from "../shared/tables";
import "./database.css";
import { hasMemory } from "./durability";

interface DatabaseProps {
  member: MemberState;
  /** Without the inspector around it, the table names its member and has no heading. */
  isAlone?: boolean;
}

interface Comparison {
  label: string;
  memory: string | number;
  file: string | number;
}

/** An etcd member's store in memory beside its file, with the work that is under way on that file. */
export function Database({ member, isAlone = false }: DatabaseProps): JSX.Element | null {
  const { database, compaction } = member;
  if (!database?.revision) return null;
  const isRunning = hasMemory(member.process);
  const facts = compare(member, database);
  return (
    <div class="database">
      {!isAlone && <h3 class="eyebrow">Its database</h3>}
      <table aria-label="Memory against the database file">
        <ColumnHeadings names={[isAlone ? member.name : "Where", ...facts.map(({ label }) => label)]} />
        <tbody>
          <tr>
            <th scope="row">Memory</th>
            {facts.map(({ label, memory }) => (
              <td key={label}>{isRunning ? memory : "—"}</td>
            ))}
          </tr>
          <tr>
            <th scope="row">File</th>
            {facts.map(({ label, memory, file }) => (
              <td key={label} class={isRunning && memory !== file ? "behind" : undefined}>
                {file}
              </td>
            ))}
          </tr>
        </tbody>
      </table>
      {isRunning && compaction && <Compaction compaction={compaction} />}
      <p class="footnote">{filesInWords(member, database)}</p>
      {faultsInWords(member, database).map((fault) => (
        <p key={fault} class="footnote bad">
          ✕ {fault}
        </p>
      ))}
    </div>
  );
}

function compare({ log, disk, store }: MemberState, database: DatabaseEvent): Comparison[] {
  const { revision, scheduled = 0, finished = 0 } = database;
  const mark = scheduled > finished ? `${scheduled}, unfinished` : finished || "never";
  return [
    { label: "Up to entry", memory: log?.applied ?? 0, file: disk?.store ?? 0 },
    { label: "Revision", memory: store?.revision ?? 0, file: revision },
    { label: "Compacted at", memory: store?.compacted || "never", file: mark },
  ];
}

function Compaction({ compaction }: { compaction: CompactionEvent }): JSX.Element {
  const { rows, scanned, done } = compaction;
  return (
    <p class="footnote compaction">
      {!done && <progress aria-label="Compaction" max={Math.max(rows, 1)} value={scanned} />}
      <span>{compactionInWords(compaction)}</span>
    </p>
  );
}

export function compactionInWords({ revision, rows, scanned, removed, done }: CompactionEvent): string {
  if (done) return `The compaction at ${revision} has finished, and removed ${count(removed, "row")}.`;
  return `Compacting at ${revision}: ${scanned} of ${count(rows, "row")} seen, ${removed} removed.`;
}

/** What the file is, and what lies beside it. */
export function filesInWords({ disk, sideFiles }: MemberState, { rows }: DatabaseEvent): string {
  const { snapshots = [], hasCopy } = sideFiles ?? {};
  const others = snapshots.filter((index) => index !== disk?.store);
  return [
    others.length < snapshots.length
      ? `A restart would use the snapshot up to entry ${disk?.store}, whose file waits to be opened.`
      : `The file has ${count(rows, "row")}.`,
    ...others.map((index) => `The snapshot up to entry ${index} has a file too.`),
    hasCopy && "A defragmentation’s copy lies beside it.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function faultsInWords({ name, disk }: MemberState, database: DatabaseEvent): string[] {
  const { misstamped, holds = 0, unlinked } = database;
  return [
    misstamped && `The file says that it is up to entry ${disk?.store ?? 0}, but its rows are as of entry ${holds}.`,
    unlinked && `${name} commits to another file, which has lost its name.`,
  ].flatMap((fault) => fault || []);
}
