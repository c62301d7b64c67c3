/** Calls back at each frame, with the real milliseconds since the last, until the returned function is called. */
export function onEachFrame(callback: (elapsed: number) => void): () => void {
  let last = performance.now();
  let request = requestAnimationFrame(function onFrame(now) {
    request = requestAnimationFrame(onFrame);
    callback(Math.max(now - last, 0));
    last = now;
  });
  return () => cancelAnimationFrame(request);
}
