import type { MessageEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import { sentAt } from "./address";
import { deliveryOf } from "./delivery";

/** Selects a message and pauses. One that has just landed is put back in flight, where it was seen. */
export function openMessage(player: Player, message: MessageEvent): void {
  player.setPlaying(false);
  player.selection.value = { message };
  if (deliveryOf(player.scene.value, message, player.cursor.value).state === "delivered") {
    void player.seek(sentAt(message) + Math.floor(message.flight / 2));
  }
}
