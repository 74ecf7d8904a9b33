/** Starts the name of each lock and staging directory that the command line creates beside or inside an output. */
export const WORK_DIRECTORY_PREFIX = ".gramscope-tmp-";

/** Whether `path` is metadata from a file manager, Git or a Gramscope command. */
export function isSystemFile(path: string): boolean {
  if (`/${path}`.includes(`/${WORK_DIRECTORY_PREFIX}`)) return true;
  return /(^|\/)(\.git\/|__MACOSX\/|\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$)/.test(path);
}

/** Removes the common root directory, so that its name does not affect the study. */
export function stripRootDirectory<File extends { path: string }>(files: File[]): File[] {
  const rootPrefix = /^[^/]*\//.exec(files[0]?.path ?? "")?.[0];
  if (!rootPrefix || !files.every(({ path }) => path.startsWith(rootPrefix))) return files;
  return files.map((file) => ({ ...file, path: file.path.slice(rootPrefix.length) }));
}
