import { signal } from "@preact/signals";
import { Fragment, type JSX, type Ref } from "preact";
import { useId } from "preact/hooks";
import { Card } from "./card";
import { byRelease, bySymptom, type Incident } from "./incidents";

const orders = [
  { label: "By symptom", group: bySymptom },
  { label: "By release", group: byRelease },
] as const;

/** The order outlives the gallery, which closes at each story that is opened. */
const order = signal<(typeof orders)[number]>(orders[0]);

interface IncidentShelfProps {
  /** Those that the filter lets through. */
  incidents: readonly Incident[];
  headingRef: Ref<HTMLHeadingElement>;
  onFollow(event: MouseEvent): void;
}

export function IncidentShelf({ incidents, headingRef, onFollow }: IncidentShelfProps): JSX.Element | null {
  const id = useId();
  if (incidents.length === 0) return null;
  const groups = order.value.group(incidents);
  const goTo = (group: number): void => {
    const heading = document.getElementById(`${id}-${group}`);
    heading?.scrollIntoView();
    heading?.focus();
  };
  return (
    <section class="gallery-shelf gallery-incidents" aria-label="Incidents">
      <div class="gallery-heading">
        <h3 ref={headingRef} tabIndex={-1}>
          Incidents
        </h3>
        <span class="muted">Public bug reports, replayed.</span>
        <div class="gallery-order">
          {orders.map((each) => (
            <button
              key={each.label}
              type="button"
              aria-pressed={each === order.value}
              onClick={() => (order.value = each)}
            >
              {each.label}
            </button>
          ))}
        </div>
      </div>
      {groups.length > 2 && (
        <nav class="gallery-contents" aria-label={`Incidents ${order.value.label.toLowerCase()}`}>
          {groups.map((group, index) => (
            <button key={group.title} type="button" onClick={() => goTo(index)}>
              {group.title} <span class="muted">({group.incidents.length})</span>
            </button>
          ))}
        </nav>
      )}
      {groups.map((group, index) => (
        <Fragment key={group.title}>
          <div class="gallery-group">
            <h4 id={`${id}-${index}`} tabIndex={-1}>
              {group.title}
            </h4>{" "}
            <span class="muted">{group.about}</span>
          </div>
          <ul aria-label={group.title}>
            {group.incidents.map(({ story, twin, symptom, bug }) => (
              <Card
                key={story.name}
                story={story}
                twin={twin}
                symptom={symptom === group.title ? undefined : symptom}
                bug={bug}
                onFollow={onFollow}
              />
            ))}
          </ul>
        </Fragment>
      ))}
    </section>
  );
}
