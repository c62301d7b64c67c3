// Who holds what in Consul at one moment. Only the view of locks needs this, so it is no part of a first picture.
import type { Key, LockDelayEvent, LockEvent, SessionEvent } from "../generated/protocol";
import type { History } from "./history";
import { listIn, upTo } from "./timed";
import { isLeader, isUp, type MemberState, type World } from "./world";

/** How many of the latest reports are searched for what clients believe. */
const searchDepth = 1000;

export interface SessionState {
  /** The last news of it. */
  session: SessionEvent;
  /** The leader's timer. There is none without a leader, or for a session with no TTL. */
  timer?: { expiry: number; length: number };
}

export interface LockState {
  key: string;
  /** The ID of the session that holds it. */
  holder?: string;
  /** It is absent if the store has no such key. */
  lockIndex?: number;
  /** The note of the server that speaks for the datacenter. It has an effect only if that server leads. */
  delay?: LockDelayEvent;
  /** The clients that believe that they hold it, and then those that wait. */
  beliefs: LockEvent[];
}

export interface Holdings {
  cluster: string;
  hasLeader: boolean;
  /** It is false while no running server has its store, as just after they all restart. Then no holder is known. */
  hasStore: boolean;
  /** Those that have ended too, in the order of their creation. */
  sessions: SessionState[];
  /** The keys that are held, wanted or delayed come before those that only have been locked. */
  locks: LockState[];
}

interface Instant {
  world: World;
  history: History;
  time: number;
}

/** What the clients that hold or wait for a lock of a cluster believe. */
export function beliefsIn({ history, time }: Instant, cluster: string): LockEvent[] {
  const reports = upTo(history.locks, time, searchDepth).filter((lock) => lock.cluster === cluster);
  const latest = new Map(reports.map((lock) => [`${lock.lease} ${lock.key}`, lock]));
  return [...latest.values()].filter(({ state }) => state !== "left");
}

/** A datacenter's sessions and locks, as its leader has them. `wanted` are keys to list even if nobody has locked them. */
export function holdingsIn(instant: Instant, cluster: string, wanted: readonly string[] = []): Holdings {
  const { world, history, time } = instant;
  const server = world.spokesman(cluster);
  const leader = server && isLeader(server) ? server.name : undefined;
  const elected = history.elections.findLast(({ t, member }) => t <= time && member === leader)?.t;
  const sessions = history.sessions
    .at(time)
    .filter((session) => session.cluster === cluster)
    .map((session): SessionState => {
      if (!leader || elected === undefined || session.change === "ended") return { session };
      const { t = 0, remaining } = history.sessions.latestFrom(leader, session.id, elected, time) ?? {};
      return remaining ? { session, timer: { expiry: t + remaining, length: remaining } } : { session };
    });

  const hasStore = server !== undefined && isUp(server) && !isRebuilding(instant, server);
  const store = hasStore ? server.keys : new Map<string, Key>();
  const delays = history.sessions.delaysOn(server?.name ?? "", time);
  const beliefs = new Map<string, LockEvent[]>();
  for (const belief of beliefsIn(instant, cluster)) listIn(beliefs, belief.key).push(belief);
  const locked = sessions.length > 0 ? [...store.values()].filter((key) => key.session || key.lockIndex) : [];
  const keys = new Set([...wanted, ...locked.map(({ key }) => key), ...delays.keys(), ...beliefs.keys()]);
  const locks = [...keys].sort().map((key): LockState => {
    const stored = store.get(key);
    return {
      key,
      holder: stored?.session,
      lockIndex: stored && (stored.lockIndex ?? 0),
      delay: delays.get(key),
      beliefs: (beliefs.get(key) ?? []).sort((a, b) => Number(b.state === "holding") - Number(a.state === "holding")),
    };
  });
  return {
    cluster,
    hasLeader: leader !== undefined,
    hasStore,
    sessions,
    locks: locks.sort((a, b) => urgencyOf(b) - urgencyOf(a)),
  };
}

/** Whether a server is yet to apply again an entry that it had applied before it restarted. */
function isRebuilding({ history, time }: Instant, { name, process, log }: MemberState): boolean {
  const next = history.committedAt({ cluster: process.cluster, index: (log?.applied ?? 0) + 1 }, time);
  return next !== undefined && history.appliedBy(name, next, time).length > 0;
}

/** Whether a client believes that it holds a lock which the store gives to another session, or to none. */
export function isMistaken({ state, lease }: LockEvent, { holder }: LockState): boolean {
  return state === "holding" && lease !== holder;
}

function urgencyOf(lock: LockState): number {
  if (lock.beliefs.some((belief) => isMistaken(belief, lock))) return 2;
  return Number(lock.holder !== undefined || lock.delay !== undefined || lock.beliefs.length > 0);
}

/** The key that a story means by a lock's name. `consul lock PREFIX` locks PREFIX/.lock. */
export function keyOfLock({ history, time }: Instant, name: string): string {
  const reports = upTo(history.locks, time, searchDepth);
  const within = `${name.replace(/\/$/, "")}/.lock`;
  return reports.findLast((lock) => lock.name === name || lock.key === within)?.key ?? name;
}

/** The newest session that a story's words fit: its name, "on NODE", or the start of its ID. */
export function sessionNamed(sessions: readonly SessionState[], words: string): SessionState | undefined {
  return (
    sessions.findLast(({ session }) => session.name === words) ??
    sessions.findLast(({ session }) => `on ${session.node}` === words || session.id.startsWith(words))
  );
}
