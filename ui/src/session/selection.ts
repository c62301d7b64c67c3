import type { MessageEvent } from "../generated/protocol";
import type { EntryId } from "../state/history";

/** The one thing that every view is following. */
export type Selection =
  | { entry: EntryId }
  | { member: string }
  | { route: string; pass?: number }
  | { message: MessageEvent }
  | { request: number };
