import { useComputed } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { onPhone } from "../../session/media";
import type { Player } from "../../session/player";
import type { TerminalTab } from "../../session/terminal-tabs";
import { withoutStandIn } from "../../sources/stand-in";
import type { Block } from "../../state/terminals";
import { countUpTo } from "../../state/timed";
import { lazy } from "../shared/lazy";
import { identityOf, useCached } from "../shared/use-cached";
import { useSize } from "../shared/use-size";
import { Entered, Prompt } from "./prompt";
import "./terminal.css";

const mostBlocks = 1500;
const mostCharacters = 200_000;
/** Side by side, each terminal is at least this many pixels wide. */
const leastWidth = 300;

const TabBar = lazy(async () => (await import("./tabs")).TabBar);

interface TerminalProps {
  player: Player;
  /** It takes the focus when it appears, unless the reader has put that somewhere. */
  takesFocus?: boolean;
  /** It leaves out what was entered and printed up to this time. */
  since?: number;
  /** What the last command printed is a step's subject. */
  marksOutput?: boolean;
}

/** The run's terminals: the chosen one, and beside it as many of the others as fit. */
export function Terminal(props: TerminalProps): JSX.Element {
  const { terminals } = props.player;
  const [screens, { width }] = useSize<HTMLDivElement>();
  const { all } = terminals;
  const room = onPhone.value ? 1 : Math.max(Math.floor(width / leastWidth), 1);
  const byPreference = new Set([...terminals.recent.value, ...all.map(({ number }) => number)]);
  const shown = [...byPreference].slice(0, terminals.sideBySide.value ? room : 1);
  return (
    <>
      {all.length > 1 && <TabBar player={props.player} shown={shown} hasRoom={room > 1} />}
      <div class="screens" ref={screens}>
        {all
          .filter(({ number }) => shown.includes(number))
          .map((tab) => (
            <Screen key={tab.number} {...props} tab={tab} isAlone={all.length === 1} isNumbered={shown.length > 1} />
          ))}
      </div>
    </>
  );
}

interface ScreenProps extends TerminalProps {
  tab: TerminalTab;
  /** The run has no other terminal. */
  isAlone: boolean;
  /** Another terminal stands beside it. */
  isNumbered: boolean;
}

function Screen({ player, tab, isAlone, isNumbered, takesFocus, since, marksOutput }: ScreenProps): JSX.Element {
  const { history, time } = player.scene.value;
  const { terminals } = player;
  const { number, firstBlock } = tab;
  const isChosen = number === terminals.chosen;
  const wantsFocus = number === terminals.wantsFocus.value;
  terminals.seenAt.set(number, time);
  // A change of size draws it again, and so keeps the last line in sight.
  const [screen, size] = useSize<HTMLDivElement>();
  const input = useRef<HTMLTextAreaElement>(null);
  const following = useRef(true);
  const lastScroll = useRef({ top: 0, size: "" });
  const follow = (): void => {
    if (!screen.current || !following.current) return;
    screen.current.scrollTop = screen.current.scrollHeight;
    const { scrollTop, scrollHeight, clientHeight } = screen.current;
    lastScroll.current = { top: scrollTop, size: `${scrollHeight} ${clientHeight}` };
  };
  const all = history.terminals.blocksOf(number);
  const count = countUpTo(all, time);
  const output = useCached(() => {
    const blocks = lastOf(all, firstBlock, count).filter(({ t }) => since === undefined || t > since);
    const isMarked = marksOutput && number === 1;
    const lastCommand = isMarked ? blocks.findLastIndex(({ type }) => type === "command") : blocks.length;
    const hasStandIn = withoutStandIn(player.inputs.peek()[0]) !== undefined;
    return blocks.map((block, index) => (
      <Piece key={block} block={block} isSubject={index > lastCommand} hasStandIn={hasStandIn} />
    ));
  }, [identityOf(history), firstBlock, count, since, marksOutput]);
  // Following forces a layout, which is too dear for every scene.
  useLayoutEffect(follow, [output, size, player.terminal.value]);
  useLayoutEffect(() => {
    const isFree = takesFocus && isChosen && document.activeElement === document.body;
    if (isFree) input.current?.focus({ preventScroll: true });
  }, []);
  useLayoutEffect(() => {
    if (!wantsFocus) return;
    terminals.wantsFocus.value = undefined;
    input.current?.focus({ preventScroll: true });
  }, [wantsFocus]);

  return (
    <>
      {/* biome-ignore lint/a11y: a click is only a shortcut to the input, which the keyboard reaches anyway */}
      <div
        class="screen"
        ref={screen}
        data-chosen={isChosen}
        data-number={isNumbered ? number : undefined}
        onFocusIn={() => terminals.choose(number)}
        onClick={() => getSelection()?.isCollapsed && input.current?.focus({ preventScroll: true })}
        onInput={() => player.simulation?.warmUp()}
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          // New output and a change of size scroll it too. Only a move upwards with neither is the reader's.
          const { top, size } = lastScroll.current;
          const stayed = following.current && (scrollTop >= top || size !== `${scrollHeight} ${clientHeight}`);
          following.current = stayed || scrollHeight - scrollTop - clientHeight < 24;
        }}
      >
        <div role="log" aria-label={isAlone ? "Output" : `Output of terminal ${number}`}>
          {output}
        </div>
        <Prompt
          player={player}
          tab={tab}
          name={isAlone ? "Terminal" : `Terminal ${number}`}
          input={input}
          onEdit={() => {
            following.current = true;
            follow();
          }}
        />
      </div>
    </>
  );
}

/** What the chosen terminal is doing, for the bar above it, with the buttons that stop it and open a second one. */
export function TerminalStatus({ player }: { player: Player }): JSX.Element {
  const { terminals } = player;
  const { number, busy } = terminals.get(terminals.chosen);
  const isAlone = terminals.all.length === 1;
  const hint = useComputed(() => (player.capabilities.canBranch ? hintAtCursor(player) : hintAtEnd(player))).value;
  return (
    <>
      <span class="terminal-hint">{hint}</span>
      {/* With several terminals it stays, so that the tabs below do not move as the reader changes between them. */}
      {(busy || !isAlone) && (
        <button type="button" disabled={!busy} onClick={() => void terminals.press(number, { op: "interrupt" })}>
          Ctrl-C
        </button>
      )}
      {player.capabilities.hasTerminals && isAlone && (
        <button type="button" onClick={() => terminals.choose(2, true)}>
          New terminal
        </button>
      )}
    </>
  );
}

/** The hint where input is given at the cursor, and the clock is the page's. */
function hintAtCursor(player: Player): string {
  const { busy, waiting, reading } = player.terminals.get(player.terminals.chosen);
  if (waiting) return "Reading your input; the clock waits. Ctrl-D ends it.";
  if (reading && player.playing.value) return "Reading your input. Ctrl-D ends it.";
  if (busy) return player.playing.value ? "Running…" : "Paused. Press Play to go on.";
  return player.cursor.value < player.end.value ? "In the past. A command starts a branch." : "";
}

/** The hint where input acts on the present, wherever the cursor is. */
function hintAtEnd(player: Player): string {
  const { busy, waiting } = player.terminal.value;
  const { isReal } = player.capabilities;
  const remote = player.source.remote?.value;
  if (remote?.connected === false) return "Not connected.";
  if (waiting) return "Reading your input. Ctrl-D ends it.";
  if (busy) return isReal ? "Running on the real cluster…" : "Running…";
  if (!player.following.value) return "In the past. A command acts on the present.";
  return isReal ? `Commands ${remote?.allowsWrites ? "change" : "read"} the real cluster.` : "";
}

/** As many of the blocks from `first` up to a count as are worth drawing. */
function lastOf(blocks: readonly Block[], first: number, count: number): Block[] {
  let [from, characters] = [count, 0];
  while (from > Math.max(count - mostBlocks, first) && characters < mostCharacters)
    characters += blocks[--from]?.text.length ?? 0;
  // The command that printed them stays in sight.
  return blocks.slice(from > first && blocks[from - 1]?.type === "command" ? from - 1 : from, count);
}

/** etcd logs to standard error. Lines that only inform should not look like a failure. */
function isCalmLog(text: string): boolean {
  return text.startsWith('{"level":"info"') && !/^(?!\{"level":"info")./m.test(text);
}

interface PieceProps {
  block: Block;
  isSubject: boolean;
  /** The run has the cluster that the playground opened with. */
  hasStandIn: boolean;
}

function Piece({ block, isSubject, hasStandIn }: PieceProps): JSX.Element {
  const cut = block.text.length - mostCharacters;
  const text = cut > 0 ? `… ${cut} characters not shown …\n${block.text.slice(cut)}` : block.text;
  if (block.type === "output")
    return (
      <span class={isCalmLog(text) ? "stdout" : block.stream} data-subject={isSubject ? "output" : undefined}>
        {text}
      </span>
    );
  if (block.type === "notice")
    return (
      <p class="terminal-notice" role="note" data-kind={block.kind}>
        <b>{block.kind === "hint" ? "Hint" : "Assumed"}</b> {text}
        {hasStandIn && block.wantsOwnCluster && (
          <>
            {" "}
            To let the command make its own cluster, <a href="#playground=empty">start with none</a>. This run stays in
            My runs.
          </>
        )}
      </p>
    );
  return <Entered text={text} host={block.host} note={block.action ? "meanwhile" : undefined} />;
}
