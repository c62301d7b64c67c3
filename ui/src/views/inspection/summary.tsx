import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type {
  EvidenceInput,
  EvidenceSentence,
  InspectionDocument,
  InspectionSentence,
  Story,
} from "../../generated/protocol";
import type { InspectionWorkspace } from "../../session/inspection/workspace";
import { onPhone } from "../../session/media";
import { placeOf } from "../../state/tell-logged";
import { capitalised } from "../../state/words";
import { classes } from "../shared/classes";
import { isSameEntry } from "./entries";
import { amount } from "./figures";
import { Quote } from "./line";
import "../story/story.css";

type Sentence = EvidenceSentence | InspectionSentence;

interface SummaryProps {
  workspace: InspectionWorkspace;
  stories: readonly Story[];
  children?: ComponentChildren;
}

const mostInputsListed = 50;
/** A sentence links to this many of its lines, the most telling, until the reader asks for the rest. */
const linesAtFirst = 2;

/** What the logs and the data prove, in plain words, and then what was read. */
export function Summary({ workspace, stories, children }: SummaryProps): JSX.Element {
  const { report, data } = workspace.document;
  const [opened, setOpened] = useState<Sentence>();
  const parts: [string, Sentence[]][] = [
    ["The logs", workspace.hasLogs ? report.summary : []],
    ["The data", data.summary],
  ];
  // Diverged data is graver than anything in the logs.
  if (data.clusters.some(({ verdict }) => verdict === "diverged")) parts.reverse();
  const frame = useRef<HTMLDivElement>(null);
  // Whatever had the focus has made way for this.
  useEffect(() => {
    if (document.activeElement === document.body) frame.current?.focus({ focusVisible: false });
  }, []);
  const caveats = caveatsOf(workspace.document);
  const showCaveats = (): void =>
    frame.current?.querySelector(".of-logs .sentence-caveat, .read-heading")?.scrollIntoView();
  const told = parts.filter(([, sentences]) => sentences.length > 0);
  const all = told.flatMap(([, sentences]) => sentences);
  const isFirstOfPattern = (sentence: Sentence): boolean =>
    all.find(({ story }) => story === sentence.story) === sentence;
  return (
    <section class="side story findings" aria-label="Summary">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div class="story-text" tabIndex={0} ref={frame}>
        <h1>What happened</h1>
        {caveats.length > 0 && (
          <button type="button" class="caveats" onClick={showCaveats}>
            {capitalised(caveats.join(" · "))} ↓
          </button>
        )}
        {told.map(([title, sentences]) => (
          <>
            {told.length > 1 && <h2 class="eyebrow">{title}</h2>}
            <ul class={classes("sentences", sentences === report.summary && "of-logs")}>
              {sentences.map((sentence) => (
                <Told
                  key={sentence}
                  {...{ workspace, stories, sentence }}
                  namesPattern={isFirstOfPattern(sentence)}
                  isOpened={sentence === opened}
                  onOpen={() => setOpened(sentence)}
                />
              ))}
            </ul>
          </>
        ))}
        <Inputs workspace={workspace} />
        {children}
      </div>
    </section>
  );
}

/** What limits the summary. Its last sentences say that too, but they are often out of sight. */
function caveatsOf({ report, data }: InspectionDocument): string[] {
  const problems = report.problems.length + data.problems.length;
  return [
    report.clusters.length > 1 && `logs of ${report.clusters.length} clusters`,
    report.clusters.some(({ clocks }) => clocks.length > 0) && "clocks disagree",
    report.omitted.length > 0 && "some events are left out",
    report.lines.notUnderstood > 0 && `${amount(report.lines.notUnderstood, "line")} not understood`,
    problems > 0 && `${amount(problems, "problem")} with the files`,
  ].filter((caveat) => caveat !== false);
}

interface ToldProps extends SummaryProps {
  sentence: Sentence;
  /** Only the first sentence with a pattern names it. */
  namesPattern: boolean;
  /** Its line is quoted under it, on a screen that has no room for the inspector. */
  isOpened: boolean;
  onOpen(): void;
}

const topicSigns: Record<string, string> = { leader: "★", trouble: "▲", change: "±", caveat: "?" };

function Told({ workspace, stories, sentence, namesPattern, isOpened, onOpen }: ToldProps): JSX.Element {
  const { text, topic, cluster = "", events = [], story } = sentence;
  const { report } = workspace.document;
  const entry = "index" in sentence && sentence.index && { cluster, index: sentence.index, term: sentence.term ?? 0 };
  const lines = [...new Set(events)].flatMap((position) => {
    const event = report.events[position];
    return event ? { position, event } : [];
  });
  const [isUnfolded, setUnfolded] = useState(false);
  const listed = isUnfolded || lines.length <= linesAtFirst + 1 ? lines : lines.slice(0, linesAtFirst);
  const chosen = lines.find(({ position }) => position === workspace.chosenLine);
  return (
    <li class={classes("sentence", `sentence-${topic}`)}>
      <span class="sentence-sign" aria-hidden="true">
        {topicSigns[topic] ?? "•"}
      </span>
      <p>{text}</p>
      <div class="proofs">
        {entry && workspace.trace.history.entry(entry) && (
          <button
            type="button"
            aria-pressed={isSameEntry(workspace.player.selection.value, entry)}
            onClick={() => {
              workspace.chooseEntry(entry);
              if (onPhone.value) workspace.views.show("inspector");
            }}
          >
            entry {entry.index}
          </button>
        )}
        {listed.map(({ position, event }) => (
          <button
            key={position}
            type="button"
            aria-pressed={position === chosen?.position}
            onClick={() => {
              onOpen();
              void workspace.chooseLine(position);
            }}
          >
            {placeOf(report, event)}
          </button>
        ))}
        {lines.length > linesAtFirst + 1 && (
          <button type="button" aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
            {isUnfolded ? "fewer" : `${lines.length - listed.length} more`}
          </button>
        )}
        {story && namesPattern && <StoryLink name={story} stories={stories} />}
      </div>
      {isOpened && chosen && onPhone.value && <Quote event={chosen.event} />}
    </li>
  );
}

function StoryLink({ name, stories }: { name: string; stories: readonly Story[] }): JSX.Element {
  const story = stories.find((listed) => listed.name === name);
  return (
    <span class="pattern">
      Same pattern:{" "}
      {story ? (
        <a href={`#${name}`}>{story.title.replaceAll("`", "")}</a>
      ) : (
        <>
          <code>#{name}</code> in the page of <code>raftarium serve</code>
        </>
      )}
    </span>
  );
}

function Inputs({ workspace }: { workspace: InspectionWorkspace }): JSX.Element {
  const { report, data } = workspace.document;
  const { read, notUnderstood } = report.lines;
  const isTold = (text: string): boolean =>
    workspace.hasLogs && report.summary.some((told) => told.text.includes(text));
  const problems = [...report.problems, ...data.problems].filter(({ text }) => !isTold(text));
  const stores = data.clusters.flatMap((cluster) => cluster.stores);
  const unlisted = report.inputs.length - mostInputsListed;
  return (
    <>
      <h2 class="eyebrow read-heading">What was read</h2>
      {read > 0 && (
        <p class="read-total">
          {amount(read, "line")}.{" "}
          {notUnderstood === 0 ? "All were understood." : `Not understood: ${notUnderstood.toLocaleString("en")}.`}
        </p>
      )}
      <ul class="inputs">
        {report.inputs.slice(0, mostInputsListed).map((input) => (
          <li key={input}>
            <code>{input.name}</code> <span class="muted">{describeInput(input)}</span>
          </li>
        ))}
        {unlisted > 0 && <li class="muted">and {amount(unlisted, "more file")}</li>}
        {stores.map((store) => (
          <li key={store}>
            <code>{store.source}</code>{" "}
            <span class="muted">
              {[store.wal && "WAL", store.database && "database"].filter(Boolean).join(" and ")}
            </span>
          </li>
        ))}
      </ul>
      {problems.slice(0, mostInputsListed).map((problem) => (
        <p key={problem} class="callout repaired">
          {problem.text}
        </p>
      ))}
      {problems.length > mostInputsListed && (
        <p class="footnote">And {amount(problems.length - mostInputsListed, "more problem")}.</p>
      )}
    </>
  );
}

function describeInput({ lines, formats = [], notUnderstood: numbers = [] }: EvidenceInput): string {
  const more = lines.notUnderstood > numbers.length ? ", …" : "";
  const missed = `${lines.notUnderstood.toLocaleString("en")} not understood (at ${numbers.join(", ")}${more})`;
  return [...formats, amount(lines.read, "line"), ...(lines.notUnderstood > 0 ? [missed] : [])].join(" · ");
}
