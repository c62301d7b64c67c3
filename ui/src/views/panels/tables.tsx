import type { JSX } from "preact";
import type { Panel } from "../../session/steps";
import { termAt } from "../../state/world";
import { shows } from "../framing";
import { Database } from "../inspector/database";
import { memoryAndDisk, restartInWords } from "../inspector/durability";
import { EntryResults } from "../inspector/entry";
import { Finding } from "../inspector/finding";
import "../inspector/inspector.css";
import { Leases } from "../inspector/leases";
import { ReplicaDetails } from "../inspector/replica";
import { Watchers } from "../inspector/watchers";
import { lazy } from "../shared/lazy";
import { focusedReplica } from "../shared/selection";
import { ColumnHeadings } from "../shared/tables";
import { mainCluster } from "../subject";
import { ClientsPanel, EventsPanel, MessagesPanel } from "./histories";
import { KeysPanel } from "./keys";
import "./panels.css";
import { type ContentProps, labelFor, type PanelProps } from "./props";

const Locks = lazy<ContentProps>(async () => (await import("../inspector/locks")).Locks);

type Name = Exclude<Panel, "logs"> | "finding";

interface Kind {
  label: string;
  /** What the panel says while its content draws nothing. */
  whenEmpty: string;
  Content: (props: ContentProps) => JSX.Element | null;
}

const kinds: Record<Name, Kind> = {
  keys: { label: "Keys", whenEmpty: "No keys yet.", Content: KeysPanel },
  entry: { label: "Entry", whenEmpty: "The entry has not been made yet.", Content: EntryPanel },
  member: { label: "Memory and disk", whenEmpty: "The member has not started.", Content: MemberPanel },
  database: { label: "Database", whenEmpty: "The member has no database file yet.", Content: DatabasePanel },
  messages: { label: "Messages", whenEmpty: "No messages in this step but heartbeats.", Content: MessagesPanel },
  clients: { label: "Client history", whenEmpty: "No requests yet.", Content: ClientsPanel },
  events: { label: "Events", whenEmpty: "Nothing has happened in this step.", Content: EventsPanel },
  watchers: {
    label: "Watchers",
    whenEmpty: "Nobody is watching.",
    Content: ({ player }) => <Watchers scene={player.scene.value} />,
  },
  leases: { label: "Leases", whenEmpty: "There are no leases.", Content: Leases },
  locks: {
    label: "Locks",
    whenEmpty: "Nobody holds or waits for a lock.",
    Content: Locks,
  },
  replicator: { label: "Replicator", whenEmpty: "No replicator has run yet.", Content: ReplicatorPanel },
  finding: { label: "Finding", whenEmpty: "No check is broken.", Content: FindingPanel },
};

/** Every panel but the logs. */
export function TablePanel({ player, name, framing, runName }: PanelProps<Name>): JSX.Element {
  const { whenEmpty, Content } = kinds[name];
  const label = labelFor(kinds[name].label, runName);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll, so the keyboard must reach it
    <section class={`card inspector step-panel panel-${name}`} aria-label={label} data-empty={whenEmpty} tabIndex={0}>
      <Content player={player} framing={framing} />
    </section>
  );
}

/** What each member did with the last entry of the subject. */
function EntryPanel({ player, framing }: ContentProps): JSX.Element | null {
  const scene = player.scene.value;
  const { world, history, time } = scene;
  const cluster = world.cluster(mainCluster(scene, framing));
  const index = framing.subject.entries?.to;
  if (!cluster || !index) return null;
  const holder = world.members.get(framing.subject.members[0] ?? "") ?? world.spokesman(cluster.name);
  const id = { cluster: cluster.name, index, term: termAt(holder?.log, index) ?? 0 };
  const entry = history.entry(id, time) ?? history.committedAt(id, time);
  if (!entry) return null;
  return (
    <div data-subject={framing.subject.entries?.item}>
      <EntryResults
        scene={scene}
        entry={entry}
        members={world.membersOf(cluster)}
        findings={history.findingsAt(time)}
        brief={{ hasRevision: shows(framing, "revisions") }}
      />
    </div>
  );
}

/** The inspector's table of memory and disk, turned on its side to take less height. */
function MemberPanel({ player, framing }: ContentProps): JSX.Element | null {
  const member = player.scene.value.world.members.get(framing.subject.members[0] ?? "");
  const facts = member && memoryAndDisk(member);
  if (!member || !facts) return null;
  return (
    <>
      <table aria-label="Memory against disk">
        <ColumnHeadings names={[member.name, ...facts.map(({ label }) => label)]} />
        <tbody>
          <tr>
            <th scope="row">Memory</th>
            {facts.map(({ label, memory = "—" }) => (
              <td key={label}>{memory}</td>
            ))}
          </tr>
          <tr>
            <th scope="row">Disk</th>
            {facts.map(({ label, memory, disk }) => (
              <td key={label} class={(memory ?? disk) === disk ? undefined : "behind"}>
                {disk}
              </td>
            ))}
          </tr>
        </tbody>
      </table>
      <p class="footnote">{restartInWords(member)}</p>
    </>
  );
}

function DatabasePanel({ player, framing }: ContentProps): JSX.Element | null {
  const member = player.scene.value.world.members.get(framing.subject.members[0] ?? "");
  return member ? <Database member={member} isAlone={true} /> : null;
}

function ReplicatorPanel({ player, framing }: ContentProps): JSX.Element | null {
  const scene = player.scene.value;
  const cluster = mainCluster(scene, framing);
  const replicas = scene.history.replication.replicasAt(scene.time);
  const replica = replicas.find(({ destination }) => destination === cluster) ?? focusedReplica(scene, undefined);
  if (!replica) return null;
  return <ReplicaDetails player={player} scene={scene} replica={replica} firstKeys={framing.subject.keys} />;
}

/** The finding about the subject's entries, or else the latest. One that still stands comes before one repaired. */
function FindingPanel({ player, framing }: ContentProps): JSX.Element | null {
  const { history, time } = player.scene.value;
  const findings = history.findingsAt(time);
  const standing = findings.filter(({ repaired }) => !repaired);
  const { from = 0, to = 0 } = framing.subject.entries ?? {};
  const aboutEntries = standing.findLast(({ index }) => index && index >= from && index <= to);
  const finding = aboutEntries ?? standing.at(-1) ?? findings.at(-1);
  if (!finding) return null;
  return (
    <div data-subject="finding">
      <Finding finding={finding} />
    </div>
  );
}
