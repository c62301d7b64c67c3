import type { ComponentChildren, JSX } from "preact";
import type { Story } from "../../generated/protocol";
import { finished, isDrill } from "../../session/course";
import { versionSeparator } from "../../sources/library";
import { count } from "../../state/words";
import { InlineMarkdown } from "../story/markdown";
import { Glyph } from "./glyph";
import { sketchOf, sourceOf, summaryOf } from "./shelves";
import { type Bug, versionsOf } from "./versions";

interface ShelfProps {
  kind: string;
  title: string;
  about?: ComponentChildren;
  cards: ComponentChildren[];
}

export function Shelf({ kind, title, about, cards }: ShelfProps): JSX.Element | null {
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
  number?: number;
  /** Whether it is the first lesson that the reader has not finished. */
  isNext?: boolean;
  twin?: Story;
  /** An incident's symptom, where no heading gives it. */
  symptom?: string;
  /** The bug that an incident shows. */
  bug?: Bug;
  /** The card runs the incident on this version, and not as it was recorded. */
  runsOn?: string;
  onFollow(event: MouseEvent): void;
}

export function Card({ story, number = 0, isNext, twin, symptom, bug, runsOn, onFollow }: CardProps): JSX.Element {
  const sketch = sketchOf(story);
  // The first step is the introduction.
  const steps = story.steps.length - 1;
  const products = new Set(sketch.clusters.map(({ product }) => (product === "consul" ? "Consul model" : product)));
  // A drill's headings are its hints and goals, and not steps to go through.
  const length = isDrill(story) ? "with hints" : count(steps, "step");
  const facts = [sourceOf(story) ?? [...products].join(", "), length];
  const address = runsOn ? story.name + versionSeparator + runsOn : story.name;
  return (
    <li class={isNext ? "gallery-card gallery-next" : "gallery-card"}>
      <Glyph sketch={sketch} />
      <div>
        {symptom && <span class="gallery-symptom">{symptom}</span>}
        <a class="gallery-title" href={`#${address}`} onClick={onFollow}>
          {number > 0 && <span class="gallery-number">{number}. </span>}
          <InlineMarkdown text={story.title} />
          {runsOn && <span class="unseen">, on {runsOn}</span>}
        </a>
      </div>
      <p class="gallery-summary">
        <InlineMarkdown text={summaryOf(story)} />
        {bug && <Versions bug={bug} isClaimed={runsOn !== undefined} />}
      </p>
      {steps > 0 && (
        <p class="gallery-facts">
          {facts.join(" · ")}
          {finished.value.has(address) && <span class="gallery-finished">✓ Finished</span>}
          {isNext && <span class="gallery-next-label">{number > 1 ? "Go on here" : "Start here"}</span>}
          {runsOn && <span class="gallery-run">Run on {runsOn} →</span>}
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

/** Where the bug is claimed for a version, this also says if the claim rests on an assumption. */
export function Versions({ bug, isClaimed }: { bug: Bug; isClaimed: boolean }): JSX.Element {
  return (
    <span class="gallery-versions">
      {versionsOf(bug)}
      {isClaimed && bug.since.length === 0 && <i> First release not known</i>}
    </span>
  );
}
