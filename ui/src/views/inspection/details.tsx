import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { InspectionWorkspace } from "../../session/inspection/workspace";
import type { Observed } from "../../state/observed";
import { sentence } from "../../state/tell-observed";
import { countUpTo } from "../../state/timed";
import { capitalised, duration } from "../../state/words";
import type { MemberState } from "../../state/world";
import { chosenEntry } from "../shared/selection";
import { productName, standingOf } from "../shared/standing";
import { type Fact, FactsTable } from "../shared/tables";
import { StoredEntry, StoredKeys } from "./entries";
import { Line } from "./line";
import "../inspector/inspector.css";

/** The inspector of an inspection: the chosen entry, or else the line at the cursor, and then the keys. */
export function Details({ workspace }: { workspace: InspectionWorkspace }): JSX.Element {
  const { player, stored, document, chosenLine } = workspace;
  const { observed, history, time } = player.scene.value;
  const selection = player.selection.value;
  const entry = chosenEntry(stored.scene.value, selection);
  const event = document.report.events[chosenLine ?? countUpTo(history.moments, time) - 1];
  const named = selection && "member" in selection ? selection.member : undefined;
  const member = observed?.members.get(named ?? event?.member ?? "");
  const isOfMember = named !== undefined && chosenLine === undefined;
  const isUndescribed = !entry && selection && "entry" in selection;

  const frame = useRef<HTMLElement>(null);
  useLayoutEffect(() => frame.current?.scrollTo(0, 0), [selection]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="side inspector" aria-label="Inspector" tabIndex={0} ref={frame}>
      {entry && <StoredEntry workspace={workspace} entry={entry} />}
      {isUndescribed && (
        <p class="summary">
          Of entry {selection.entry.index}, only the term was kept. A long WAL is described at its end, and round the
          places that matter.
        </p>
      )}
      {!entry && !isUndescribed && !isOfMember && event && <Line workspace={workspace} event={event} />}
      {!entry && !isUndescribed && observed && member && (
        <LoggedMember workspace={workspace} world={observed} member={member} />
      )}
      {!selection && !event && workspace.hasLogs && <p class="muted">Choose an event to see its line.</p>}
      {document.data.clusters.map((cluster) => (
        <StoredKeys key={cluster.name} workspace={workspace} cluster={cluster} />
      ))}
    </section>
  );
}

interface LoggedMemberProps {
  workspace: InspectionWorkspace;
  world: Observed;
  member: MemberState;
}

function LoggedMember({ workspace, world, member }: LoggedMemberProps): JSX.Element {
  const { name, process, product, role, peers } = member;
  const { report, data } = workspace.document;
  const health = world.health.get(name);
  const { shift } = report.clusters.flatMap(({ members }) => members).find((each) => each.name === name) ?? {};
  const { wal, database } = data.clusters.flatMap(({ stores }) => stores).find((each) => each.name === name) ?? {};
  const logged: Fact[] = [
    ["Term", role?.term],
    ["Leader, in its view", role?.leader],
    ["Voted for", role?.vote],
    ["Voters", peers?.voters?.join(", ")],
  ];
  const facts: Fact[] = [
    ...(workspace.trace.withLogs.has(name) ? logged : []).map(([label, value]): Fact => [label, value || "unknown"]),
    ["Address", process.address || undefined],
    ["ID", process.id || undefined],
    ["Its times are moved by", shift && `${shift > 0 ? "+" : "−"}${duration(Math.abs(shift))}`],
    ["Entries on disk", wal && `${wal.first}–${wal.last}`],
    ["Commit index on disk", wal?.commit],
    ["Applied index on disk", database?.applied],
    ["Alarms on disk", database?.alarms?.join(", ")],
  ];
  const isTroubled = health?.state === "unhealthy" || process.status === "crashed";
  return (
    <div class="inspector-part">
      <p class="eyebrow">
        Member · real {productName(product)} {process.version}
      </p>
      <h2>
        {name}: {standingOf(world, member)[0]}
      </h2>
      {isTroubled && health?.why && <p class="callout">{sentence(capitalised(health.why))}</p>}
      <FactsTable label={`Facts about ${name}`} facts={facts} />
      {process.status === "unreachable" && <p class="footnote">These are the last that it logged.</p>}
    </div>
  );
}
