import type { ComponentChildren, JSX } from "preact";
import type { MemberState } from "../../state/world";
import { ColumnHeadings } from "../shared/tables";

const mostThatFit = 5;

interface MemberTableProps {
  label: string;
  corner: string;
  members: MemberState[];
  /** The headings of the columns, if they are not the members' names. */
  headings?: string[];
  children: ComponentChildren;
}

/** A table with a column for each member. */
export function MemberTable({ label, corner, members, headings, children }: MemberTableProps): JSX.Element {
  const scrolls = members.length > mostThatFit;
  return (
    <>
      <div class="sideways" tabIndex={members.length > 3 ? 0 : undefined}>
        <table
          aria-label={label}
          class={members.length > 3 ? "crowded" : undefined}
          style={{ "--members": members.length }}
        >
          <ColumnHeadings names={[corner, ...(headings ?? members.map(({ name }) => name))]} />
          {children}
        </table>
      </div>
      {scrolls && <p class="footnote">Scroll sideways for all {members.length} members →</p>}
    </>
  );
}
