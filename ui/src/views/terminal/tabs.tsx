// What a run with one terminal does without. It is fetched when it is first needed.
import type { JSX, TargetedKeyboardEvent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { byTouch } from "../../session/media";
import type { Player } from "../../session/player";
import type { TerminalTab } from "../../session/terminal-tabs";
import { countUpTo } from "../../state/timed";
import { clip } from "../../state/words";
import { keepFocus } from "./focus";
import "./tabs.css";

interface TabBarProps {
  player: Player;
  /** The numbers of the terminals that are on show. */
  shown: number[];
  /** Two terminals would fit side by side. */
  hasRoom: boolean;
}

/** A tab for each terminal, and the buttons that open, close and arrange them. */
export function TabBar({ player, shown, hasRoom }: TabBarProps): JSX.Element {
  const { terminals } = player;
  const { all, chosen, unused, sideBySide } = terminals;
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // scrollIntoView would also scroll a page that embeds the player.
    const tab = list.current?.querySelector<HTMLElement>("[aria-selected=true]");
    if (tab) list.current?.scrollTo({ left: tab.offsetLeft + tab.offsetWidth / 2 - list.current.clientWidth / 2 });
  }, [chosen, all.length]);

  const close = (): void => {
    void terminals.close(chosen);
    terminals.choose(terminals.chosen, !byTouch.value);
  };
  const onKeyDown = (event: TargetedKeyboardEvent<HTMLElement>): void => {
    const place = all.findIndex(({ number }) => number === chosen);
    const wanted = { ArrowRight: place + 1, ArrowLeft: place + all.length - 1, Home: 0, End: all.length - 1 }[
      event.key
    ];
    if (event.key === "Delete") close();
    else if (event.key === "Enter") terminals.choose(chosen, true);
    else if (wanted === undefined) return;
    else {
      const next = event.currentTarget.children[wanted % all.length] as HTMLElement;
      next.focus();
      next.click();
    }
    event.preventDefault();
  };
  return (
    <div class="terminal-bar">
      <div ref={list} class="terminal-tabs" role="tablist" aria-label="Terminals" onKeyDown={onKeyDown}>
        {all.map((tab) => (
          <Tab key={tab.number} player={player} tab={tab} isShown={shown.includes(tab.number)} />
        ))}
      </div>
      <button
        type="button"
        class="terminal-new"
        aria-label="New terminal"
        disabled={unused === undefined}
        onClick={() => unused && terminals.choose(unused, true)}
      >
        +
      </button>
      {hasRoom && (
        <button type="button" onClick={() => (sideBySide.value = !sideBySide.value)}>
          {sideBySide.value ? "One at a time" : "Side by side"}
        </button>
      )}
      <button type="button" disabled={chosen === 1} onClick={close}>
        Close{chosen > 1 && ` ${chosen}`}
        <span class="unseen">{chosen > 1 ? ", the chosen terminal" : ": the first terminal stays open"}</span>
      </button>
    </div>
  );
}

function Tab({ player, tab, isShown }: { player: Player; tab: TerminalTab; isShown: boolean }): JSX.Element {
  const { terminals } = player;
  const { history, time } = player.scene.value;
  const { number, host, command, firstBlock } = tab;
  const blocks = history.terminals.blocksOf(number);
  const count = countUpTo(blocks, time);
  const hasNews = !isShown && count > firstBlock && (blocks[count - 1]?.t ?? 0) > (terminals.seenAt.get(number) ?? 0);
  const isChosen = number === terminals.chosen;
  return (
    <button
      type="button"
      role="tab"
      aria-selected={isChosen}
      tabIndex={isChosen ? 0 : -1}
      // The arrow keys click with no count of presses, and must leave the focus among the tabs.
      onClick={({ detail }) => terminals.choose(number, detail > 0 && !byTouch.value)}
    >
      <span class={host || command ? "unseen" : "word"}>Terminal </span>
      {number}
      {host && (
        <span>
          <span class="unseen"> on</span> {clip(host, 20)}
        </span>
      )}
      {command && (
        <code>
          <span class="unseen"> running</span> {clip(command.split("\n", 1).join(""), 18)}
        </code>
      )}
      {hasNews && (
        <b>
          {" "}
          new<span class="unseen"> output</span>
        </b>
      )}
    </button>
  );
}

interface OfferProps {
  /** The terminal that is offered. */
  spare: number;
  /** The prompt holds a command, which Enter would run there. */
  hasText: boolean;
  onShow: () => void;
  onAccept: () => void;
  onQueue: () => void;
}

/** Offers another terminal to a reader who types into one that is busy. */
export function Offer({ spare, hasText, onShow, onAccept, onQueue }: OfferProps): JSX.Element {
  useLayoutEffect(onShow, [hasText]);
  return (
    <div class="terminal-offer">
      <span role="status">
        {hasText
          ? `This terminal is busy, so Enter runs this in terminal ${spare}.`
          : "That waits for this command to end."}
      </span>
      <button type="button" onMouseDown={keepFocus} onClick={onAccept}>
        {hasText ? `Run in terminal ${spare}` : "Use another terminal"}
      </button>
      {hasText && (
        <button type="button" onMouseDown={keepFocus} onClick={onQueue}>
          Queue it here
        </button>
      )}
    </div>
  );
}
