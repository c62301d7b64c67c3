// The gallery's answer to a version: the known bugs that it has, each a link that runs it there.
import type { JSX } from "preact";
import { capitalised, count } from "../../state/words";
import { Card, Versions } from "./card";
import { aboutNoRelease, type Incident } from "./incidents";
import { type Bug, modelled, type Reading, readVersion } from "./versions";

export function VersionField({ text, onChange }: { text: string; onChange(text: string): void }): JSX.Element {
  return (
    <label class="gallery-version">
      Bugs in your version
      <input
        type="text"
        placeholder="such as 3.5.9"
        autocomplete="off"
        autocapitalize="none"
        spellcheck={false}
        enterkeyhint="done"
        value={text}
        onInput={({ currentTarget }) => onChange(currentTarget.value)}
        onKeyDown={({ key, currentTarget }) => {
          // On a phone, the keyboard would stay over the answer.
          if (key === "Enter" && matchMedia("(pointer: coarse)").matches) currentTarget.blur();
        }}
      />
    </label>
  );
}

/** A version that is typed into the filter finds only the stories that happen to name it. */
export function ReleaseShortcut({ filter, onTake }: { filter: string; onTake(): void }): JSX.Element | null {
  const reading = readVersion(filter);
  if (!reading || !("release" in reading)) return null;
  return (
    <p class="gallery-aside">
      <button type="button" class="primary" onClick={onTake}>
        List the known bugs of {reading.release.product} {reading.release.version}
      </button>
    </p>
  );
}

interface ReleaseShelfProps {
  /** What is in the field. */
  text: string;
  incidents: readonly Incident[];
  onFollow(event: MouseEvent): void;
  onLeave(): void;
}

export function ReleaseShelf({ text, incidents, onFollow, onLeave }: ReleaseShelfProps): JSX.Element {
  const reading = readVersion(text);
  const { version, bugs = [] } = reading && "release" in reading ? reading.release : {};
  // A bug with several stories is listed once, by its first.
  const told = new Map(bugs.map((bug) => [bug, incidents.find((each) => each.bug?.name === bug.name)]));
  const shown = incidents.filter((incident) => [...told.values()].includes(incident));
  const others = incidents.filter(({ bug }) => !bug).length;
  return (
    <section class="gallery-shelf gallery-incidents" aria-label="Known bugs">
      <div class="gallery-answer" role="status">
        <Answer reading={reading} />
      </div>
      {bugs.length > 0 && (
        <ul>
          {shown.map(({ story, symptom, bug }) => (
            <Card key={story.name} story={story} symptom={symptom} bug={bug} runsOn={version} onFollow={onFollow} />
          ))}
          {bugs.map((bug) => !told.get(bug) && <UntoldBug key={bug.name} bug={bug} />)}
        </ul>
      )}
      <p class="gallery-aside">
        {version && `${others} more incidents are tied to no release. ${aboutNoRelease}`}
        <button type="button" onClick={onLeave}>
          See every incident
        </button>
      </p>
    </section>
  );
}

function Answer({ reading }: { reading: Reading }): JSX.Element {
  if (!reading || "named" in reading) {
    return (
      <>
        <h3>{reading ? `${reading.named} is not modelled` : "Give a version, such as 3.5.9"}</h3>
        <p class="muted">
          Raftarium models {modelled}. You can paste an image’s tag, or what <code>etcd --version</code> or{" "}
          <code>consul version</code> prints.
        </p>
      </>
    );
  }
  const { product, version, bugs, caution } = reading.release;
  return (
    <>
      <h3>
        {product} {version}: {bugs.length > 0 ? count(bugs.length, "bug") : "no bug"} that Raftarium knows
      </h3>
      <p class="muted">
        Raftarium knows only the bugs that it can replay, so this release may have others.
        {bugs.some(({ since }) => since.length === 0) &&
          " A bug whose first release is not known is assumed to be this old."}
      </p>
      {caution && <p class="gallery-caution">{caution}</p>}
    </>
  );
}

/** A bug that has a switch and no story. */
function UntoldBug({ bug }: { bug: Bug }): JSX.Element {
  return (
    <li class="gallery-card gallery-untold">
      <strong>{bug.name}</strong>
      <p class="gallery-summary">
        {capitalised(bug.summary)}.<Versions bug={bug} isClaimed />
      </p>
      <p class="gallery-facts">It has no story to run.</p>
    </li>
  );
}
