export type Bytes = Uint8Array<ArrayBuffer>;

/** A study's file storage: a directory, a zip, a site or IndexedDB. */
export interface FileSource {
  /** Undefined if `path` does not exist. `version` is a cache-busting key. */
  read(path: string, version?: string): Promise<Bytes | undefined>;
}

export interface FileStore extends FileSource {
  write(path: string, bytes: Bytes): Promise<void>;
}

/** A user's input file. It is read in byte ranges, since logs can be larger than memory. */
export interface InputFile {
  /** Relative to the imported directory, with forward slashes. */
  path: string;
  size: number;
  read(start: number, end: number): Promise<Bytes>;
}

export function createMemoryStore(): FileStore & { files: Map<string, Bytes> } {
  const files = new Map<string, Bytes>();
  return {
    files,
    read: async (path) => files.get(path),
    write: async (path, bytes) => void files.set(path, bytes),
  };
}

/** Writes to `files`, and reads any other file from `base`. Each read returns a new buffer, which may be transferred. */
export function createOverlayStore(
  base: FileSource,
  files = new Map<string, Bytes>(),
): FileStore & { files: Map<string, Bytes> } {
  return {
    files,
    read: async (path, version) => files.get(path)?.slice() ?? base.read(path, version),
    write: async (path, bytes) => void files.set(path, bytes),
  };
}

/** The files under `directory`, which is empty or ends in a slash. */
export function createDirectorySource(files: InputFile[], directory: string): FileSource {
  const byPath = new Map(files.map((file) => [file.path, file]));
  return {
    async read(path) {
      const file = byPath.get(directory + path);
      return file?.read(0, file.size);
    },
  };
}

export function encodeJson(value: unknown): Bytes {
  return new TextEncoder().encode(JSON.stringify(value));
}
