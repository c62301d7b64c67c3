import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { FindingEvent } from "../../generated/protocol";
import { clip, counterOf } from "../../state/words";
import type { MemberState } from "../../state/world";
import { MemberTable } from "./member-table";

const firstRows = 5;
const moreRows = 100;
const collator = new Intl.Collator("en", { numeric: true });

type Reading = (member: MemberState) => string | number | undefined;

export function Keys({ members, findings }: { members: MemberState[]; findings: FindingEvent[] }): JSX.Element {
  const [limit, setLimit] = useState(firstRows);
  const varies = (read: Reading): boolean => new Set(members.map(read)).size > 1;
  const readerOf =
    (key: string): Reading =>
    ({ keys }) =>
      keys.get(key)?.value;
  const all = [...new Set(members.flatMap(({ keys }) => [...keys.keys()]))].sort(collator.compare);
  const differing = new Set(all.filter((key) => varies(readerOf(key))));
  const ordered = [...differing, ...all.filter((key) => !differing.has(key))];

  // A member can differ because it is wrong, or only because it has not caught up.
  const odd = findings.flatMap(({ members: named = [], repaired }) => (repaired ? [] : named));
  const furthest = Math.max(...members.map(({ log }) => log?.applied ?? 0));
  const isBehind = ({ log }: MemberState): boolean => (log?.applied ?? 0) < furthest;
  const row = (heading: JSX.Element | string, read: Reading): JSX.Element => {
    const marked = varies(read);
    return (
      <tr>
        <th scope="row">{heading}</th>
        {members.map((member) => (
          <td
            key={member.name}
            class={!marked ? "" : odd.includes(member.name) ? "odd" : isBehind(member) ? "behind" : ""}
          >
            <code>{clip(String(read(member) ?? "—"), 80)}</code>
          </td>
        ))}
      </tr>
    );
  };
  const lagging = members.filter(isBehind).map(({ name }) => name);

  return (
    <>
      <h3 class="eyebrow">Keys · differences first</h3>
      <MemberTable label="Keys on each member" corner="Key" members={members}>
        <tbody>
          {ordered.slice(0, limit).map((key) => row(<code>{clip(key, 80)}</code>, readerOf(key)))}
          {(all.length === 0 || all.length > limit) && (
            <tr>
              <td colSpan={members.length + 1} class="muted">
                {all.length === 0 ? (
                  "No keys yet."
                ) : (
                  <button type="button" class="more" onClick={() => setLimit(limit + moreRows)}>
                    Show more ({all.length - limit} left)
                  </button>
                )}
              </td>
            </tr>
          )}
        </tbody>
        <tfoot>
          {row(counterOf(members[0]?.product), ({ store }) => store?.revision || undefined)}
          {members.some(({ store }) => store?.hash) && row("Hash", ({ store }) => store?.hash)}
        </tfoot>
      </MemberTable>
      {lagging.length > 0 && <p class="footnote">Behind the others, and shown in italics: {lagging.join(", ")}.</p>}
    </>
  );
}
