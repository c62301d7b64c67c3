import { type Exchange, endOf } from "../../state/exchanges";
import type { History } from "../../state/history";
import { sequelOf } from "../../state/request-phases";
import { countUpTo } from "../../state/timed";
import type { Framing } from "../messages/layout";
import { centreShare } from "../shared/pager";
import { gapWidth, TimeAxis } from "../shared/time-axis";

const requestsEachSide = 80;
/** How far back requests are looked for that are still open. */
const slowReach = 4000;
const leastBarWidth = 118;
/** A bar that did not end well has more to say. */
const troubledBarWidth = 172;

export interface Bar {
  exchange: Exchange;
  /** When it was answered, or the end of the run. */
  end: number;
  sequel: ReturnType<typeof sequelOf>;
  /** The later of its end and its sequel. It keeps its lane until then. */
  until: number;
  lane: number;
}

export function layOut(history: History, background: boolean, framing: Framing): { axis: TimeAxis; bars: Bar[] } {
  const { centre, width, zoom } = framing;
  const { all } = history.exchanges;
  const passed = countUpTo(all, centre);
  const wanted = (from: number, to: number): Exchange[] =>
    all.slice(Math.max(from, 0), to).filter(({ request }) => background || !request.background);
  const [before, after] = [wanted(passed - slowReach, passed), wanted(passed, passed + slowReach)];
  const near = [...before.slice(-requestsEachSide), ...after.slice(0, requestsEachSide)];
  const from = near[0]?.t ?? 0;
  const open = before.slice(0, -requestsEachSide).filter(({ reply }) => !reply || endOf(reply) > from);

  const lanes: number[] = [];
  const bars = [...open.slice(-requestsEachSide), ...near].map((exchange): Bar => {
    const end = exchange.reply ? endOf(exchange.reply) : Math.max(framing.end, exchange.t + 1);
    const sequel = sequelOf(history, exchange);
    const until = Math.max(end, sequel?.t ?? 0);
    const free = lanes.findIndex((busyUntil) => busyUntil <= exchange.t);
    const lane = free < 0 ? lanes.length : free;
    lanes[lane] = until;
    return { exchange, end, sequel, until, lane };
  });

  const ending = new Map<number, Exchange[]>();
  for (const { end, exchange } of bars) ending.set(end, [...(ending.get(end) ?? []), exchange]);
  const instants = bars.flatMap(({ exchange, end, until }) => [exchange.t, end, until]);
  if (after.length <= requestsEachSide) instants.push(framing.end);
  const axis = new TimeAxis(instants, (t, previous, placed) => {
    const ends = (ending.get(t) ?? []).map(({ t: start, reply }) => {
      const troubled = reply?.error || reply?.gaveUp;
      return placed.x(start) + zoom * ((troubled ? troubledBarWidth : leastBarWidth) + gapWidth((t - start) / 1000));
    });
    return Math.max(previous.x + zoom * (3 + gapWidth((t - previous.t) / 1000) / 2), ...ends);
  }).frame(centre, width, centreShare, 10);
  return { axis, bars: bars.filter(({ exchange, until }) => axis.x(exchange.t) < width && axis.x(until) > 0) };
}
