import type { ComponentChildren, JSX } from "preact";
import type { LockDelayEvent, LockEvent, SessionEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import {
  type Holdings,
  holdingsIn,
  isMistaken,
  keyOfLock,
  type LockState,
  type SessionState,
  sessionNamed,
} from "../../state/locks";
import { endOfDelay } from "../../state/sessions";
import { briefId, titleOf } from "../../state/tell-consul";
import { clip, count, duration } from "../../state/words";
import type { Framing } from "../framing";
import { ColumnHeadings } from "../shared/tables";
import "./consul-locks.css";
import { useRows } from "./rows";

/** A lock lists this many of its clients, and counts the rest. */
const mostBeliefs = 3;

interface ConsulLocksProps {
  player: Player;
  cluster: string;
  /** There are other datacenters, so the headings name this one. */
  isNamed: boolean;
  framing?: Framing;
}

interface TableProps<Row> {
  player: Player;
  holdings: Holdings;
  rows: Row[];
  /** The items of a step's subject, by the key or the session's ID that each names. */
  items: Map<string, string>;
  label: string;
  isBrief: boolean;
}

/** One datacenter's locks and sessions, as its leader has them. */
export function ConsulLocks({ player, cluster, isNamed, framing }: ConsulLocksProps): JSX.Element | null {
  const scene = player.scene.value;
  const { locks: namedLocks = [], sessions: namedSessions = [] } = framing?.subject ?? {};
  const lockItems = new Map(namedLocks.map((name) => [keyOfLock(scene, name), `lock ${name}`]));
  const holdings = holdingsIn(scene, cluster, [...lockItems.keys()]);
  const sessionItems = new Map(
    namedSessions.map((words) => [sessionNamed(holdings.sessions, words)?.session.id ?? "", `session ${words}`]),
  );
  const locks = holdings.locks.toSorted((a, b) => Number(lockItems.has(b.key)) - Number(lockItems.has(a.key)));
  const sessions = sessionsToList(holdings, sessionItems);
  if (locks.length + sessions.length === 0) return null;
  const where = isNamed ? ` in ${clip(cluster, 24)}` : "";
  const common = { player, holdings, isBrief: framing !== undefined };
  return (
    <div class="holdings">
      {locks.length > 0 && <LockTable {...common} rows={locks} items={lockItems} label={`Locks${where}`} />}
      {sessions.length > 0 && (
        <SessionTable {...common} rows={sessions} items={sessionItems} label={`Sessions${where}`} />
      )}
    </div>
  );
}

/** A session that has ended stays while a step names it, its lock delay runs, or a client still counts on it. */
function sessionsToList({ sessions, locks }: Holdings, named: Map<string, string>): SessionState[] {
  const involved = new Set(
    locks.flatMap(({ holder, delay, beliefs }) => [holder, delay?.session, ...beliefs.map(({ lease }) => lease)]),
  );
  const rank = ({ session: { id } }: SessionState): number => (named.has(id) ? 2 : Number(involved.has(id)));
  return sessions
    .filter((state) => state.session.change !== "ended" || rank(state) > 0)
    .sort((a, b) => rank(b) - rank(a));
}

function LockTable({ player, holdings, rows, items, label, isBrief }: TableProps<LockState>): JSX.Element {
  const { history, time } = player.scene.value;
  const [shown, more] = useRows(rows, 3);
  const nameOf = (id: string): string => titleOf(history.sessions.latest(id, time) ?? { id });
  return (
    <div>
      {!isBrief && <h3 class="eyebrow">{label}</h3>}
      <table aria-label={label}>
        <ColumnHeadings names={["Lock", "Held by", "LockIndex"]} />
        {shown.map((lock) => (
          <tbody key={lock.key} data-subject={items.get(lock.key)}>
            <tr>
              <th scope="row">
                <code>{clip(lock.key, 40)}</code>
              </th>
              {lock.holder ? (
                <td>
                  <strong>{nameOf(lock.holder)}</strong>
                </td>
              ) : (
                <Vacancy player={player} delay={lock.delay} holdings={holdings} />
              )}
              <td>{lock.lockIndex ?? <span class="muted">{holdings.hasStore ? "no key" : "?"}</span>}</td>
            </tr>
            {lock.beliefs.length > 0 && <Beliefs lock={lock} nameOf={nameOf} hasStore={holdings.hasStore} />}
          </tbody>
        ))}
        {more && <tbody>{more}</tbody>}
      </table>
      {!isBrief && rows.some(({ delay }) => delay) && (
        <p class="footnote">
          When a holder’s session ends, the leader refuses the lock for a time, so that the holder can notice.
        </p>
      )}
    </div>
  );
}

interface BeliefsProps {
  lock: LockState;
  nameOf: (id: string) => string;
  hasStore: boolean;
}

function Beliefs({ lock, nameOf, hasStore }: BeliefsProps): JSX.Element {
  const describe = (belief: LockEvent): [text: string, tone: string] => {
    const session = nameOf(belief.lease);
    const who = session === belief.client ? session : `${belief.client} (${session})`;
    if (belief.state === "waiting") return [`${who} waits`, "muted"];
    if (!hasStore) return [`${who} believes that it holds it`, ""];
    if (isMistaken(belief, lock)) return [`✕ ${who} still believes that it holds it`, "bad"];
    return [`✓ ${who} believes that it holds it`, "good"];
  };
  const unlisted = lock.beliefs.length - mostBeliefs;
  return (
    <tr class="remarks">
      <td colSpan={3}>
        {lock.beliefs.slice(0, mostBeliefs).map((belief) => {
          const [text, tone] = describe(belief);
          return (
            <p key={belief.lease} class={tone}>
              {text}
            </p>
          );
        })}
        {unlisted > 0 && <p class="muted">and {count(unlisted, "more client")}</p>}
      </td>
    </tr>
  );
}

interface VacancyProps {
  player: Player;
  delay: LockDelayEvent | undefined;
  holdings: Holdings;
}

/** Only this and the timers read the cursor, so the tables are not drawn on every frame. */
function Vacancy({ player, delay, holdings: { hasLeader, hasStore } }: VacancyProps): JSX.Element {
  if (!hasStore) return <td class="warn">unknown</td>;
  const left = delay ? endOfDelay(delay) - player.cursor.value : 0;
  if (!delay || left <= 0) return <td class="muted">nobody</td>;
  if (!hasLeader) return <td class="warn">nobody, and no leader</td>;
  return (
    <Countdown share={left / delay.delay} isUrgent>
      lock delay: {seconds(left)}
    </Countdown>
  );
}

function SessionTable({ player, holdings, rows, items, label, isBrief }: TableProps<SessionState>): JSX.Element {
  // A step does without the column while every session has the default.
  const hasBehaviours = isBrief && rows.some(({ session }) => session.behavior !== "release");
  const [shown, more] = useRows(rows, hasBehaviours ? 4 : 3);
  const isTimed = rows.some(({ session }) => session.ttl && session.change !== "ended");
  return (
    <div>
      {!isBrief && <h3 class="eyebrow">{label}</h3>}
      <table aria-label={label}>
        <ColumnHeadings names={["Session", "Node", ...(hasBehaviours ? ["Behaviour"] : []), "Leader’s timer"]} />
        {shown.map(({ session, timer }) => (
          <tbody key={session.id} data-subject={items.get(session.id)}>
            <tr>
              <th scope="row">{titleOf(session)}</th>
              <td>{clip(session.node, 24)}</td>
              {hasBehaviours && <td>{session.behavior}</td>}
              <Timer player={player} session={session} timer={timer} holdings={holdings} />
            </tr>
            {!isBrief && (
              <tr class="remarks">
                <td colSpan={3} class="muted">
                  {particularsOf(session)}
                </td>
              </tr>
            )}
          </tbody>
        ))}
        {more && <tbody>{more}</tbody>}
      </table>
      {!isBrief && isTimed && (
        <p class="footnote">
          Only the leader keeps timers. It waits for twice the TTL, and a new leader starts each timer again in full.
        </p>
      )}
    </div>
  );
}

/** What a session does to its keys when it ends, after whichever of its name and its ID is not its title. */
function particularsOf(session: SessionEvent): string {
  const { id, name, behavior, lockDelay } = session;
  const otherName = titleOf(session) === name ? briefId(id) : clip(name ?? "", 60);
  const delay = lockDelay ? `lock delay ${duration(lockDelay)}` : "no lock delay";
  return [otherName, behavior, delay].filter(Boolean).join(" · ");
}

function Timer({ player, session, timer, holdings }: SessionState & Omit<VacancyProps, "delay">): JSX.Element {
  const { change, ttl } = session;
  if (change === "ended") return <td class="bad">✕ {endingOf(session)}</td>;
  if (!ttl) return <td class="muted">no TTL</td>;
  if (!timer) return <td class="warn">{holdings.hasLeader ? "not started" : "none: no leader"}</td>;
  const left = Math.max(timer.expiry - player.cursor.value, 0);
  const share = left / timer.length;
  return (
    <Countdown share={share} isUrgent={share < 0.3}>
      {left === 0 ? "expiring" : `${seconds(left)} of ${timer.length / ttl} × ${duration(ttl)}`}
    </Countdown>
  );
}

function endingOf({ cause, check = "" }: SessionEvent): string {
  const endings = {
    destroyed: "destroyed",
    expired: "expired",
    "check-failed": `${clip(check, 24)} failed`,
    "check-removed": `${clip(check, 24)} removed`,
    "node-removed": "node removed",
  };
  return cause ? endings[cause] : "ended";
}

function seconds(microseconds: number): string {
  return `${(microseconds / 1_000_000).toFixed(microseconds < 100_000_000 ? 1 : 0)} s`;
}

function Countdown(props: { share: number; isUrgent: boolean; children: ComponentChildren }): JSX.Element {
  return (
    <td class={props.isUrgent ? "countdown warn" : "countdown"}>
      {props.children}
      <span class="gauge" style={{ "--share": Math.min(props.share, 1).toFixed(3) }} />
    </td>
  );
}
