import { useComputed } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { App } from "../../session/app";
import { noteServedByUp } from "../../session/live/address";
import type { Following } from "../../session/live/following";
import type { RunWorkspace } from "../../session/workspace";
import { Console } from "../console";
import { fetchAllParts } from "../shared/lazy";
import { Suggestions } from "../story/playground";
import { Banner, endings } from "./banner";
import "./live.css";

interface LivePageProps {
  app: App;
  workspace: RunWorkspace;
  live: Following;
}

/** The console, on the run of `raftarium up`. */
export function LivePage({ app, workspace, live }: LivePageProps): JSX.Element {
  const { player, views } = workspace;
  // The page's files come from `raftarium up`, which may end before the reader asks for Share.
  useEffect(() => void fetchAllParts(), []);
  const isHeard = live.feed.isHeard.value;
  useEffect(() => {
    if (isHeard) noteServedByUp();
  }, [isHeard]);
  const hasBegun = useComputed(() => player.end.value > 0).value;
  // Until the page has made the set-up it would show no cluster, and offer to start one in the real run.
  if (!hasBegun) {
    const end = isHeard ? undefined : live.feed.end.value;
    const doing = isHeard ? "Catching up with raftarium up…" : "Connecting to raftarium up…";
    return (
      <main class="up-waiting" aria-live="polite">
        <h1>{end ? endings[end][0] : doing}</h1>
        {end && <p>{endings[end][1]}</p>}
      </main>
    );
  }
  return (
    <>
      <Banner app={app} live={live} player={player} />
      <Console workspace={workspace} sideLabel="Live run">
        <section class="side story playground" aria-label="About this run">
          <div class="story-text">
            <h1>Your program’s cluster</h1>
            <div class="introduction prose">
              <p>
                This is the run of <code>raftarium up</code>. Each connection of a real program is a client here. Click
                a member or a link to give it a fault.
              </p>
              <p>At real speed a request is over in a blink. Pause and step back to follow one through the logs.</p>
            </div>
            <Suggestions player={player} views={views} />
          </div>
        </section>
      </Console>
    </>
  );
}
