import { useComputed } from "@preact/signals";
import type { JSX } from "preact";
import type { App } from "../../session/app";
import type { Following } from "../../session/live/following";
import type { Player } from "../../session/player";
import { clockTime } from "../../state/words";

/** The page is said to be behind from this many seconds. */
const noticeableLag = 2;

type End = NonNullable<Following["end"]["value"]>;

const stillServes = "The real run goes on, and raftarium exec still reaches it.";
const reload = "If raftarium up still runs, reload to follow it again.";
const newAddress = "Each start of raftarium up prints a new address, as RAFTARIUM_URL. Open the latest.";

/** A headline and its explanation, for each way in which following can end. */
export const endings: Record<End, [string, string]> = {
  stopped: ["raftarium up has ended", "You can still rewind and share its run."],
  full: ["The record for replay is full", `The page ends here. ${stillServes}`],
  limit: ["This page can hold no more", `Its trace is full. ${stillServes}`],
  lost: ["The connection to raftarium up is lost", reload],
  badRequest: ["raftarium up did not understand this page", reload],
  absent: ["No run answers at this address", newAddress],
  badToken: ["This address is not the run’s", `Its token is wrong or old. ${newAddress}`],
  crowded: ["Too many pages follow this run", "Close one of them, and reload."],
};

/** The same for a run that is still followed. */
const states = {
  live: ["Live", "What you type or click acts on the real run."],
  behind: ["Catching up", "The page is slower than the real run, which does not wait for it."],
  past: ["Not the present", "The real run goes on. A command or a fault acts on its present."],
  reconnecting: ["Reconnecting", "The connection to raftarium up has dropped. The page will catch up once it is back."],
};

/** Says whether what is on show is the real run's present, and where the reader's input goes. */
export function Banner({ app, live, player }: { app: App; live: Following; player: Player }): JSX.Element {
  const end = live.end.value;
  const lag = live.lag.value;
  const differsAt = live.differsAt.value;
  const isInPast = !useComputed(() => player.following.value).value;
  const isReconnecting = live.feed.isReconnecting.value;
  const state = isReconnecting ? "reconnecting" : isInPast ? "past" : lag >= noticeableLag ? "behind" : "live";
  const [headline, explanation] = end
    ? [endings[end][0], `${endings[end][1]} Acting here opens a private copy.`]
    : states[state];
  return (
    <section class="up-status" aria-label="Live run">
      <div class="notice up-banner" data-state={end ? "ended" : state}>
        <p>
          <span role="status">
            <strong>{headline}.</strong> {explanation}
          </span>
          {!end && lag >= noticeableLag && ` This page is ${lag} s behind.`}
        </p>
        {!end && isInPast && (
          <button type="button" onClick={() => void player.follow()}>
            Go live
          </button>
        )}
        {(end || isInPast) && (
          <button type="button" onClick={() => void app.openCopy()}>
            Open a private copy
          </button>
        )}
      </div>
      {differsAt !== undefined && (
        <p class="notice bad" role="alert">
          ✕ By {clockTime(differsAt)} this page’s run had another digest than the real one, so do not trust what it
          shows. That is a bug in Raftarium.
        </p>
      )}
    </section>
  );
}
