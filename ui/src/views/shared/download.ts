/** Has the browser save a file. */
export function download(name: string, content: BlobPart): void {
  const link = document.createElement("a");
  // With a text type, some browsers add ".txt" to the name.
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
