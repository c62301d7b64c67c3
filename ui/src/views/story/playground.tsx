import type { JSX } from "preact";
import type { Story } from "../../generated/protocol";
import type { Player } from "../../session/player";
import type { ViewChoice } from "../../session/view-choice";
import { shelve, sourceOf } from "../gallery/shelves";
import { Doors } from "./doors";
import { InlineMarkdown } from "./markdown";
import { suggest } from "./suggestions";
import "./story.css";
import "./playground.css";

interface PlaygroundProps {
  player: Player;
  views: ViewChoice;
  stories: readonly Story[];
  onGallery(): void;
  onSandbox(): void;
  onHunt(): void;
}

export function Playground({ player, views, stories, onGallery, onSandbox, onHunt }: PlaygroundProps): JSX.Element {
  const { world } = player.scene.value;
  const consul = world.clusters[0] ? world.clusters[0].product === "consul" : world.agents.size > 0;
  const later = world.clusters.filter(({ product }) => product === "etcd")[1];
  return (
    <section class="side story playground" aria-label="Story">
      <Doors stories={stories} />
      <div class="story-text">
        <h1>A cluster to break</h1>
        <div class="introduction prose">
          <p>
            {consul
              ? "These servers are a model of Consul, on etcd’s Raft library. "
              : "These members run etcd’s real Raft library, here in your browser. "}
            Type <code>{consul ? "consul" : "etcdctl"}</code> commands, or click a member or a link to give it a fault.
          </p>
        </div>
        {later && (
          <p class="callout repaired">
            <code>etcdctl</code> still talks to the first cluster. Add <code>--endpoints={later.members[0]}</code> to
            reach {later.name}.
          </p>
        )}
        <Suggestions player={player} views={views} />
        <button type="button" class="playground-wide" onClick={onSandbox}>
          Build another cluster…
        </button>
        <Incidents stories={stories} />
        <button type="button" class="playground-wide" onClick={onGallery}>
          Gallery…
        </button>
        <button type="button" class="playground-wide" onClick={onHunt}>
          Find a bug…
        </button>
        <button type="button" class="playground-wide" onClick={() => (location.hash = "inspect")}>
          Inspect your own cluster’s logs…
        </button>
      </div>
    </section>
  );
}

/** Commands that suit the cluster as it is now. */
export function Suggestions({ player, views }: Pick<PlaygroundProps, "player" | "views">): JSX.Element {
  const { world } = player.scene.value;
  const suggestions = suggest(world);
  const isShortened = suggestions.some(({ command }) => withoutVariables(command) !== command);
  const tryOut = (command: string): void => {
    void player.input({ op: "submit", text: command });
    // On a narrow screen this panel hides all that the command does.
    if (views.current.value === "story") views.suggest("topology");
  };
  return (
    <>
      <h2 class="eyebrow">Try this</h2>
      {isShortened && (
        <p class="playground-key">
          Here <code>…</code> sets the endpoint{world.clusters[0]?.clientVariables?.length ? " and certificates" : ""}.
        </p>
      )}
      <ul class="playground-list">
        {suggestions.map(({ title, command }, at) => (
          <li key={at}>
            <button type="button" onClick={() => tryOut(command)}>
              {title} <code>{withoutVariables(command)}</code>
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

/** The paths of three certificates would fill the column. The terminal shows the whole command. */
function withoutVariables(command: string): string {
  return command.replace(/^(\w+=\S+ )+/, "… ");
}

/** One incident for each report: the one whose name the others extend. */
function Incidents({ stories }: { stories: readonly Story[] }): JSX.Element {
  const { incidents } = shelve(stories);
  const firsts = incidents.filter(({ name }) => !incidents.some((other) => name.startsWith(`${other.name}-`)));
  return (
    <>
      <h2 class="eyebrow">Replay a real incident</h2>
      <ul class="playground-list">
        {firsts.slice(0, 3).map((story) => (
          <li key={story.name}>
            <a href={`#${story.name}`}>
              <InlineMarkdown text={story.title} /> <small>{sourceOf(story) ?? story.name}</small>
            </a>
          </li>
        ))}
      </ul>
    </>
  );
}
