// Intercepts the file operations of this process. Import it before the code under test.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join, relative } from "node:path";

const OPERATIONS =
  "chmod cp lstat mkdir mkdtemp open readdir readFile realpath rename rm rmdir stat unlink utimes writeFile".split(" ");

let activeInterceptor;
let isInHook = false;

function runHook(name, path) {
  if (!activeInterceptor || isInHook || !String(path).startsWith(activeInterceptor.root)) return;
  isInHook = true;
  try {
    activeInterceptor.hook(name, String(path));
  } finally {
    isInHook = false;
  }
}

for (const name of OPERATIONS) {
  const [syncOriginal, asyncOriginal] = [fs[`${name}Sync`], fs.promises[name]];
  fs[`${name}Sync`] = Object.assign((...args) => {
    runHook(name, args[0]);
    return syncOriginal(...args);
  }, syncOriginal);
  fs.promises[name] = async (...args) => {
    runHook(name, args[0]);
    return asyncOriginal(...args);
  };
}
syncBuiltinESMExports();

/** Calls `hook` before each operation on a path below `root`. If it throws, the operation fails. */
export async function interceptFileOperations(root, hook, action) {
  activeInterceptor = { root, hook };
  try {
    return await action();
  } finally {
    activeInterceptor = undefined;
  }
}

export function createSystemError(code) {
  return Object.assign(new Error(`${code}: injected`), { code });
}

/** Each relative path with its content, or null for a directory. */
export function readTree(directory) {
  const entries = fs.readdirSync(directory, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [relative(directory, path), entry.isDirectory() ? null : fs.readFileSync(path, "latin1")];
  });
  return Object.fromEntries(entries.sort());
}

export function writeTree(directory, tree) {
  for (const [path, content] of Object.entries(tree)) {
    fs.mkdirSync(join(directory, content === null ? path : join(path, "..")), { recursive: true });
    if (content !== null) fs.writeFileSync(join(directory, path), content, "latin1");
  }
}

/** Backdates each lock's mtime, so that it is stale. */
export function expireLocks(directory) {
  for (const name of fs.readdirSync(directory)) if (name.endsWith(".lock")) fs.utimesSync(join(directory, name), 0, 0);
}
