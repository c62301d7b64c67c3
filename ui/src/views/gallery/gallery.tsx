import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Story } from "../../generated/protocol";
import type { App } from "../../session/app";
import { courseTitle, finished, firstUnfinished, forgetProgress } from "../../session/course";
import { glossaryEntries } from "../../session/glossary";
import { versionSeparator } from "../../sources/library";
import { Dialog } from "../shared/dialog";
import { identityOf, useCached } from "../shared/use-cached";
import { Card, Shelf } from "./card";
import { GlossaryShelf } from "./glossary";
import { IncidentShelf } from "./incident-shelf";
import { incidentsAmong } from "./incidents";
import { MyRunsShelf, Outcome } from "./my-runs";
import { ReleaseShelf, ReleaseShortcut, VersionField } from "./release-shelf";
import { matchesRun } from "./run-facts";
import { hasEveryWord, matches, shelve } from "./shelves";
import { useMyRuns } from "./use-my-runs";
import "./gallery.css";

/** The playground has a card like any story's. */
const playground: Story = {
  name: "",
  path: "playground",
  title: "Playground",
  source: "",
  steps: [{ title: "", prose: "A running cluster with no script. Type commands, crash members and cut links." }],
};

/** So has the page for real logs. */
const inspection: Story = {
  name: "inspect",
  path: "inspect",
  title: "Inspect real logs",
  source: "",
  steps: [
    { title: "", prose: "Drop the logs of your own etcd or Consul members, and see what happened in an outage." },
  ],
};

type Place = "incidents" | "glossary";

export function Gallery({ app, onClose }: { app: App; onClose(): void }): JSX.Element {
  const stories = app.catalogue.value;
  const own = useMyRuns(app);
  const [filter, setFilter] = useState("");
  const [version, setVersion] = useState(() => versionOnShow(app));
  const [wantedPlace, setWantedPlace] = useState<{ place: Place }>();
  const { lessons, drills } = useCached(() => shelve(stories), [identityOf(stories)]);
  const incidents = useCached(() => incidentsAmong(stories), [identityOf(stories)]);
  const wanted = (story: Story): boolean => matches(story, filter);
  const wantedIncidents = incidents.filter(({ story, symptom }) => matches(story, filter, symptom));
  const records = own.listing?.records.filter((record) => matchesRun(record, filter)) ?? [];
  const terms = glossaryEntries().filter(({ forms }) => hasEveryWord(forms, filter));
  const count =
    [playground, inspection, ...lessons, ...drills].filter(wanted).length +
    wantedIncidents.length +
    records.length +
    terms.length;
  const hasVersion = version.trim() !== "";
  const list = useRef<HTMLDivElement>(null);
  const headings = { incidents: useRef<HTMLHeadingElement>(null), glossary: useRef<HTMLHeadingElement>(null) };
  useLayoutEffect(() => list.current?.scrollTo(0, 0), [version]);
  // A heading is there only once the answer for a version has made way.
  useLayoutEffect(() => {
    const heading = wantedPlace && headings[wantedPlace.place].current;
    heading?.scrollIntoView();
    heading?.focus();
  }, [wantedPlace]);
  const goTo = (place: Place): void => {
    setVersion("");
    setWantedPlace({ place });
  };
  const changeFilter = (text: string): void => {
    setVersion("");
    setFilter(text);
  };
  const changeVersion = (text: string): void => {
    setFilter("");
    setVersion(text);
  };
  const openFirstMatch = (): void => {
    if (filter.trim()) list.current?.querySelector<HTMLElement>("a.gallery-title")?.click();
  };
  // A click with a modifier opens another tab, and leaves this one as it is.
  const follow = (event: MouseEvent): void => {
    if (!(event.ctrlKey || event.metaKey || event.shiftKey)) onClose();
  };
  const cards = (shelved: Story[]): JSX.Element[] =>
    shelved
      .filter(wanted)
      .map((story) => (
        <Card
          key={story.name}
          story={story}
          number={lessons.indexOf(story) + 1}
          isNext={story === firstUnfinished(lessons)}
          onFollow={follow}
        />
      ));
  return (
    <Dialog title="Gallery" class="gallery" onClose={onClose}>
      <div class="gallery-filter">
        <FilterField filter={filter} onChange={changeFilter} onEnter={openFirstMatch} />
        <span class="muted gallery-count" role="status">
          {filter.trim() && `${count} found`}
        </span>
        <VersionField text={version} onChange={changeVersion} />
        <button type="button" disabled={wantedIncidents.length === 0} onClick={() => goTo("incidents")}>
          Incidents
        </button>
        <button type="button" disabled={terms.length === 0} onClick={() => goTo("glossary")}>
          Glossary
        </button>
      </div>
      <div ref={list} class="gallery-shelves">
        {hasVersion ? (
          <ReleaseShelf text={version} incidents={incidents} onFollow={follow} onLeave={() => goTo("incidents")} />
        ) : (
          <>
            <ReleaseShortcut filter={filter} onTake={() => changeVersion(filter)} />
            {(records.length > 0 || !filter.trim()) && (
              <MyRunsShelf app={app} own={own} records={records} onFollow={follow} />
            )}
            <Shelf kind="lessons" title={courseTitle} about={<Progress lessons={lessons} />} cards={cards(lessons)} />
            <Shelf kind="drills" title="Drills" about="A broken cluster for you to repair." cards={cards(drills)} />
            <IncidentShelf incidents={wantedIncidents} headingRef={headings.incidents} onFollow={follow} />
            <Shelf kind="own" title="On your own" cards={cards([playground, inspection])} />
            <GlossaryShelf entries={terms} headingRef={headings.glossary} />
            {count === 0 && <p class="gallery-none muted">Nothing matches “{filter.trim()}”.</p>}
          </>
        )}
      </div>
      <Outcome own={own} />
    </Dialog>
  );
}

/** A reader who has run one bug of a release comes back to the list of the others. */
function versionOnShow(app: App): string {
  return (app.showsNamedStory && app.visit.value?.home?.split(versionSeparator)[1]) || "";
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
