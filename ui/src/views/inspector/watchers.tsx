import type { JSX } from "preact";
import type { Scene } from "../../session/scene";
import { channelSize, type Watch } from "../../state/watchers";
import { clip, duration } from "../../state/words";
import type { MemberState } from "../../state/world";
import { ColumnHeadings } from "../shared/tables";
import { useRows } from "./rows";

const columns = ["Watch", "Resumes at", "Cursor", "Channel"];

export function Watchers({ scene: { world, history, time } }: { scene: Scene }): JSX.Element | null {
  const watches = history.watchers.at(time);
  const [shown, more] = useRows(watches, columns.length);
  if (watches.length === 0) return null;
  return (
    <>
      <h3 class="eyebrow">Watchers</h3>
      <table class="watchers" aria-label="Watchers">
        <ColumnHeadings names={columns} />
        {shown.map((watch) => (
          <WatchRows key={watch.id} watch={watch} member={world.members.get(watch.member)} />
        ))}
        {more && <tbody>{more}</tbody>}
      </table>
    </>
  );
}

function WatchRows({ watch, member }: { watch: Watch; member: MemberState | undefined }): JSX.Element {
  const status = member?.process.status;
  const delay = member?.watchFault?.delay;
  const isDown = status === "crashed" || status === "stopped";
  return (
    <tbody>
      <tr>
        <th scope="row">
          <code>{clip(watch.span, 40)}</code>{" "}
          <span class={status === "running" ? undefined : "warn"}>
            <span class="whole">on {watch.member}</span>
            {status !== "running" && `, ${status}`}
          </span>
        </th>
        <td>revision {watch.next}</td>
        {isDown || !watch.group ? (
          <td class="muted" colSpan={2}>
            {isDown ? "lost with the process" : "not known"}
          </td>
        ) : (
          <Serving watch={watch} />
        )}
      </tr>
      <tr class="watch-story">
        <td colSpan={columns.length}>
          {storyOf(watch)}
          {delay && !isDown ? (
            <span class="warn">
              {" "}
              Each response takes <span class="whole">{duration(delay)}</span> to send.
            </span>
          ) : null}
        </td>
      </tr>
    </tbody>
  );
}

/** The member's side of a watch. */
function Serving({ watch: { group, cursor, queued = 0 } }: { watch: Watch }): JSX.Element {
  const isFull = queued >= channelSize;
  return (
    <>
      <td class={group === "synced" ? undefined : "warn"}>
        {cursor}, {group}
      </td>
      <td class={isFull ? "warn" : undefined}>
        <span class="whole">
          {queued} of {channelSize}
        </span>
        {isFull && ", full"}
        <span class="gauge" style={{ "--share": (queued / channelSize).toFixed(3) }} />
      </td>
    </>
  );
}

function storyOf({ began, lastChange, lastNotice }: Watch): string {
  const given = lastChange ? `The last change given was ${lastChange}.` : "No change has been given.";
  const promised = lastNotice ? ` A progress notice promised all up to ${lastNotice}.` : "";
  return `It began at revision ${began}. ${given}${promised}`;
}
