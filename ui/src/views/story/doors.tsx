import type { JSX } from "preact";
import type { Story } from "../../generated/protocol";
import { courseTitle, firstUnfinished, placeInCourse } from "../../session/course";
import { shelve } from "../gallery/shelves";
import "./doors.css";

/** The three ways into the catalogue. Each leads to the first story of its kind that the reader has not finished. */
export function Doors({ stories }: { stories: readonly Story[] }): JSX.Element {
  const { lessons, incidents, drills } = shelve(stories);
  const [lesson, incident, drill] = [lessons, incidents, drills].map((shelf) => firstUnfinished(shelf) ?? shelf[0]);
  const number = placeInCourse(stories, lesson?.name ?? "")?.number ?? 1;
  const aboutLesson =
    number > 1
      ? `Go on with lesson ${number} of ${lessons.length}`
      : `${courseTitle}, in ${lessons.length} short lessons`;
  return (
    <nav class="doors" aria-label="Where to start">
      <Door story={lesson} kind="learn" title="Learn Raft" about={aboutLesson} />
      <Door story={incident} kind="reproduce" title="Reproduce a bug" about="Replay a real report, step by step" />
      <Door story={drill} kind="repair" title="Practise a repair" about="Mend a broken cluster, with hints" />
    </nav>
  );
}

interface DoorProps {
  story?: Story;
  kind: string;
  title: string;
  about: string;
}

function Door({ story, kind, title, about }: DoorProps): JSX.Element | null {
  if (!story) return null;
  return (
    <a class={`door door-${kind}`} href={`#${story.name}`}>
      <strong>{title}</strong> <span>{about}</span>
    </a>
  );
}
