import type { JSX } from "preact";

export function ColumnHeadings({ names }: { names: readonly string[] }): JSX.Element {
  return (
    <thead>
      <tr>
        {names.map((name, column) => (
          <th key={column} scope="col">
            {name}
          </th>
        ))}
      </tr>
    </thead>
  );
}

export type Fact = readonly [name: string, value: string | number | undefined];

/** A table with a name and a value in each row. A fact with no value is left out. */
export function FactsTable({ label, facts }: { label: string; facts: readonly Fact[] }): JSX.Element {
  return (
    <table class="facts" aria-label={label}>
      <tbody>
        {facts
          .filter(([, value]) => value !== undefined)
          .map(([name, value]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>{value}</td>
            </tr>
          ))}
      </tbody>
    </table>
  );
}
