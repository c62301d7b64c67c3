import { signal } from "@preact/signals";
import type { Story } from "../generated/protocol";
import { keep, recall } from "./storage";

export const courseTitle = "Raft from zero";

const storageKey = "finished";

export function isDrill({ name }: Story): boolean {
  return name.startsWith("drill-");
}

/** The lessons and then the drills. The catalogue lists them in the order that scenarios/scenarios.go gives. */
export function courseOf(stories: readonly Story[]): Story[] {
  return stories.filter(({ path }) => path.startsWith("lessons/"));
}

/** A lesson's number, from 1, and the story to read after it. The last lesson leads to the first drill. */
export function placeInCourse(stories: readonly Story[], name: string): { number: number; next?: Story } | undefined {
  const course = courseOf(stories);
  const index = course.findIndex((story) => story.name === name && !isDrill(story));
  return index < 0 ? undefined : { number: index + 1, next: course[index + 1] };
}

/** The names of the stories that the reader has finished. */
export const finished = signal<ReadonlySet<string>>(new Set());

/** Only the page keeps progress. An embed never turns this on, and so stores nothing. */
let keeping = false;

/** Reads the reader's progress from the browser, and keeps it there from now on. */
export function keepProgress(): void {
  keeping = true;
  finished.value = storedProgress();
  globalThis.addEventListener?.("storage", ({ key }) => {
    if (key === null || key.endsWith(`.${storageKey}`)) finished.value = storedProgress();
  });
}

export function markFinished(name: string): void {
  if (finished.peek().has(name)) return;
  // Another tab may have finished a story of which this one has not heard yet.
  setProgress([...(keeping ? storedProgress() : []), ...finished.peek(), name]);
}

export function forgetProgress(): void {
  setProgress([]);
}

/** The first of some stories that the reader has not finished. */
export function firstUnfinished(stories: readonly Story[]): Story | undefined {
  return stories.find(({ name }) => !finished.value.has(name));
}

function setProgress(names: string[]): void {
  finished.value = new Set(names);
  if (keeping) keep("localStorage", storageKey, [...finished.peek()]);
}

function storedProgress(): Set<string> {
  const stored = recall("localStorage", storageKey);
  return new Set(Array.isArray(stored) ? stored.filter((name) => typeof name === "string") : []);
}
