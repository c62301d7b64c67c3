import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** A cell's place: its row from 0, and the last index of its column. */
export interface Place {
  row: number;
  column: number;
}

interface Roving {
  table: RefObject<HTMLTableElement | null>;
  /** The cell that last had the focus. */
  last: Place | undefined;
  onKeyDown: (event: KeyboardEvent) => void;
  onClickCapture: (event: MouseEvent) => void;
  onFocusIn: (event: FocusEvent) => void;
}

function placeOf({ dataset }: HTMLElement): Place {
  return { row: Number(dataset.row), column: Number(dataset.column) };
}

function cellsIn(table: HTMLElement | null): HTMLElement[] {
  return [...(table?.querySelectorAll<HTMLElement>("[data-row]") ?? [])];
}

/** The cell that a key leads to, of those that are drawn. Up and down, that is the nearest in the next row with any. */
function targetOf(key: string, from: Place, cells: HTMLElement[]): HTMLElement | undefined {
  const inRow = (row: number | undefined): HTMLElement[] => cells.filter((cell) => placeOf(cell).row === row);
  const away = (cell: HTMLElement): number => Math.abs(placeOf(cell).column - from.column);
  const nearest = (row: number | undefined) => inRow(row).sort((a, b) => away(a) - away(b))[0];
  const rows = cells.map((cell) => placeOf(cell).row);
  const targets: Record<string, HTMLElement | undefined> = {
    ArrowLeft: inRow(from.row).findLast((cell) => placeOf(cell).column < from.column),
    ArrowRight: inRow(from.row).find((cell) => placeOf(cell).column > from.column),
    ArrowUp: nearest(rows.findLast((row) => row < from.row)),
    ArrowDown: nearest(rows.find((row) => row > from.row)),
    Home: inRow(from.row)[0],
    End: inRow(from.row).at(-1),
  };
  return targets[key];
}

/**
 * Moves the focus among a grid's cells with the arrow keys, so that they are one stop for Tab. At the left or right
 * edge it calls `reveal`, which brings the neighbouring cell into the grid and returns its place, if there is one.
 */
export function useRoving(reveal: (from: Place, by: 1 | -1) => Place | undefined): Roving {
  const table = useRef<HTMLTableElement>(null);
  const [last, setLast] = useState<Place>();
  const awaited = useRef<Place>(undefined);
  useLayoutEffect(() => {
    const { row, column = 0 } = awaited.current ?? {};
    awaited.current = undefined;
    if (row === undefined) return;
    cellsIn(table.current)
      .find((cell) => placeOf(cell).row === row && placeOf(cell).column >= column)
      ?.focus();
  });
  return {
    table,
    last,
    onClickCapture({ target }) {
      // A fold is replaced by its entries, and the last of those takes over the focus.
      if (target instanceof HTMLElement && target.ariaExpanded === "false") awaited.current = placeOf(target);
    },
    onFocusIn({ target }) {
      if (target instanceof HTMLElement && target.dataset.row) setLast(placeOf(target));
    },
    onKeyDown(event) {
      const { target, key } = event;
      if (!(target instanceof HTMLElement) || !target.dataset.row || !/^(Arrow|Home$|End$)/.test(key)) return;
      event.preventDefault();
      event.stopPropagation();
      const next = targetOf(key, placeOf(target), cellsIn(table.current));
      if (next) next.focus();
      else if (key === "ArrowLeft") awaited.current = reveal(placeOf(target), -1);
      else if (key === "ArrowRight") awaited.current = reveal(placeOf(target), 1);
    },
  };
}
