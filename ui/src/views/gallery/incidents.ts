// The two orders of the incidents. server/cmd/record writes each one's symptom and bug from its file.
import type { Story } from "../../generated/protocol";
import { incidents as marked, symptoms } from "../../generated/recordings/incidents.json";
import { shelve, twinOf } from "./shelves";
import { type Bug, bugsByRelease } from "./versions";

export interface Incident {
  story: Story;
  twin?: Story;
  /** In the user's words. */
  symptom: string;
  /** An incident that comes from a mistake, a setting or the product's design has none. */
  bug?: Bug;
}

export interface Group {
  title: string;
  about?: string;
  incidents: Incident[];
}

export const aboutNoRelease = "As far as is known, they come from a mistake, a setting or the design.";

/** The catalogue's incidents, by symptom. */
export function incidentsAmong(stories: readonly Story[]): Incident[] {
  const bugs = bugsByRelease().map(({ bug }) => bug);
  const { incidents } = shelve(stories);
  return symptoms.flatMap((symptom) =>
    incidents.flatMap((story) => {
      const marks = marked.find(({ name }) => name === story.name);
      if (marks?.symptom !== symptom.name) return [];
      const bug = bugs.find(({ name }) => name === marks.bug);
      return { story, twin: twinOf(story, stories), symptom: symptom.title, bug };
    }),
  );
}

export function bySymptom(incidents: readonly Incident[]): Group[] {
  return groupBy(incidents.map((incident) => [incident.symptom, incident]));
}

export function byRelease(incidents: readonly Incident[]): Group[] {
  const titled = bugsByRelease().flatMap(({ title, bug }) =>
    incidents.filter((each) => each.bug?.name === bug.name).map((each): [string, Incident] => [title, each]),
  );
  const others = {
    title: "Tied to no release",
    about: aboutNoRelease,
    incidents: incidents.filter(({ bug }) => !bug),
  };
  return [...groupBy(titled), others].filter((group) => group.incidents.length > 0);
}

function groupBy(titled: [title: string, incident: Incident][]): Group[] {
  return [...new Set(titled.map(([title]) => title))].map((title) => ({
    title,
    incidents: titled.filter(([own]) => own === title).map(([, incident]) => incident),
  }));
}
