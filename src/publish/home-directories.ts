/** Backslashes multiply in nested JSON. The scan runs before unescaping too, since `\nina` reads as an escape. */
const HOME_DIRECTORY =
  /(?:[A-Za-z]:(?:\\{1,16}|\/)[Uu]sers(?:\\{1,16}|\/)|\/(?:home|Users)\/)[\p{L}\p{N}_][\p{L}\p{N}_.@-]{0,63}/gu;
const SHARED_DIRECTORY = /[\\/](?:Shared|Public|Default|All|linuxbrew)$/;
const MAX_PREFIX_LENGTH = 200;

/** Returns the Unix, macOS and Windows home directories in `text`. They name the author's accounts. */
export function findHomeDirectories(text: string): string[] {
  if (!/home\/|sers[\\/]/.test(text)) return [];
  return [...text.matchAll(HOME_DIRECTORY)].flatMap(({ 0: match, index }) => {
    const directory = match.replace(/\\+/g, "\\").replace(/\.+$/, "");
    const precedingText = text.slice(Math.max(0, index - MAX_PREFIX_LENGTH), index);
    const pathPrefix = precedingText.split(/\\+[nt]|[\s"'`=(,<>[]/).at(-1)!;
    // "src/home/index.ts" and "https://host/home/page" are not home directories; "/mnt/c/Users/ada" is.
    const isAbsolute = match[0] !== "/" || /(?:^|:)(?:\/[\w.-]+)*$|(?<!:\/)\/$|file:\/\/$/.test(pathPrefix);
    return isAbsolute && !SHARED_DIRECTORY.test(directory) ? [directory] : [];
  });
}
