import { expect, test } from "vitest";
import { arrange } from "./federation";

const cases = [340, 560, 740, 1200].flatMap((width) => ["etcd", "consul"].map((product) => [product, width]));

test.each(cases)("%s members stay inside their box and clear of each other at %i px", (product, width) => {
  for (let size = 1; size <= 9; size++) {
    const clusters = ["a", "b", "c"].map((name) => ({
      name,
      product,
      members: Array.from({ length: size }, (_, i) => name + i),
    }));
    const { boxes, seats } = arrange(clusters, [{ route: "r", source: "b", destination: "a" }], { width, height: 250 });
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
