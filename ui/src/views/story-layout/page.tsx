import type { JSX } from "preact";
import { type App, comparePrefix } from "../../session/app";
import { placeInCourse } from "../../session/course";
import { presenting } from "../../session/preferences";
import type { Reading } from "../../session/reading";
import type { RunWorkspace } from "../../session/workspace";
import { twinSuffix } from "../../sources/library";
import { Console } from "../console";
import { DrillPanel } from "../story/drill";
import { StoryPanel } from "../story/story";
import { StoryLayout } from "./layout";
import type { Sequel } from "./turns";

interface StoryPageProps {
  app: App;
  workspace: RunWorkspace;
  reading: Reading;
}

/** A story or a drill in the page, in whichever layout the reader has chosen. */
export function StoryPage({ app, workspace, reading }: StoryPageProps): JSX.Element {
  const { drill } = workspace;
  const restart = (): void => void app.openStory(workspace.origin);
  if (app.inStoryLayout) {
    return (
      <main class="story-page">
        <StoryLayout
          workspace={workspace}
          reading={reading}
          onRestart={restart}
          sequel={app.isListed(workspace) ? sequelOf(app, reading.story.name) : undefined}
          asksAgain={presenting.value}
        />
      </main>
    );
  }
  return (
    <Console workspace={workspace} sideLabel="Story">
      {drill ? (
        <DrillPanel onRestart={restart} reading={reading} drill={drill} />
      ) : (
        <StoryPanel onRestart={restart} reading={reading} />
      )}
    </Console>
  );
}

/** A lesson leads to the next in the course, an incident to its fixed twin, and that to the two side by side. */
function sequelOf({ catalogue, library }: App, name: string): Sequel | undefined {
  const to = (label: string, fragment: string): Sequel => ({ label, open: () => (location.hash = fragment) });
  const next = placeInCourse(catalogue.value, name)?.next;
  if (next) return to(placeInCourse(catalogue.value, next.name) ? "Next lesson" : "First drill", next.name);
  if (library.has(name + twinSuffix)) return to("See it fixed", name + twinSuffix);
  if (name.endsWith(twinSuffix)) return to("Side by side", comparePrefix + name.slice(0, -twinSuffix.length));
  return undefined;
}
