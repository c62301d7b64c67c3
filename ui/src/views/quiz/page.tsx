import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { onPhone } from "../../session/media";
import type { Quiz } from "../../session/quiz";
import { addItem, emptySubject } from "../../session/subject";
import type { Subject } from "../../state/moments";
import { Console } from "../console";
import type { Framing, Mention } from "../framing";
import { Annotations } from "../story-layout/annotations";
import { Stage } from "../story-layout/stage";
import { QuizPanel, type QuizProps } from "./panel";
import "../story/story.css";
import "../story-layout/layout.css";
import "../story-layout/narrow.css";

/** A quiz in the page, in whichever layout the reader has chosen. */
export function QuizPage({ app, quiz }: QuizProps): JSX.Element {
  const Layout = app.inStoryLayout ? QuizBesidePicture : QuizInConsole;
  return <Layout app={app} quiz={quiz} />;
}

function QuizBesidePicture({ app, quiz }: QuizProps): JSX.Element {
  const { workspace, question } = quiz;
  const lit = useSignal<Mention | undefined>(undefined);
  const framing = framingOf(quiz, lit.value);
  // A name that leaves the page under the pointer sends no event.
  useLayoutEffect(() => {
    lit.value = undefined;
  }, [question]);
  return (
    <main class="story-page">
      <div class={onPhone.value ? "story-layout stacked" : "story-layout beside"}>
        <Annotations player={workspace.player} framing={framing} lit={lit}>
          <QuizPanel app={app} quiz={quiz} />
        </Annotations>
        <Stage key={workspace} workspace={workspace} framing={framing} clusters={question && [question.cluster]} />
      </div>
    </main>
  );
}

function QuizInConsole({ app, quiz }: QuizProps): JSX.Element {
  const { workspace, question, isAnswered } = quiz;
  useLayoutEffect(() => {
    const { selection } = quiz.copy.player;
    selection.value = selectionOf(quiz);
    return () => {
      selection.value = undefined;
    };
  }, [quiz, question, isAnswered]);
  return (
    <Console key={workspace} workspace={workspace} sideLabel="Quiz" clusters={question && [question.cluster]}>
      <QuizPanel app={app} quiz={quiz} />
    </Console>
  );
}

/** Frames a question as a story's step is framed. Most answers depend on the logs, so those are shown. */
function framingOf({ question, time, isAnswered, caption }: Quiz, lit?: Mention): Framing {
  const subject = emptySubject();
  if (question) {
    const { cluster, members = [], entry, kind } = question;
    const hasRequest = isAnswered && kind !== "election" && !entry;
    const items = [`cluster ${cluster}`, ...members, entry && `entry ${entry.index}`, hasRequest && "request"];
    for (const item of items) if (item) addItem(subject, item);
  }
  // The logs say in words what is committed.
  const wouldTell = question?.kind === "committed" && !isAnswered;
  return {
    subject,
    show: wouldTell ? [] : ["logs"],
    start: time,
    caption: isAnswered ? caption : "The cluster at the moment that the quiz asks about.",
    lit,
  };
}

/** What the inspector shows. An entry's journey would give away whether it is committed. */
function selectionOf({ question, isAnswered }: Quiz): Subject | undefined {
  if (!question) return undefined;
  const { kind, cluster, entry, members: [member] = [] } = question;
  if (entry && (isAnswered || kind !== "committed")) return { entry: { cluster, ...entry } };
  return member === undefined ? undefined : { member };
}
