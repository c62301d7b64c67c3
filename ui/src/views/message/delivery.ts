import type { CatchEvent, MessageEvent } from "../../generated/protocol";
import type { Scene } from "../../session/scene";
import { gateOf, sentAt } from "./address";

export interface Delivery {
  state: "unsent" | "flying" | "delivered" | "lost" | "held" | "released" | "dropped";
  /** When it was held, released or dropped. */
  at?: number;
  why?: string;
  /** What a rule for this one message will do when it arrives. */
  due?: "hold" | "drop";
}

type Catch = Pick<CatchEvent, "t" | "action" | "why">;

/** What stopped a message or let it go, in time order. */
function catchesOf({ history: { traffic } }: Scene, message: MessageEvent): Catch[] {
  const drop = traffic.hopOf(message)?.drop;
  return [...traffic.catchOf(message), ...(drop ? [{ ...drop, action: "drop" as const }] : [])];
}

const outcomes = { hold: "held", release: "released", drop: "dropped" } as const;

/** What had become of a message by a time. */
export function deliveryOf(scene: Scene, message: MessageEvent, now: number): Delivery {
  const sent = sentAt(message);
  if (now < sent) return { state: "unsent" };
  if (message.lost) return { state: "lost", why: message.kind === "heartbeat" ? message.why : undefined };
  const last = catchesOf(scene, message).findLast(({ t }) => t <= now);
  if (last) return { state: outcomes[last.action], at: last.t, why: last.why };
  if (now >= sent + message.flight) return { state: "delivered" };
  const rule = gateOf(scene.world, message)?.rules?.find(
    (rule) => rule.sent === sent && (rule.index ?? message.index) === message.index,
  );
  return { state: "flying", due: rule?.action };
}
