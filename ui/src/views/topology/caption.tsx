import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Player } from "../../session/player";
import { upTo } from "../../state/timed";
import { duration } from "../../state/words";
import { type Framing, shows } from "../framing";
import { classes } from "../shared/classes";
import { useSize } from "../shared/use-size";
import { Announcer } from "./announcer";
import "./caption.css";

/** Gives a step's point, or else says what just happened. While the run plays, details would go by too fast to read. */
export function Caption({ player, framing }: { player: Player; framing?: Framing }): JSX.Element {
  const { history, time } = player.scene.value;
  const recent = upTo(history.moments, time, 2000);
  const stepping = player.stepping.value;
  const lastNews =
    recent.findLast(({ t, weight }) => weight === "broken" && t > time - 10_000) ??
    recent.findLast(({ weight }) => weight !== "detail");
  const instant = stepping ? recent.at(-1)?.t : lastNews?.t;
  const told = recent.filter(({ t, weight }) => t === instant && (stepping || weight !== "detail"));
  const gravest =
    told.findLast(({ weight }) => weight === "broken") ?? told.findLast(({ weight }) => weight === "fault");
  const quiet = stepping ? player.cursor.value - (instant ?? 0) : 0;
  const lull =
    (instant ?? 0) < history.thinnedUpTo
      ? "This far back, only the main events are told."
      : `Nothing ${player.capabilities.hasMessages ? "but heartbeats" : "seen"} for ${duration(quiet)}.`;
  const live = quiet > 1_000_000 ? lull : (gravest ? [gravest] : told).map((moment) => moment.text).join(" ");
  // The live sentences speak of terms and leaders, which the first lesson has not taught.
  const text = framing?.caption ?? (shows(framing, "terms") ? live : "");
  const isPoint = framing?.caption !== undefined;
  const news = useNews(player, stepping || isPoint);

  const [frame, { width }] = useSize<HTMLParagraphElement>();
  const [overflows, setOverflows] = useState(false);
  // After the paint, when measuring forces no layout.
  useEffect(() => {
    if (!frame.current) return;
    frame.current.scrollTop = 0;
    setOverflows(frame.current.scrollHeight > frame.current.clientHeight + 1);
  }, [text, width]);
  return (
    <>
      <p
        ref={frame}
        class={classes("caption", isPoint ? "caption-point" : gravest?.weight, overflows && "caption-long")}
        tabIndex={overflows ? 0 : undefined}
      >
        <span>{text}</span>
      </p>
      <p class="unseen caption-spoken" aria-live="polite" aria-atomic="true">
        {stepping || isPoint ? text : news}
      </p>
    </>
  );
}

/** The sentence for a screen reader while the run plays. It goes by real time, so it is not tied to renders. */
function useNews(player: Player, stepping: boolean): string {
  const [news, setNews] = useState("");
  useEffect(() => {
    setNews("");
    if (stepping) return undefined;
    const announcer = new Announcer(player.cursor.peek());
    const timer = setInterval(() => {
      const text = announcer.next(player.scene.peek().history.moments, player.cursor.peek(), performance.now());
      // A live region is silent unless it changes, and the same thing can happen twice.
      if (text) setNews((last) => (last === text ? `${text}\u00a0` : text));
    }, 250);
    return () => clearInterval(timer);
  }, [player, stepping]);
  return news;
}
