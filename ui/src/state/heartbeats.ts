import type { CatchEvent, MessageEvent } from "../generated/protocol";
import { countUpTo, listIn } from "./timed";

/** Heartbeats sent on one link at even intervals, to one end. */
interface Run {
  t: number;
  every: number;
  count: number;
  lost: boolean;
}

/** One rule acting on heartbeats that were sent at even intervals. A release takes them all at once. */
interface CatchRun {
  first: CatchEvent;
  count: number;
  sentEvery: number;
  caughtEvery: number;
}

const near = (a: number, b: number): boolean => Math.abs(a - b) < 1;

/** One cluster's heartbeats, folded into runs, so that an idle hour costs no more than an idle second. */
export class Heartbeats {
  private readonly links = new Map<string, Run[]>();
  private readonly catches = new Map<string, CatchRun[]>();

  /** The number of runs kept. */
  get size(): number {
    return [...this.links.values(), ...this.catches.values()].reduce((sum, runs) => sum + runs.length, 0);
  }

  add({ t, from, to, answer, lost = false }: MessageEvent): void {
    if (answer) return;
    const runs = listIn(this.links, `${from} ${to}`);
    const run = runs.at(-1);
    if (run?.lost === lost && run.count === 1 && t > run.t) run.every = t - run.t;
    if (run?.lost === lost && near(t, run.t + run.count * run.every)) run.count++;
    else runs.push({ t, every: 1, count: 1, lost });
  }

  addCatch(event: CatchEvent): void {
    const runs = listIn(this.catches, `${event.from} ${event.to} ${!event.answer} ${event.action}`);
    const run = runs.at(-1);
    if (run) {
      const [sent, caught] = [event.sent - run.first.sent, event.t - run.first.t];
      if (run.count === 1 && sent > 0) [run.sentEvery, run.caughtEvery] = [sent, caught];
      if (near(sent, run.count * run.sentEvery) && near(caught, run.count * run.caughtEvery)) {
        run.count++;
        return;
      }
    }
    runs.push({ first: event, count: 1, sentEvery: 1, caughtEvery: 0 });
  }

  catchOf({ t, from, to, answer }: MessageEvent): CatchEvent[] {
    return ["hold", "drop", "release"]
      .flatMap((action) => this.catches.get(`${from} ${to} ${!answer} ${action}`) ?? [])
      .flatMap(({ first, count, sentEvery, caughtEvery }) => {
        const turn = Math.round((t - first.sent) / sentEvery);
        const sent = first.sent + turn * sentEvery;
        return turn >= 0 && turn < count && near(sent, t) ? { ...first, sent, t: first.t + turn * caughtEvery } : [];
      })
      .sort((a, b) => a.t - b.t);
  }

  /** How many were sent after one time and up to another, and how many of those were lost or held. */
  between(after: number, upTo: number): { sent: number; stopped: number } {
    const within = (t: number, every: number, count: number): number => {
      const by = (time: number): number => Math.min(Math.max(Math.floor((time - t) / every) + 1, 0), count);
      return by(upTo) - by(after);
    };
    let [sent, stopped] = [0, 0];
    for (const runs of this.links.values()) {
      for (const run of runs.slice(Math.max(countUpTo(runs, after) - 1, 0), countUpTo(runs, upTo))) {
        const number = within(run.t, run.every, run.count);
        sent += number;
        if (run.lost) stopped += number;
      }
    }
    for (const runs of this.catches.values()) {
      if (runs[0]?.first.answer || runs[0]?.first.action === "release") continue;
      for (const { first, sentEvery, count } of runs) stopped += within(first.sent, sentEvery, count);
    }
    return { sent, stopped: Math.min(stopped, sent) };
  }
}
