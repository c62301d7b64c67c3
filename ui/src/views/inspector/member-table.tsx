import type { ComponentChildren, JSX } from "preact";
import type { MemberState } from "../../state/world";

const mostThatFit = 5;

interface MemberTableProps {
  label: string;
  corner: string;
  members: MemberState[];
  children: ComponentChildren;
}

/** A table with a column for each member. */
export function MemberTable({ label, corner, members, children }: MemberTableProps): JSX.Element {
  const scrolls = members.length > mostThatFit;
  return (
    <>
      <div class="sideways" tabIndex={members.length > 3 ? 0 : undefined}>
        <table
          aria-label={label}
          class={members.length > 3 ? "crowded" : undefined}
          style={{ "--members": members.length }}
        >
          <thead>
            <tr>
              <th scope="col">{corner}</th>
              {members.map(({ name }) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          {children}
        </table>
      </div>
      {scrolls && <p class="footnote">Scroll sideways for all {members.length} members →</p>}
    </>
  );
}
