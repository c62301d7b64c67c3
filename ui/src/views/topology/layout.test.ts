import { expect, test } from "vitest";
import { layOut } from "./layout";

test.each([340, 560, 740, 1200])("members stay inside their box and clear of each other at %i px", (width) => {
  for (let size = 1; size <= 9; size++) {
    const clusters = ["a", "b"].map((name) => ({ name, members: Array.from({ length: size }, (_, i) => name + i) }));
    const { boxes, seats } = layOut(clusters, { width, height: 250 });
    for (const [name, seat] of seats) {
      const box = boxes.get(name[0]);
      const margins = [seat.x - box.x, box.x + box.width - seat.x, seat.y - box.y, box.y + box.height - seat.y];
      expect(Math.min(...margins), `${name} of ${size}`).toBeGreaterThan(seat.radius);
      for (const other of seats.values()) {
        if (other !== seat) expect(Math.hypot(seat.x - other.x, seat.y - other.y)).toBeGreaterThan(2 * seat.radius + 6);
      }
    }
  }
});
