import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Story } from "../../generated/protocol";
import type { App } from "../../session/app";
import { courseTitle, finished, firstUnfinished, forgetProgress, isDrill } from "../../session/course";
import { glossaryEntries } from "../../session/glossary";
import { Dialog } from "../shared/dialog";
import { identityOf, useCached } from "../shared/use-cached";
import { InlineMarkdown } from "../story/markdown";
import { GlossaryShelf } from "./glossary";
import { Glyph } from "./glyph";
import { MyRunsShelf, Outcome } from "./my-runs";
import { matchesRun } from "./run-facts";
import { hasEveryWord, matches, shelve, sketchOf, sourceOf, summaryOf, twinOf } from "./shelves";
import { useMyRuns } from "./use-my-runs";
import "./gallery.css";

const sections = [
  { shelf: "drills", title: "Drills", about: "A broken cluster for you to repair." },
  { shelf: "incidents", title: "Incidents", about: "Public bug reports, replayed." },
] as const;

/** The playground has a card like any story's. */
const playground: Story = {
  name: "",
  path: "playground",
  title: "Playground",
  source: "",
  steps: [{ title: "", prose: "A running cluster with no script. Type commands, crash members and cut links." }],
};

export function Gallery({ app, onClose }: { app: App; onClose(): void }): JSX.Element {
  const stories = app.catalogue.value;
  const own = useMyRuns(app);
  const [filter, setFilter] = useState("");
  const shelves = useCached(() => shelve(stories), [identityOf(stories)]);
  const wanted = (story: Story): boolean => matches(story, filter);
  const records = own.listing?.records.filter((record) => matchesRun(record, filter)) ?? [];
  const terms = glossaryEntries().filter(({ forms }) => hasEveryWord(forms, filter));
  const count = [playground, ...Object.values(shelves).flat()].filter(wanted).length + records.length + terms.length;
  const list = useRef<HTMLDivElement>(null);
  const glossary = useRef<HTMLHeadingElement>(null);
  const openFirstMatch = (): void => {
    if (filter.trim()) list.current?.querySelector<HTMLElement>("a.gallery-title")?.click();
  };
  const showGlossary = (): void => {
    glossary.current?.scrollIntoView();
    glossary.current?.focus();
  };
  // A click with a modifier opens another tab, and leaves this one as it is.
  const follow = (event: MouseEvent): void => {
    if (!(event.ctrlKey || event.metaKey || event.shiftKey)) onClose();
  };
  const card = (story: Story): JSX.Element => (
    <Card
      key={story.name}
      story={story}
      number={shelves.lessons.indexOf(story) + 1}
      isNext={story === firstUnfinished(shelves.lessons)}
      twin={twinOf(story, stories)}
      onFollow={follow}
    />
  );
  return (
    <Dialog title="Gallery" class="gallery" onClose={onClose}>
      <div class="gallery-filter">
        <FilterField filter={filter} onChange={setFilter} onEnter={openFirstMatch} />
        <span class="muted" role="status">
          {filter.trim() && `${count} found`}
        </span>
        <button type="button" disabled={terms.length === 0} onClick={showGlossary}>
          Glossary
        </button>
      </div>
      <div ref={list} class="gallery-shelves">
        {(records.length > 0 || !filter.trim()) && (
          <MyRunsShelf app={app} own={own} records={records} onFollow={follow} />
        )}
        <Shelf
          kind="lessons"
          title={courseTitle}
          about={<Progress lessons={shelves.lessons} />}
          cards={shelves.lessons.filter(wanted).map(card)}
        />
        {sections.map(({ shelf, title, about }) => (
          <Shelf key={shelf} kind={shelf} title={title} about={about} cards={shelves[shelf].filter(wanted).map(card)} />
        ))}
        <Shelf kind="own" title="On your own" cards={[playground].filter(wanted).map(card)} />
        <GlossaryShelf entries={terms} headingRef={glossary} />
        {count === 0 && <p class="gallery-none muted">Nothing matches “{filter.trim()}”.</p>}
      </div>
      <Outcome own={own} />
    </Dialog>
  );
}

interface FilterFieldProps {
  filter: string;
  onChange(filter: string): void;
  onEnter(): void;
}

function FilterField({ filter, onChange, onEnter }: FilterFieldProps): JSX.Element {
  return (
    <input
      type="search"
      aria-label="Filter the gallery"
      placeholder="Filter: quorum, lease, Consul…"
      // On a phone, the focus would bring up a keyboard over the cards.
      autofocus={matchMedia("(pointer: fine)").matches}
      enterkeyhint="go"
      value={filter}
      onInput={({ currentTarget }) => onChange(currentTarget.value)}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || event.isComposing) return;
        // The gallery closes, and the key must not then press the button that gets the focus back.
        event.preventDefault();
        onEnter();
      }}
    />
  );
}

function Progress({ lessons }: { lessons: readonly Story[] }): JSX.Element {
  const done = lessons.filter(({ name }) => finished.value.has(name)).length;
  if (finished.value.size === 0) return <>{lessons.length} short lessons, in order. They need no background.</>;
  return (
    <span class="gallery-progress">
      <progress aria-label="Lessons finished" max={lessons.length} value={done} />
      {done} of {lessons.length} finished
      <button type="button" onClick={forgetProgress}>
        Forget my progress
      </button>
    </span>
  );
}

interface ShelfProps {
  kind: string;
  title: string;
  about?: ComponentChildren;
  cards: ComponentChildren[];
}

function Shelf({ kind, title, about, cards }: ShelfProps): JSX.Element | null {
  if (cards.length === 0) return null;
  return (
    <section class={`gallery-shelf gallery-${kind}`} aria-label={title}>
      <div class="gallery-heading">
        <h3>{title}</h3>
        <span class="muted">{about}</span>
      </div>
      <ul>{cards}</ul>
    </section>
  );
}

interface CardProps {
  story: Story;
  /** Its place in the course, or 0. */
  number: number;
  /** Whether it is the first lesson that the reader has not finished. */
  isNext: boolean;
  twin?: Story;
  onFollow(event: MouseEvent): void;
}

function Card({ story, number, isNext, twin, onFollow }: CardProps): JSX.Element {
  const sketch = sketchOf(story);
  // The first step is the introduction.
  const steps = story.steps.length - 1;
  const products = new Set(sketch.clusters.map(({ product }) => (product === "consul" ? "Consul model" : product)));
  // A drill's headings are its hints and goals, and not steps to go through.
  const length = isDrill(story) ? "with hints" : `${steps} ${steps === 1 ? "step" : "steps"}`;
  const facts = [sourceOf(story) ?? [...products].join(", "), length];
  return (
    <li class={isNext ? "gallery-card gallery-next" : "gallery-card"}>
      <Glyph sketch={sketch} />
      <a class="gallery-title" href={`#${story.name}`} onClick={onFollow}>
        {number > 0 && <span class="gallery-number">{number}. </span>}
        <InlineMarkdown text={story.title} />
      </a>
      <p class="gallery-summary">
        <InlineMarkdown text={summaryOf(story)} />
      </p>
      {steps > 0 && (
        <p class="gallery-facts">
          {facts.join(" · ")}
          {finished.value.has(story.name) && <span class="gallery-finished">✓ Finished</span>}
          {isNext && <span class="gallery-next-label">{number > 1 ? "Go on here" : "Start here"}</span>}
          {twin && (
            <a href={`#${twin.name}`} aria-label={`Fixed: ${story.title}`} onClick={onFollow}>
              Fixed →
            </a>
          )}
        </p>
      )}
    </li>
  );
}
