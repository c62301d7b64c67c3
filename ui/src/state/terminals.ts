import type { CommandEvent, NoticeEvent, OutputEvent, TraceEvent } from "../generated/protocol";
import { countUpTo, listIn } from "./timed";

/** A piece of what a terminal shows. */
export type Block = CommandEvent | OutputEvent | NoticeEvent;

/** How a terminal stands from a time on. */
export interface TerminalStanding {
  t: number;
  isOpen: boolean;
  /** Its blocks before this index belong to an earlier terminal with the same number. */
  firstBlock: number;
  /** The machine that it has logged in to. */
  host?: string;
  /** The command in the foreground. */
  command?: string;
  /** That command looks like one that runs until Ctrl-C. */
  isEndless?: boolean;
}

const unopened: TerminalStanding = { t: 0, isOpen: false, firstBlock: 0 };

/** What each terminal has shown and run, by its number. The first is 1. */
export class Terminals {
  /** Each start and end of a command, and each closing, in the terminals beside the first. */
  readonly extraActivity: TerminalStanding[] = [];
  private readonly blocks = new Map<number, Block[]>();
  private readonly standings = new Map<number, TerminalStanding[]>();

  add(event: TraceEvent): void {
    if (event.type === "command" || event.type === "output" || event.type === "notice")
      this.blocksOf(event.terminal ?? 1).push(event);
    if (!(event.type === "exit" || event.type === "hangup" || (event.type === "command" && !event.action))) return;
    const { t, terminal = 1 } = event;
    const standings = listIn(this.standings, terminal);
    const standing: TerminalStanding =
      event.type === "hangup"
        ? { t, isOpen: false, firstBlock: this.blocksOf(terminal).length }
        : { t, isOpen: true, firstBlock: standings.at(-1)?.firstBlock ?? 0, host: event.host };
    if (event.type === "command") {
      standing.command = event.text;
      standing.isEndless = looksEndless(event.text);
    }
    standings.push(standing);
    if (terminal > 1) this.extraActivity.push(standing);
  }

  blocksOf(terminal: number): Block[] {
    return listIn(this.blocks, terminal);
  }

  standingAt(terminal: number, time: number): TerminalStanding {
    const standings = listIn(this.standings, terminal);
    return standings[countUpTo(standings, time) - 1] ?? unopened;
  }
}

/** A command's program comes early, and the patterns below must not be run on a long here-document. */
const mostCharactersRead = 1000;
const programStart = /(^|[;&|\n])\s*(sudo +|\w+=\S* +)*(\S*\/)?/;
const endlessPrograms = [
  /etcd( +-|\s*($|[|>]|2>))/,
  /etcdctl( +(-\S+|\S*[$:/]\S*))* +(watch|elect|lease +keep-alive|lock( +-\S+)* +\S+( +-\S+)*\s*$)/,
  /consul( +(watch|monitor|agent)|-replicate|-template)/,
  /journalctl.* (-[a-z]*f|--follow)/,
  /while (true|:)/,
].map(({ source }) => new RegExp(programStart.source + source));
const wayOut = /(^|[^&>|])&($|[^&>])|\b(timeout |break\b|head\b)|-(once|help|version)\b/;

/**
 * Whether a command is of a kind that runs until Ctrl-C. Nobody can know that for sure, so this decides only how
 * fast the clock goes and what the page offers, and never what the run does.
 */
export function looksEndless(command: string): boolean {
  const text = command.slice(0, mostCharactersRead).replaceAll("\\\n", " ");
  return endlessPrograms.some((pattern) => pattern.test(text)) && !wayOut.test(text);
}
