import { type Signal, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { realMark } from "../generated/protocol";
import { hasRealMark } from "../session/real";
import { isNarrated, views } from "../session/steps";
import type { RunWorkspace } from "../session/workspace";
import "../views/shared/base.css";
import { fetchStylesWith, lazy } from "../views/shared/lazy";
import { useSize } from "../views/shared/use-size";
import { InlineMarkdown } from "../views/story/markdown";
import { StoryLayout } from "../views/story-layout/layout";
import { Replay } from "../views/timeline/replay";
import "./layout.css";

fetchStylesWith(() => import("./later-styles"));
const EmbeddedConsole = lazy(async () => (await import("./console")).EmbeddedConsole);

export interface EmbeddedState {
  workspace: Signal<RunWorkspace | undefined>;
  problem: Signal<string | undefined>;
  /** The attribute, as it was written. */
  views: Signal<string | null>;
  /** The views of the console when the attribute names none. */
  usualViews: string;
  dark: Signal<boolean>;
  restart: () => void;
}

const parts = ["story", ...views, "timeline"];
/** From these widths on, the console shows two views at once, and then the story stands beside them. */
const [medium, wide] = [560, 980];
/** From this height on, it shows three. */
const tall = 800;

/** A story is in the story layout, unless the attribute names its views or the reader opens the console. */
export function Embedded({ state }: { state: EmbeddedState }): JSX.Element {
  const [frame, { width, height }] = useSize<HTMLDivElement>();
  const wantsConsole = useSignal(false);
  const workspace = state.workspace.value;
  const reading = workspace?.reading;
  const hasStoryLayout = !state.views.value && isNarrated(reading?.story);
  const wanted = (state.views.value || state.usualViews).match(/[^\s,]+/g) ?? [];
  const unknown = wanted.find((name) => !parts.includes(name));
  const problem = state.problem.value ?? (unknown && `No view is named “${unknown}”. There are: ${parts.join(", ")}.`);
  const size = width >= wide ? "wide" : width >= medium ? "medium" : "narrow";
  return (
    <div ref={frame} class={`embed ${size}`} data-theme={state.dark.value ? "dark" : "light"} tabIndex={-1}>
      {problem && (
        <p class="embed-problem" role="alert">
          {problem}
        </p>
      )}
      {hasRealMark(workspace?.origin.story?.source ?? "") && <p class="embed-real">{realMark}</p>}
      {reading && hasStoryLayout && (
        <div class="embed-heading">
          <p>
            <InlineMarkdown text={reading.story.title} />
          </p>
          <button type="button" onClick={() => (wantsConsole.value = !wantsConsole.value)}>
            {wantsConsole.value ? "Close the console" : "Open the console"}
          </button>
        </div>
      )}
      {!workspace ? (
        <slot />
      ) : reading && hasStoryLayout && !wantsConsole.value ? (
        <StoryLayout key={workspace} workspace={workspace} reading={reading} onRestart={state.restart} />
      ) : (
        <EmbeddedConsole
          key={workspace}
          workspace={workspace}
          wanted={wanted}
          places={size === "narrow" ? 0 : height >= tall && size === "wide" ? 2 : 1}
          onRestart={state.restart}
        />
      )}
      <Replay player={workspace?.player} quiet={workspace !== undefined} />
    </div>
  );
}
