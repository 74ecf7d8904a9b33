import type { InputFile } from "../../util/files";

export interface PickedFile {
  path: string;
  file: File;
}

export function toInputFile({ path, file }: PickedFile): InputFile {
  return {
    path,
    size: file.size,
    read: async (start, end) => new Uint8Array(await file.slice(start, end).arrayBuffer()),
  };
}

export function fromFileList(files: FileList): PickedFile[] {
  return [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/** Call it during the drop event: the browser empties the list afterwards. */
export async function readDroppedFiles({ items, files }: DataTransfer): Promise<PickedFile[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return fromFileList(files);
  return (await Promise.all(entries.map(listEntryFiles))).flat();
}

async function listEntryFiles(entry: FileSystemEntry): Promise<PickedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const fileGroups: PickedFile[][] = [];
  // `readEntries` returns one batch at a time, and an empty one at the end.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return fileGroups.flat();
    fileGroups.push(...(await Promise.all(batch.map(listEntryFiles))));
  }
}
