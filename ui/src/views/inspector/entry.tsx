import type { JSX } from "preact";
import type { AppliedEvent, EntryEvent, FindingEvent, Outcome, Step } from "../../generated/protocol";
import type { Scene } from "../../session/scene";
import { type Absence, resultOn } from "../../state/results";
import { briefError, capitalised, counterOf, listOf } from "../../state/words";
import type { MemberState } from "../../state/world";
import { AskedBy, Denial } from "./access";
import { MemberTable } from "./member-table";

interface EntryProps {
  scene: Scene;
  entry: EntryEvent;
  members: MemberState[];
  findings: FindingEvent[];
}

const deniedCell: [text: string, tone: string] = ["✕ denied", "bad"];
const checkedAtApply =
  "Each member checks the user as it applies the entry. So the entry has a place in the log, and changes nothing.";

function splitOver(entry: EntryEvent, findings: FindingEvent[]): FindingEvent | undefined {
  return findings.find(
    ({ check, cluster, index, repaired }) =>
      check === "agreement" && !repaired && cluster === entry.cluster && index === entry.index,
  );
}

export function EntryDetails(props: EntryProps): JSX.Element {
  const { entry, findings } = props;
  return (
    <>
      <p class="eyebrow">
        Entry {entry.index} · term {entry.term}
        {entry.steps && ` · ${entry.kind}`}
      </p>
      <h2>{splitOver(entry, findings) ? "Same entry, different results" : titleOf(entry)}</h2>
      {!entry.steps && <p class="summary">{entry.text}</p>}
      {!!entry.request && entry.kind !== "login" && <AskedBy user={entry.user} />}
      <EntryResults {...props} />
    </>
  );
}

/** What each member did with an entry. In brief, it has no heading above it, and only the rows that tell something. */
export function EntryResults(props: EntryProps & { brief?: { hasRevision: boolean } }): JSX.Element {
  const { scene, entry, members, findings, brief } = props;
  const split = splitOver(entry, findings);
  const results = members.map((member) => ({
    name: member.name,
    result: resultOn(scene.history, scene.time, entry, member),
  }));
  if (!brief && entry.steps && scene.time >= entry.t && results.every(({ result }) => result === "absent")) {
    return <p class="summary">No member's log holds this entry any more.</p>;
  }
  const skippers = results.filter(({ result }) => result === "skipped").map(({ name }) => name);
  const denials = new Set(results.flatMap(({ result }) => (typeof result === "string" ? [] : (result.denied ?? []))));
  const row = (heading: JSX.Element, show: (applied: AppliedEvent) => [text: string, tone?: string]): JSX.Element => {
    const cells = results.map(({ name, result }) => {
      const [text, tone = ""] = typeof result === "string" ? describeAbsence(result) : show(result);
      return { name, text, tone };
    });
    const varies = cells.some(({ text }) => text !== cells[0]?.text);
    return (
      <tr>
        {heading}
        {cells.map(({ name, text, tone }) => (
          <td key={name} class={varies && split?.members?.includes(name) ? "odd" : tone}>
            {text}
          </td>
        ))}
      </tr>
    );
  };
  const isTransaction = entry.steps?.some(({ kind }) => kind === "branch");

  // Whether a client waited matters only to a transaction's reads.
  const hasReads = entry.steps?.some(({ text }) => text.startsWith("get "));

  return (
    <>
      <MemberTable label="Result on each member" corner={brief ? `Entry ${entry.index}` : "Step"} members={members}>
        <tbody>
          {entry.steps?.map(
            (step, position) =>
              !(brief && step.kind === "branch") &&
              row(<StepHeading step={step} />, ({ denied, outcomes }) =>
                denied ? deniedCell : describe(step, outcomes?.[position]),
              ),
          )}
          {!entry.steps &&
            row(<th scope="row">Result</th>, ({ denied, error }) =>
              denied ? deniedCell : error ? [`✕ ${briefError(error)}`, "bad"] : ["applied", "good"],
            )}
          {(!brief || brief.hasRevision) &&
            row(<th scope="row">{counterOf(members[0]?.product)} after</th>, ({ store }) => [String(store.revision)])}
          {isTransaction &&
            (!brief || hasReads) &&
            row(<th scope="row">Client waiting</th>, ({ waiting }) => [waiting ? "yes" : "no"])}
        </tbody>
      </MemberTable>
      {[...denials].map((why) => (
        <Denial key={why} why={why} where={brief ? undefined : checkedAtApply} />
      ))}
      {!brief && skippers.length > 0 && (
        <p class="footnote">
          Skipped by {listOf(skippers)}: the store on disk counted this entry as applied, and never had its effect.
        </p>
      )}
    </>
  );
}

function describeAbsence(absence: Absence): [text: string, tone: string] {
  return absence === "skipped" ? ["✕ skipped", "bad"] : [absence, "muted"];
}

function titleOf({ steps, kind, label }: EntryEvent): string {
  if (!steps) return capitalised(kind);
  return steps.length > 1 ? "What each member did" : label;
}

function StepHeading({ step: { kind, depth = 0, text } }: { step: Step }): JSX.Element {
  return (
    <th scope="row" style={{ paddingLeft: `${4 + 10 * depth}px` }}>
      {kind === "branch" ? (
        "Branch"
      ) : (
        <code class="entry-step">
          {kind !== "op" && <span class="muted">{kind} </span>}
          {text}
        </code>
      )}
    </th>
  );
}

function describe(step: Step, outcome: Outcome | undefined): [text: string, tone?: string] {
  switch (outcome?.result) {
    case "true":
      return ["✓ true", "good"];
    case "false":
      return ["✕ false"];
    case "failed":
      return [`✕ ${step.text.startsWith("get ") ? "checked: " : ""}${outcome.detail}`, "bad"];
    case "written":
    case "deleted":
    case "executed":
      return [outcome.detail ? `${outcome.result}: ${outcome.detail}` : outcome.result, "good"];
    case "dropped":
      return ["dropped", "warn"];
    case "skipped":
    case undefined:
      return ["not run", "muted"];
    default:
      return [outcome?.result ?? ""];
  }
}
