import type { JSX } from "preact";
import type { ClusterEvent } from "../../generated/protocol";
import type { Observed } from "../../state/observed";
import { isUp, type MemberState } from "../../state/world";
import { standingOf } from "../shared/standing";
import { ColumnHeadings } from "../shared/tables";
import "./positions.css";

/** A bar spans at least this many of the newest indexes. */
const leastSpan = 10;

/** How far each member has got, for a source that has no entries. */
export function Positions({ world }: { world: Observed }): JSX.Element {
  const rows = world.clusters.reduce((sum, { members }) => sum + members.length, 0);
  return (
    <section class="card logs" aria-label="Log positions" style={{ "--least": `${72 + rows * 25}px` }}>
      <div class="logs-heading">
        <h2 class="eyebrow">Log positions</h2>
        <p class="positions-note">Real servers do not show their entries.</p>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div class="grids" tabIndex={0}>
        <table class="positions">
          <ColumnHeadings names={["Member", "Health", "Commit", "Applied", "Progress"]} />
          {world.clusters.map((cluster) => (
            <Rows key={cluster.name} world={world} cluster={cluster} />
          ))}
        </table>
      </div>
    </section>
  );
}

function Rows({ world, cluster }: { world: Observed; cluster: ClusterEvent }): JSX.Element {
  const members = world.membersOf(cluster);
  const logs = members.flatMap(({ log }) => (log?.commit ? log : []));
  const newest = Math.max(0, ...logs.map(({ commit }) => commit));
  const span = Math.max(leastSpan, ...logs.map(({ applied }) => 2 * (newest - applied)));
  const width = (index = 0): string => `${index && (100 * (1 - Math.max(newest - index, 0) / span)).toFixed(1)}%`;
  const leader = world.leaderOf(cluster.name);
  return (
    <tbody>
      {members.map((member) => {
        const { name, log } = member;
        return (
          <tr key={name} class={isUp(member) ? undefined : "positions-stale"}>
            <th scope="row">
              {world.clusters.length > 1 && <span class="muted">{cluster.name} · </span>}
              {name}
              {member === leader && (
                <span role="img" aria-label="leader">
                  {" ★"}
                </span>
              )}
            </th>
            <Health world={world} member={member} />
            <td>{log?.commit || "?"}</td>
            <td>{log?.applied || "?"}</td>
            <td>
              <div class="positions-progress">
                <span class="positions-bar wide-only">
                  <i style={{ width: width(log?.commit) }} />
                  <b style={{ width: width(log?.applied) }} />
                </span>
                <span>{progressOf(world, member, members)}</span>
              </div>
            </td>
          </tr>
        );
      })}
    </tbody>
  );
}

/** Members are asked at different instants, so only the bridge can tell lag from a later answer. */
function progressOf(world: Observed, member: MemberState, members: MemberState[]): string {
  const { name, log } = member;
  if (!log?.applied) return "unknown";
  if (!isUp(member)) return "last heard";
  const behind = world.health.get(name)?.behind;
  if (behind) return `${behind} behind`;
  const heard = members.filter((other) => isUp(other) && other.log);
  return heard.length > 1 && heard.every((other) => other.log?.applied === log.applied) ? "level" : "no lag seen";
}

function Health({ world, member }: { world: Observed; member: MemberState }): JSX.Element {
  const { name, process } = member;
  const { state = "unknown", alarms = [] } = world.health.get(name) ?? {};
  if (process.status === "unreachable") return <td class="positions-bad">{standingOf(world, member)[0]}</td>;
  if (alarms.length > 0) return <td class="positions-bad">{alarms.join(", ")}</td>;
  return <td class={{ healthy: "positions-good", unhealthy: "positions-bad", unknown: "muted" }[state]}>{state}</td>;
}
