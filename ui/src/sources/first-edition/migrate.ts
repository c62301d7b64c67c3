// The first release's trace does not say what is committed, who has a quorum or which request a message belongs to.
// This folder works those facts out once, as such a recording is opened, so that nothing else in the page has to.
// It uses only the recorded events: playing the story again would need the engine, and would give another run
// wherever the model has been corrected since.
import type { Recording, RoleEvent, TraceEvent } from "../../generated/protocol";
import { sameInstant } from "../../state/timed";
import { isLeader, World } from "../../state/world";
import { EntryFacts, uncommittedBy } from "./entries";
import { majorityOf, QuorumFacts } from "./quorums";
import { RequestFacts } from "./requests";

interface PlainChunk {
  edition?: number;
  events: TraceEvent[];
}

/** Changes the recording in place. The first release compressed no chunk, so a recording that does is left alone. */
export function addMissingFacts({ chunks }: Recording): void {
  if (!chunks.every(isOfFirstEdition)) return;
  const migration = new Migration();
  for (const chunk of chunks) chunk.events = migration.migrate(chunk.events);
}

function isOfFirstEdition(chunk: unknown): chunk is PlainChunk {
  return typeof chunk === "object" && (chunk as PlainChunk).edition === undefined;
}

class Migration {
  /** The world before the event that is being migrated. */
  private readonly world = new World();
  private readonly entries = new EntryFacts(this.world);
  private readonly quorums = new QuorumFacts(this.world);
  private readonly requests = new RequestFacts();

  /** Takes the chunks' events in order. */
  migrate(events: TraceEvent[]): TraceEvent[] {
    const migrated: TraceEvent[] = [];
    for (const event of events) {
      if (event.type === "keyframe") {
        migrated.push({ ...event, state: [...event.state, ...this.quorums.latest.values()] });
        continue;
      }
      migrated.push(...this.quorums.before(event), event);
      this.entries.add(event);
      this.requests.add(event);
      if (event.type === "peers") event.quorum = majorityOf(event.voters);
      if (event.type === "role") this.explainStepDown(event);
      if (event.type === "progress") migrated.push(...uncommittedBy(event, this.world));
      this.world.apply(event);
    }
    return migrated.concat(this.quorums.flush());
  }

  private explainStepDown(role: RoleEvent): void {
    const { t, member, term } = role;
    const state = this.world.members.get(member);
    if (!state || !isLeader(state) || role.role !== "follower") return;
    if (term === state.role?.term) {
      role.deposed = state.peers?.voters?.includes(member) ? "no-quorum" : "removed";
      return;
    }
    role.deposed = "newer-term";
    role.deposedBy = this.world.messages.findLast(
      (message) => message.to === member && message.term === term && sameInstant(message.t + message.flight, t),
    )?.from;
  }
}
