import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Scene } from "../../session/scene";
import { leafOf } from "../../state/plain-words";
import { clip, counterOf } from "../../state/words";
import { isUp, type MemberState } from "../../state/world";
import { type Framing, lightsCode, lightsMember, shows } from "../framing";
import { KeyOrder } from "../inspector/key-order";
import { comparerOf, type Reading } from "../inspector/key-tones";
import { MemberTable } from "../inspector/member-table";
import { classes } from "../shared/classes";
import { identityOf, useCached } from "../shared/use-cached";
import { mainCluster, subjectClusters, withPartners } from "../subject";
import type { ContentProps } from "./props";

/** A step that names no key shows this many, with those that differ first. */
const unnamedKeys = 3;

/** A column for each member, or where the step has several clusters, for the member that speaks for each. */
function columnsOf(scene: Scene, framing: Framing): { members: MemberState[]; headings?: string[] } {
  const { world } = scene;
  const clusters = withPartners(scene, subjectClusters(scene, framing));
  if (clusters.length < 2) {
    const cluster = world.cluster(mainCluster(scene, framing));
    return { members: cluster ? world.membersOf(cluster) : [] };
  }
  const members = clusters.flatMap((name) => world.spokesman(name) ?? []);
  const isAlone = ({ process }: MemberState): boolean => world.cluster(process.cluster)?.members.length === 1;
  const headingOf = (member: MemberState): string => {
    const { cluster } = member.process;
    if (!isAlone(member)) return cluster;
    return shows(framing, "terms") ? `${member.name} in ${cluster}` : member.name;
  };
  return { members, headings: members.map(headingOf) };
}

/** The keys of a step's subject, with the value that each member has. */
export function KeysPanel({ player, framing }: ContentProps): JSX.Element | null {
  const scene = player.scene.value;
  const { members, headings } = columnsOf(scene, framing);
  const named = framing.subject.keys;
  const [order] = useState(() => new KeyOrder());
  const others = useCached(
    () => (named.length > 0 ? [] : order.rows(members, new Set(), new Set()).slice(0, unnamedKeys)),
    [named.length, members.map(({ store }) => identityOf(store)).join()],
  );
  const keys = [...named, ...others];
  if (keys.length === 0) return null;
  // Separate clusters have separate logs, so none of them is behind another.
  const { toneOf } = comparerOf(members, scene.history.findingsAt(scene.time), headings && []);
  const cells = (read: Reading, note?: Reading): JSX.Element[] =>
    members.map((member) => (
      <td key={member.name} class={classes(toneOf(member, read), lightsMember(framing, member.name) && "lit")}>
        {read(member) === undefined ? <span class="muted">no key</span> : <code>{clip(String(read(member)), 40)}</code>}
        {note?.(member) !== undefined && <span class="muted"> {note(member)}</span>}
      </td>
    ));
  const counter = counterOf(members[0]?.product);
  const written = (key: string): Reading => {
    return (member) => (member.keys.has(key) ? `at ${member.keys.get(key)?.revision}` : undefined);
  };
  const isLit = (key: string): boolean =>
    lightsCode(framing, [key, ...members.map((member) => `${key} = ${member.keys.get(key)?.value}`)]);
  const names = members.map((member, place) => `${headings?.[place] ?? member.name}${isUp(member) ? "" : " (down)"}`);
  return (
    <MemberTable label="Keys on each member" corner="Key" members={members} headings={names}>
      <tbody>
        {keys.map((key) => (
          <tr
            key={key}
            class={classes(isLit(key) && "lit")}
            data-subject={named.includes(key) ? `key ${key}` : undefined}
          >
            <th scope="row">
              <code>{clip(key.length > 20 && leafOf(key) !== key ? `…/${leafOf(key)}` : key, 40)}</code>
            </th>
            {cells((member) => member.keys.get(key)?.value, shows(framing, "revisions") ? written(key) : undefined)}
          </tr>
        ))}
        {shows(framing, "revisions") && (
          <tr>
            <th scope="row" class="muted">
              {counter}
            </th>
            {cells(({ store }) => store?.revision ?? "—")}
          </tr>
        )}
      </tbody>
    </MemberTable>
  );
}
