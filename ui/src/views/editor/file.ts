export function isStory(name: string): boolean {
  return /\.(md|markdown)$/i.test(name);
}
