import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Player } from "../../session/player";
import { Replay } from "../timeline/replay";
import "./dialog.css";

interface DialogProps {
  title: string;
  /** Called for Close, Escape and a click outside. The dialog stays until its owner removes it. */
  onClose(): void;
  class?: string;
  /** The player whose replay the dialog may wait for. The engine's download is shown in any dialog. */
  player?: Player;
  children: ComponentChildren;
}

/** A modal dialog, open while it is rendered. It fills a phone's screen. Its children are a column. */
export function Dialog({ title, onClose, class: extra = "", player, children }: DialogProps): JSX.Element {
  const frame = useRef<HTMLDialogElement>(null);
  // A selection that is dragged out of the dialog also ends in a click on it.
  const pressedOutside = useRef(false);
  useLayoutEffect(() => {
    const dialog = frame.current;
    dialog?.showModal();
    // Closing, unlike removal, gives the focus back to whatever had it.
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={frame}
      class={`dialog ${extra}`}
      // An id from useId could clash, as a question is rendered apart from the page.
      aria-label={title}
      onClose={({ currentTarget }) => currentTarget.isConnected && onClose()}
      onPointerDown={({ target }) => (pressedOutside.current = target === frame.current)}
      onClick={({ target }) => pressedOutside.current && target === frame.current && onClose()}
      // The page's shortcuts must not act behind it.
      onKeyDown={(event) => event.stopPropagation()}
    >
      <div class="dialog-bar">
        <h2>{title}</h2>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </div>
      <div class="dialog-body">{children}</div>
      <Replay player={player} />
    </dialog>
  );
}
