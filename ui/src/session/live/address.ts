// `raftarium up` serves the page at a port of its own, so a link to that address dies with the run.
import { keep, recall } from "../storage";

/** Where `raftarium serve` listens unless it is told otherwise. */
const servedAddress = "http://127.0.0.1:8642/";

/** The tab remembers this, since it may go on to a private copy and be reloaded there. */
export function noteServedByUp(): void {
  keep("sessionStorage", "servedByUp", true);
}

/** The same link at the address of `raftarium serve`, if this page's own address will not last. */
export function lastingLink(link: string): string | undefined {
  return recall("sessionStorage", "servedByUp") ? servedAddress + new URL(link).hash : undefined;
}
