import type { World } from "../state/world";

/** Simulated time per unit of real time, or "auto". */
export type Speed = "auto" | number;

/** How far one frame moves the clock. With toEvent it stops early at whatever happens first. */
export interface Move {
  span: number;
  toEvent: boolean;
}

const quietRate = 0.4;
/** A message takes about this many real milliseconds to cross the picture. */
const crossing = 170;
/** The rate between messages, as while a disk syncs, and how long after an event it lasts. */
const closeUpRate = 1 / 220;
const closeUpSpan = 1300;
/** After this many real milliseconds of activity, the rate doubles every so often. */
const patience = 900;
const doubling = 260;
const calmAfter = 700;
const fastestBusyRate = 2000;
/** A story's step is watched with its prose, so it goes this many times slower, for this many times longer. */
const leisure = 3;

/**
 * Automatic speed. Messages take a millisecond and elections a second, so no one rate shows both.
 * It goes close up on activity, and hurries when the activity goes on and on.
 */
export class Pace {
  /** The rate of the latest frame. */
  rate = quietRate;
  leisurely = false;
  private activeFor = 0;
  private calmFor = 0;

  /** Gives new input the full close-up. */
  refresh(): void {
    this.activeFor = 0;
  }

  /** The move of a frame that took so many real milliseconds, at a fixed rate. */
  at(rate: number, elapsed: number): Move {
    this.rate = rate;
    return { span: Math.ceil(rate * elapsed * 1000), toEvent: false };
  }

  /** The move of a frame that took so many real milliseconds. `busy` says that a command is on its way to its end. */
  next(speed: Speed, elapsed: number, world: World, now: number, busy: boolean): Move {
    if (speed !== "auto") return this.at(speed, elapsed);
    const closeUp = closeUpOn(world, now);
    const isActive = busy || Boolean(closeUp);
    this.calmFor = isActive ? 0 : this.calmFor + elapsed;
    if (this.calmFor > calmAfter) this.activeFor = 0;
    else if (isActive) this.activeFor += elapsed;
    const slowness = this.leisurely ? leisure : 1;
    const speedUp = 2 ** Math.min(Math.max(this.activeFor - patience * slowness, 0) / doubling, 20) / slowness;
    const rate = Math.min((closeUp ?? quietRate) * (isActive ? speedUp : 1), busy ? fastestBusyRate : 1);
    return { ...this.at(rate, elapsed), toEvent: !closeUp && speedUp < 50 };
  }
}

/** The rate at which to watch what is going on, if anything is. */
function closeUpOn(world: World, now: number): number | undefined {
  const flights = world.messages
    .filter(({ kind, t, flight }) => kind !== "heartbeat" && t + flight > now)
    .map(({ flight }) => flight / 1000 / crossing);
  if (now - world.lastActivity < closeUpSpan) flights.push(closeUpRate);
  return flights.length > 0 ? Math.min(quietRate, ...flights) : undefined;
}
