// The inspector's parts for WALs and databases.
import type { JSX } from "preact";
import type { EntryEvent, InspectionCluster } from "../../generated/protocol";
import type { InspectionWorkspace } from "../../session/inspection/workspace";
import type { EntryId, Subject } from "../../state/moments";
import { capitalised, listOf } from "../../state/words";
import type { MemberState } from "../../state/world";
import { Keys } from "../inspector/keys";
import { MemberTable } from "../inspector/member-table";
import { holdingAt } from "../logs/cells";
import { amount } from "./figures";

export function isSameEntry(selection: Subject | undefined, { cluster, index }: EntryId): boolean {
  return (
    selection !== undefined &&
    "entry" in selection &&
    selection.entry.cluster === cluster &&
    selection.entry.index === index
  );
}

/** An entry of the WALs, and how far each member has got with it. A WAL has no results. */
export function StoredEntry({ workspace, entry }: { workspace: InspectionWorkspace; entry: EntryEvent }): JSX.Element {
  const scene = workspace.stored.scene.value;
  const cluster = scene.world.cluster(entry.cluster);
  const members = (cluster ? scene.world.membersOf(cluster) : []).filter(({ log }) => log);
  const blame = workspace.document.data.clusters
    .find(({ name }) => name === entry.cluster)
    ?.blamed?.find(({ entry: index, term }) => index === entry.index && term === entry.term);
  const standingOn = (member: MemberState): [text: string, tone?: string] => {
    const holding = holdingAt(scene, member, entry.index);
    if (!holding) return [entry.index < (member.log?.first ?? 0) ? "in a snapshot" : "absent", "muted"];
    if (holding.id.term !== entry.term) return [`has term ${holding.id.term}’s`, "warn"];
    if (blame?.lacking.includes(member.name)) return ["✕ no effect", "odd"];
    return holding.state === "differs" ? ["✕ differs", "odd"] : [holding.state];
  };
  const steps = entry.steps?.filter(({ kind }) => kind !== "branch");
  return (
    <div class="inspector-part">
      <p class="eyebrow">
        Entry {entry.index} · term {entry.term}
        {entry.user && ` · by ${entry.user}`}
      </p>
      <h2>{blame ? `The ${entry.kind} to blame for ${listOf(blame.keys.slice(0, 5))}` : capitalised(entry.kind)}</h2>
      {steps ? (
        <pre class="quote">
          {steps.map(({ kind, depth = 0, text }) => `${"  ".repeat(depth)}${kind === "op" ? "" : `${kind} `}${text}\n`)}
        </pre>
      ) : (
        <p class="summary">{entry.text}</p>
      )}
      <MemberTable label="The entry on each member" corner="Member" members={members}>
        <tbody>
          <tr>
            <th scope="row">Entry</th>
            {members.map((member) => {
              const [text, tone] = standingOn(member);
              return (
                <td key={member.name} class={tone}>
                  {text}
                </td>
              );
            })}
          </tr>
        </tbody>
      </MemberTable>
    </div>
  );
}

/** The keys of each database of a cluster. A key that has diverged leads to the entry to blame. */
export function StoredKeys(props: { workspace: InspectionWorkspace; cluster: InspectionCluster }): JSX.Element | null {
  const { workspace, cluster } = props;
  const scene = workspace.stored.scene.value;
  const stores = cluster.stores.flatMap(({ name, database }) => (database && scene.world.members.get(name)) ?? []);
  if (stores.length === 0) return null;
  const differences = new Map(cluster.differences?.map((difference) => [difference.key, difference]));
  const blameOf = (key: string) => cluster.blamed?.find(({ entry }) => entry === differences.get(key)?.blamed);
  const leftOut = Math.max(...stores.map(({ name }) => scene.observed?.coverage.get(name)?.leftOut ?? 0));
  const furthest = Math.max(...cluster.stores.map(({ database }) => database?.applied ?? 0));
  const behind = cluster.stores.filter(({ database }) => database && database.applied < furthest);
  const found = {
    isOdd: (key: string, store: string): boolean =>
      blameOf(key)?.lacking.includes(store) ??
      differences.get(key)?.holdings.some((holding) => holding.store === store) ??
      false,
    noteOn(key: string): JSX.Element | undefined {
      const index = differences.get(key)?.blamed;
      const term = blameOf(key)?.term ?? scene.history.entries.findLast((entry) => entry.index === index)?.term;
      if (!index || term === undefined) return undefined;
      const entry = { cluster: cluster.name, index, term };
      return (
        <button
          type="button"
          class="blamed"
          aria-label={`Entry ${index}, to blame for ${key}`}
          aria-pressed={isSameEntry(workspace.player.selection.value, entry)}
          onClick={() => workspace.chooseEntry(entry)}
        >
          entry {index}
        </button>
      );
    },
  };
  return (
    <section class="inspector-part" aria-label={`Keys of ${cluster.name}`}>
      {workspace.document.data.clusters.length > 1 && <h2>{cluster.name}</h2>}
      <Keys scene={scene} members={stores} findings={[]} behind={behind.map(({ name }) => name)} found={found} />
      {leftOut > 0 && (
        <p class="footnote">
          These differ, or were written last. Left out: up to {amount(leftOut, "key")} of each store.
        </p>
      )}
      {!workspace.document.values && (
        <p class="footnote">
          Each value is shown as its size and a checksum. <code>raftarium inspect --values</code> shows the values.
        </p>
      )}
    </section>
  );
}
