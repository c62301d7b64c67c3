// The inspector's parts for real clusters, of which only what an observer can ask for is known.
import type { JSX } from "preact";
import type { ClusterEvent, Key, ReplicatorEvent } from "../../generated/protocol";
import type { Scene } from "../../session/scene";
import type { Subject } from "../../state/moments";
import type { Observed } from "../../state/observed";
import { sentence } from "../../state/tell-observed";
import { upTo } from "../../state/timed";
import { capitalised, clip, counterOf, listOf } from "../../state/words";
import type { MemberState } from "../../state/world";
import { lagInWords, productName, standingOf } from "../shared/standing";
import { ColumnHeadings, type Fact, FactsTable } from "../shared/tables";
import { Keys } from "./keys";

const mostChanges = 6;
const momentsSearched = 500;
const figure = (number: number): string => number.toLocaleString("en");

/** The selected replicator's checkpoint, or with nothing selected, that of each one that runs. */
export function Checkpoints({ world, selection }: { world: Observed; selection: Subject | undefined }): JSX.Element {
  const route = selection && "route" in selection ? selection.route : undefined;
  const replicators = [...world.replicators.values()].filter((replicator) =>
    route ? replicator.route === route : replicator.running,
  );
  return (
    <>
      {replicators.map((replicator) => (
        <Checkpoint key={replicator.route} world={world} replicator={replicator} />
      ))}
    </>
  );
}

/** An observer reports what it has not learnt as zero, or not at all. */
function orUnknown(facts: Fact[]): Fact[] {
  return facts.map(([name, value]) => [name, value || "unknown"]);
}

export function ObservedMember({ world, member }: { world: Observed; member: MemberState }): JSX.Element {
  const { name, process, product, role, peers, log } = member;
  const health = world.health.get(name);
  const facts: Fact[] = [
    ["Address", process.address],
    ["ID", process.id],
    ["Health", health?.state],
    ["Term", role?.term],
    ["Leader, in its view", role?.leader ?? (role?.role === "leader" ? name : role?.term ? "none" : undefined)],
    ["Voters", peers?.voters?.join(", ")],
    ["Commit index", log?.commit],
    ["Applied index", log?.applied],
  ];
  if (product === "etcd") {
    facts.push(["Alarms", health?.alarms?.join(", ") ?? (health && health.state !== "unknown" ? "none" : undefined)]);
    facts.push(["Database", health?.bytes && `${figure(health.bytes)} bytes`]);
  }
  return (
    <div class="inspector-part">
      <p class="eyebrow">
        Member · real {productName(product)} {process.version}
      </p>
      <h2>
        {name}: {standingOf(world, member)[0]}
      </h2>
      {health?.why && (
        <p class={health.state === "unhealthy" || process.status === "unreachable" ? "callout" : "summary"}>
          {sentence(health.why)}
        </p>
      )}
      {process.status === "unreachable" && <p class="footnote">These are the last figures that were heard.</p>}
      <FactsTable label={`Facts about ${name}`} facts={orUnknown(facts)} />
      <p class="footnote">Its vote, its election timer and what its disk holds are unknown.</p>
    </div>
  );
}

function Checkpoint({ world, replicator }: { world: Observed; replicator: ReplicatorEvent }): JSX.Element {
  const { route, source, sourcePrefix, destination, destinationPrefix } = replicator;
  const lag = world.lags.get(route);
  return (
    <div class="inspector-part">
      <p class="eyebrow">
        Replicator · {source} → {destination}
      </p>
      <h2>{capitalised(lagInWords(lag))}</h2>
      <FactsTable
        label={`Checkpoint of ${route}`}
        facts={orUnknown([
          ["From", `${sourcePrefix}@${source}`],
          ["To", `${destinationPrefix}@${destination}`],
          ["Checkpoint", lag?.checkpoint],
          ["Index of the source", lag?.source],
        ])}
      />
      <p class="footnote">
        Only its saved checkpoint is seen, not whether it still runs. Diagnose compares the keys themselves.
      </p>
    </div>
  );
}

interface ObservedStoreProps {
  scene: Scene;
  world: Observed;
  cluster: ClusterEvent;
}

/** The keys of one cluster, with what was left out or could not be read. */
export function ObservedStore({ scene, world, cluster }: ObservedStoreProps): JSX.Element {
  const members = world.membersOf(cluster);
  const read = members.filter(({ name, store }) => store && world.coverage.has(name));
  const unread = members.filter((member) => !read.includes(member)).map(({ name }) => name);
  const silent = read.filter(({ process }) => process.status === "unreachable").map(({ name }) => name);
  const coverage = members.flatMap(({ name }) => world.coverage.get(name) ?? []);
  const leftOut = Math.max(0, ...coverage.map((covered) => covered.leftOut));
  const hidden = coverage.find((covered) => covered.hidden)?.hidden;
  const lagging = read.filter(({ name }) => world.health.get(name)?.behind).map(({ name }) => name);
  const held = Math.max(0, ...read.map(({ keys }) => keys.size));
  return (
    <section class="inspector-part" aria-label={`Keys of ${cluster.name}`}>
      <p class="eyebrow">Store · real {productName(cluster.product)}</p>
      <h2>
        {cluster.name}
        {read.length > 0 &&
          ` ${hidden ? "shows" : "holds"} ${figure(held + leftOut)} ${held + leftOut === 1 ? "key" : "keys"}`}
      </h2>
      {hidden && <p class="callout repaired">There may be more: {sentence(hidden)}</p>}
      {leftOut > 0 && (
        <p class="callout repaired">
          Only {figure(held)} are shown, and {figure(leftOut)} are left out. The terminal can read any of them.
        </p>
      )}
      {coverage.map(
        ({ member, why }) =>
          why && (
            <p key={member} class="callout repaired">
              {member}: {sentence(why)}
              {world.members.get(member)?.store && " Those shown may be out of date."}
            </p>
          ),
      )}
      <Changes scene={scene} cluster={cluster} />
      {read.length > 0 && (
        <Keys scene={scene} members={read} findings={[...world.findings.values()]} behind={lagging} />
      )}
      {silent.length > 0 && <p class="footnote">The keys of {listOf(silent)} are as last heard.</p>}
      {unread.length > 0 && <p class="footnote">The keys of {listOf(unread)} have not been read.</p>}
    </section>
  );
}

function Changes({ scene, cluster }: { scene: Scene; cluster: ClusterEvent }): JSX.Element | null {
  const { history, time } = scene;
  const latest = new Map<string, Key>();
  for (const { event } of upTo(history.moments, time, momentsSearched).reverse()) {
    if (event.type !== "applied" || !cluster.members.includes(event.member)) continue;
    for (const change of event.changes?.slice(-mostChanges) ?? [])
      latest.set(`${change.revision} ${change.key}`, change);
    if (latest.size >= mostChanges) break;
  }
  if (latest.size === 0) return null;
  const rows = [...latest].sort(([, a], [, b]) => b.revision - a.revision).slice(0, mostChanges);
  return (
    <>
      <h3 class="eyebrow">Latest changes</h3>
      <table aria-label={`Latest changes in ${cluster.name}`}>
        <ColumnHeadings names={["Key", "Value", counterOf(cluster.product)]} />
        <tbody>
          {rows.map(([id, { key, value, deleted, revision }]) => (
            <tr key={id}>
              <th scope="row">
                <code>{clip(key, 80)}</code>
              </th>
              <td>{deleted ? <i class="muted">deleted</i> : <code>{clip(value, 80)}</code>}</td>
              <td>{revision || "?"}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
