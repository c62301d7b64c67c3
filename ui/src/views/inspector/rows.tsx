import type { JSX } from "preact";
import { useState } from "preact/hooks";

const firstRows = 5;
const moreRows = 100;

/** The first items of a long table, and a row that offers more if there are any. */
export function useRows<Item>(
  items: readonly Item[],
  columns: number,
  first = firstRows,
): [shown: Item[], more: JSX.Element | null, isOpened: boolean] {
  const [limit, setLimit] = useState(first);
  const more =
    items.length > limit ? (
      <tr>
        <td colSpan={columns}>
          <button type="button" class="more" onClick={() => setLimit(limit + moreRows)}>
            Show more ({items.length - limit} left)
          </button>
        </td>
      </tr>
    ) : null;
  return [items.slice(0, limit), more, limit > first];
}
