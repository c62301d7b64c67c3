import type { JSX } from "preact";
import type { FindingEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import { trailOf } from "../../state/journey";
import type { MemberState } from "../../state/world";
import { lazy } from "../shared/lazy";
import { focusedCluster, focusedEntry, focusedReplica } from "../shared/selection";
import { chosenTrail } from "../shared/trail";
import { latestDenial } from "./access";
import { EntryDetails } from "./entry";
import "./inspector.css";
import { MessageDetails } from "../message/details";
import { Finding } from "./finding";
import { Journey, RequestDetails } from "./journey";
import { Keys } from "./keys";
import { Leases } from "./leases";
import { MemberDetails } from "./member";
import { Checkpoints, ObservedMember, ObservedStore } from "./observed";
import { Passes, Renders, ReplicaDetails } from "./replica";
import { Watchers } from "./watchers";

// Few runs have locks or client agents, so a first picture does without these.
const Locks = lazy(async () => (await import("./locks")).Locks);
const Agents = lazy(async () => (await import("./agents")).Agents);

/** The details of what is selected, or of the latest entry or denial, and the keys. It shows the parts that the trace has. */
export function Inspector({ player }: { player: Player }): JSX.Element {
  const scene = player.scene.value;
  const selection = player.selection.value;
  const { world, observed, history, time } = scene;
  const member = selection && "member" in selection ? world.members.get(selection.member) : undefined;
  const agent = selection && "member" in selection ? world.agents.get(selection.member) : undefined;
  // Of a real replicator only the checkpoint is seen, and none of its passes.
  const replica = observed ? undefined : focusedReplica(scene, selection);
  const subject = selection ?? (replica ? undefined : latestDenial(scene));
  const entry = focusedEntry(scene, subject);
  const chosen = chosenTrail(scene, subject);
  const trail = chosen ?? (entry?.request ? trailOf(history, history.exchange(entry.request), entry) : undefined);
  const cluster = replica ? undefined : world.cluster(focusedCluster(scene, subject));
  const members = cluster ? world.membersOf(cluster) : [];
  const findings = history.findingsAt(time);
  const { hasEntries } = player.capabilities;

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="side inspector" aria-label="Inspector" tabIndex={0}>
      {selection && (
        <button type="button" class="release" onClick={() => (player.selection.value = undefined)}>
          {hasEntries ? "Follow latest" : "Show all"}
        </button>
      )}
      {selection && "message" in selection && <MessageDetails player={player} message={selection.message} />}
      {member && !observed && <MemberDetails scene={scene} member={member} />}
      {agent && <Agents player={player} agent={agent} />}
      {member && observed && <ObservedMember world={observed} member={member} />}
      {entry && <EntryDetails scene={scene} entry={entry} members={members} findings={findings} />}
      {!entry && chosen?.exchange && <RequestDetails exchange={chosen.exchange} time={time} />}
      {replica && <ReplicaDetails player={player} scene={scene} replica={replica} />}
      {observed && !member && <Checkpoints world={observed} selection={selection} />}
      {(observed ? world.clusters.length === 0 : !cluster && !replica && !agent) && (
        <p class="muted">{hasEntries ? "Log entries and keys" : "Keys"} will be shown here.</p>
      )}
      {[...world.members.values()].map(
        (other) => hasUnreportedPanic(other, findings) && <Panic key={other.name} member={other} />,
      )}
      {/* A real cluster's findings are shown with the diagnosis that made them. */}
      {!observed && findings.map((finding) => <Finding key={finding.id} finding={finding} />)}
      {(history.locks.length > 0 || !history.sessions.isEmpty) && <Locks player={player} />}
      {trail && <Journey player={player} trail={trail} />}
      {replica && <Passes player={player} replica={replica} />}
      {history.replication.rendersAt(time).length > 0 && <Renders scene={scene} />}
      {!history.leases.isEmpty && <Leases player={player} />}
      {!history.watchers.isEmpty && <Watchers scene={scene} />}
      {observed
        ? world.clusters
            .filter(({ name }) => !member || name === member.process.cluster)
            .map((each) => <ObservedStore key={each.name} scene={scene} world={observed} cluster={each} />)
        : cluster && <Keys scene={scene} members={members} findings={findings} entry={chosen?.lifecycle?.entry} />}
    </section>
  );
}

/** The panic check's finding has the same message, but a recording of the first release has no such finding. */
function hasUnreportedPanic({ process: { panic }, name }: MemberState, findings: readonly FindingEvent[]): boolean {
  const reports = ({ check, members, repaired }: FindingEvent) =>
    check === "panic" && !repaired && members?.includes(name);
  return !!panic && !findings.some(reports);
}

function Panic({ member: { name, process } }: { member: MemberState }): JSX.Element {
  return (
    <div class="callout">
      <h3>✕ {name} crashed with a panic</h3>
      <p>{process.panic}</p>
    </div>
  );
}
