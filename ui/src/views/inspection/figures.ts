/** A count with its noun, and commas between its thousands. */
export function amount(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
