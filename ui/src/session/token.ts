import { keep, recall } from "./storage";

let held: string | undefined;

/** The bridge's token, if this tab has been given one. */
export function bridgeToken(): string | undefined {
  const kept = held ?? recall("sessionStorage", "bridge");
  return typeof kept === "string" ? kept : undefined;
}

/** Whether a fragment is `bridge` or `bridge=TOKEN`. The token is kept for this tab, so the address need not hold it. */
export function takeBridgeFragment(fragment: string): boolean {
  const [matched, token] = /^bridge(?:=(.*))?$/s.exec(fragment) ?? [];
  if (token) {
    held = token;
    keep("sessionStorage", "bridge", token);
  }
  return matched !== undefined;
}
