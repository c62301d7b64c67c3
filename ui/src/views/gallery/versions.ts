// Looks a version up in the histories that engine/release works out. Which release has which bug is decided there.
import { histories } from "../../generated/recordings/incidents.json";
import { capitalised, listOf } from "../../state/words";

export interface Bug {
  name: string;
  summary: string;
  /** It is empty if the first release that had the bug is not known. */
  since: string[];
  fixedIn: string[];
}

type History = (typeof histories)[number];

export interface Release {
  product: string;
  version: string;
  bugs: Bug[];
  /** Why the list may not be that of the release which the reader runs. */
  caution?: string;
}

/** What some text was read as. If it is not modelled, `named` says what it named. */
export type Reading = { release: Release } | { named: string } | undefined;

export const modelled = listOf(histories.map(({ product, modelled }) => `${product} ${modelled}`));

const stages = ["alpha", "beta", "rc"];
const lastPatch = 99;

/** It passes over an IP address and Go's own version, and stops before what a package or an image adds. */
const versionPattern = /(?<![\d.]|go)(\d+)\.(\d+)(?:\.(\d+))?(?!\.?\d)(?:[-~]?(alpha|beta|rc)\.?(\d+))?/i;

/** Numbers that sort as the versions do. A bare series comes before all of its releases. */
function rank(version: string): number[] {
  const [, major, minor, patch = -1, stage, count = 0] = versionPattern.exec(version) ?? [];
  return [major, minor, patch, stage ? stages.indexOf(stage) : stages.length, count].map(Number);
}

function isBefore(version: string, other: string): boolean {
  const otherRank = rank(other);
  const differences = rank(version).map((number, place) => number - (otherRank[place] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) < 0;
}

function seriesOf(version: string): string {
  return rank(version).slice(0, 2).join(".");
}

/** Finds the first version in what was typed or pasted, such as the output of `etcd --version` or an image's tag. */
export function readVersion(text: string): Reading {
  const [, major, minor, patch, stage, count] = versionPattern.exec(text) ?? [];
  if (!major) return undefined;
  const numbers = [major, minor, patch].filter(Boolean).map(Number).join(".");
  const version = stage ? `${numbers}-${stage.toLowerCase()}.${Number(count)}` : numbers;
  const named = histories.filter(({ product }) => text.toLowerCase().includes(product.toLowerCase()));
  const history = (named.length > 0 ? named : histories).find(
    ({ spans, end, prereleases }) =>
      spans.some(({ from }) => !isBefore(version, from)) &&
      isBefore(version, end) &&
      Number(patch ?? 0) <= lastPatch &&
      (!stage || (prereleases && patch !== undefined && Number(count) < 10)),
  );
  if (!history) return { named: named.length === 1 ? `${named[0]?.product} ${version}` : `Version ${version}` };
  return { release: patch ? releaseOf(history, version) : usualRelease(history, version) };
}

function releaseOf({ product, spans, bugs, newest }: History, version: string): Release {
  const names: string[] = spans.findLast(({ from }) => !isBefore(version, from))?.bugs ?? [];
  const known = newest.find((last) => seriesOf(last) === seriesOf(version) && isBefore(last, version));
  return {
    product,
    version,
    bugs: bugs.filter(({ name }) => names.includes(name)),
    caution:
      known && `Raftarium follows ${product} ${seriesOf(version)} up to ${known}, so this is the list of ${known}.`,
  };
}

/** The release that `--version` takes a bare series for. */
function usualRelease(history: History, series: string): Release {
  const release = releaseOf(history, history.defaults.find((usual) => seriesOf(usual) === series) ?? `${series}.0`);
  const varies = history.spans.some(({ from }) => seriesOf(from) === series && isBefore(`${series}.0`, from));
  const advice = varies ? ` Other releases of ${series} have other bugs, so give the whole version if you can.` : "";
  return { ...release, caution: `${series} is taken as ${release.version}.${advice}` };
}

/** Every bug, under a heading that says how long it lasted. Of each product's, the one that lasted longest is first. */
export function bugsByRelease(): { title: string; bug: Bug }[] {
  return histories.flatMap(({ product, spans, bugs, end }) => {
    // A bug that only the prereleases of a series have was fixed before that series.
    const released = spans.filter(({ from }, index) => isBefore(`${seriesOf(from)}.0`, spans[index + 1]?.from ?? end));
    const titleOf = (firstWithout?: string): string => {
      if (!firstWithout) return `Not fixed in ${product}`;
      const [major, minor = 0, patch = 0] = rank(firstWithout);
      if (patch > 0) return `Up to ${product} ${major}.${minor}`;
      return minor > 0 ? `Up to ${product} ${major}.${minor - 1}` : `Before ${product} ${major}.0`;
    };
    return bugs
      .map((bug) => ({ bug, last: released.findLastIndex(({ bugs }) => bugs.some((name) => name === bug.name)) }))
      .sort((one, other) => other.last - one.last)
      .map(({ bug, last }) => ({ title: titleOf(released[last + 1]?.from), bug }));
  });
}

/** What is known of the releases that have a bug. */
export function versionsOf({ since, fixedIn }: Bug): string {
  const fix = fixedIn.length > 0 ? `fixed in ${listOf(fixedIn)}` : "no fixed release";
  return since.length > 0 ? `Since ${listOf(since)} · ${fix}` : capitalised(fix);
}
