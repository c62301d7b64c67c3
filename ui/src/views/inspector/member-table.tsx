import type { ComponentChildren, JSX } from "preact";
import type { MemberState } from "../../state/world";

interface MemberTableProps {
  label: string;
  corner: string;
  members: MemberState[];
  children: ComponentChildren;
}

/** A table with a column for each member. */
export function MemberTable({ label, corner, members, children }: MemberTableProps): JSX.Element {
  return (
    <div class="sideways" tabIndex={members.length > 3 ? 0 : undefined}>
      <table aria-label={label}>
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
  );
}
