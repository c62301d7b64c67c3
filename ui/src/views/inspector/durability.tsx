import type { JSX } from "preact";
import { entries, listOf } from "../../state/words";
import { isLeader, type MemberState } from "../../state/world";
import { ColumnHeadings } from "../shared/tables";

const modes = { probe: "probing", replicate: "streaming", snapshot: "sending a snapshot" };

interface Durability {
  label: string;
  /** A member that is down has no memory. */
  memory?: string | number;
  disk: string | number;
}

/** What a member holds in memory, beside what it would restart with. */
export function memoryAndDisk({ process, role, log, disk }: MemberState): Durability[] | undefined {
  if (!role || !log) return undefined;
  const facts = [
    { label: "Term", memory: role.term, disk: disk?.term ?? 0 },
    { label: "Voted for", memory: role.vote ?? "nobody", disk: disk?.vote ?? "nobody" },
    { label: "Last entry", memory: log.last, disk: log.synced },
    { label: "Commit index", memory: log.commit, disk: log.syncedCommit ?? 0 },
    { label: "Store applied to", memory: log.applied, disk: disk?.store ?? 0 },
  ];
  return hasMemory(process) ? facts : facts.map(({ label, disk }) => ({ label, disk }));
}

export function hasMemory({ status }: MemberState["process"]): boolean {
  return status === "running" || status === "paused";
}

export function MemoryAndDisk({ member }: { member: MemberState }): JSX.Element | null {
  const facts = memoryAndDisk(member);
  if (!facts) return null;
  return (
    <>
      <h3 class="eyebrow">Memory against disk</h3>
      <table aria-label="Memory against disk">
        <ColumnHeadings names={["State", "In memory", "On disk"]} />
        <tbody>
          {facts.map(({ label, memory, disk }) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              <td>{memory ?? "—"}</td>
              <td class={(memory ?? disk) === disk ? undefined : "behind"}>{disk}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="footnote">{restartInWords(member)}</p>
    </>
  );
}

/** What a crash would cost a member, or what one that is down would start with. */
export function restartInWords(member: MemberState): string {
  const { name, process, disk } = member;
  if (hasMemory(process)) return crashCost(member);
  const skip = disk?.unapplied
    ? ` It would skip entry ${disk.store}, which its store counts as applied and lacks.`
    : "";
  return `${name} is down. It would start from its disk alone.${skip}`;
}

export function crashCost({ role, log, disk }: Pick<MemberState, "role" | "log" | "disk">): string {
  if (!role || !log) return "";
  const { term = 0, vote, store = 0, unapplied } = disk ?? {};
  const lost = [
    log.last > log.synced && entries(log.synced + 1, log.last),
    role.term > term && `term ${role.term}`,
    role.vote && (role.vote !== vote || role.term > term) && `its vote for ${role.vote}`,
  ].flatMap((loss) => loss || []);
  if (unapplied) lost.push(`the effect of entry ${store}, which the store on disk counts as applied and lacks`);
  return [
    lost.length > 0 ? `A crash now would lose ${listOf(lost)}.` : "A crash now would lose no entry and no vote.",
    log.commit > (log.syncedCommit ?? 0) && "It would learn the commit index again from a leader.",
    log.applied > store && `It would apply ${entries(store + 1, log.applied)} again.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** What a leader knows of each follower's log. */
export function Followers({ member }: { member: MemberState }): JSX.Element | null {
  const followers = [...(member.progress?.values() ?? [])].sort((a, b) =>
    a.follower.localeCompare(b.follower, "en", { numeric: true }),
  );
  if (!isLeader(member) || followers.length === 0) return null;
  return (
    <>
      <h3 class="eyebrow">What it knows of its followers</h3>
      <table aria-label="Progress of followers">
        <ColumnHeadings names={["Follower", "Match", "Next", "Mode"]} />
        <tbody>
          {followers.map(({ follower, match, next, mode }) => (
            <tr key={follower}>
              <th scope="row">{follower}</th>
              <td class={match < (member.log?.last ?? 0) ? "behind" : undefined}>{match}</td>
              <td>{next}</td>
              <td>{modes[mode]}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="footnote">Match is the last entry known to be on that disk. Next is the first that it will send.</p>
    </>
  );
}
