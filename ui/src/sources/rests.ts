/** The later chunks of each recording. A first picture does without even their names. */
export const rests = import.meta.glob<string>("./*.rest.gz", {
  base: "../generated/recordings",
  query: "?url",
  import: "default",
  eager: true,
});
