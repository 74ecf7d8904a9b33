// Expands command-line paths into the files to import.
import { realpath } from "node:fs/promises";
import { basename, dirname, extname, relative, resolve, sep } from "node:path";
import type { ImportOptions } from "../../importers/import";
import { type ImportFile, isStudyInput } from "../../importers/inputs";
import { usesLogPaths } from "../../importers/merge/merge-sources";
import { matchesTableName } from "../../importers/tables/rules";
import { isSourceUrl } from "../../sources/location";
import { MANIFEST_FILE } from "../../study/manifest";
import type { StudyConfig } from "../../study/config-schema";
import { toSlug } from "../../util/format";
import { type FileEntry, type WalkedInput, createInputFile, statPath, walkInputs } from "./files";
import { describeInputLayout, findCommonDirectory, toRelativePath } from "./input-paths";

export interface ImportInputs extends Pick<ImportOptions, "title" | "parentDirectories" | "baseDirectory"> {
  files: ImportFile[];
}

interface ListInputsOptions {
  /** An input only when `paths` names it, and not when it is merely inside an input directory. So is `configPath`. */
  outputPath?: string;
  configPath?: string;
  setup?: StudyConfig;
}

/** Each of `paths` is a local path or a source URL, which is downloaded. */
export async function listInputs(paths: string[], options: ListInputsOptions): Promise<ImportInputs> {
  const urls = [...new Set(paths.filter(isSourceUrl))].sort();
  if (urls.length === 0) return listLocalInputs(paths, options);
  const { downloadListing, listSourceUrl } = await import("./sources");
  const localPaths = paths.filter((path) => !isSourceUrl(path));
  const inputs = await listLocalInputs(localPaths, options);
  const titles = localPaths.length > 0 ? [inputs.title] : [];
  for (const url of urls) {
    const listing = await listSourceUrl(url);
    // Among other inputs, a source is a directory that is named by its title.
    const usedNames = new Set(inputs.files.map(({ path }) => path.split("/")[0]));
    let name = toSlug(listing.title);
    for (let suffix = 2; usedNames.has(name); suffix++) name = `${toSlug(listing.title)}-${suffix}`;
    const prefix = localPaths.length + urls.length > 1 ? `${name}/` : "";
    const files = listing.files.map((file) => ({ ...file, path: prefix + file.path }));
    inputs.files = inputs.files.concat(await downloadListing({ ...listing, files }, options.setup));
    titles.push(listing.title);
  }
  return { ...inputs, title: titles.join(" + ") };
}

async function listLocalInputs(
  paths: string[],
  { outputPath, configPath, setup = {} }: ListInputsOptions,
): Promise<ImportInputs> {
  const realOutputPath = outputPath && (await realpath(outputPath));
  // Sorted, so that a directory comes before its contents and the order of the arguments has no effect.
  const sortedPaths = (await Promise.all(paths.map(resolveManifestPath))).sort((a, b) =>
    resolve(a) < resolve(b) ? -1 : 1,
  );
  const inputs = await walkInputs(sortedPaths, [realOutputPath, configPath && (await realpath(configPath))]);
  if (inputs.length === 0) return { files: [], title: basename(resolve()) };

  // The location of a study input must not affect the recorded paths of the logs.
  const studyInputs = new Set<WalkedInput>();
  for (const input of inputs) {
    const toRelativeFile = ({ location, size }: FileEntry): ImportFile =>
      createInputFile(location, toRelativePath(input.directory, location), size);
    if (inputs.length > 1 && (await isStudyInput(input.files.map(toRelativeFile)))) studyInputs.add(input);
  }
  const logInputs = inputs.filter((input) => !studyInputs.has(input));
  const layout = describeInputLayout(
    (logInputs.length > 0 ? logInputs : inputs).map(({ directory }) => directory),
    usesLogPaths(setup),
  );
  const commonRoot = findCommonDirectory(inputs.map(({ directory }) => directory));

  const namedPaths = sortedPaths.map((path) => resolve(path));
  const files = new Map<string, ImportFile>();
  const addFile = ({ location, size }: FileEntry, shortPath: string): void => {
    const fullPath = toRelativePath(commonRoot, location);
    // A table rule can name a longer path suffix, which the stored set-up then contains anyway.
    const ruleName = Object.keys(setup.tables ?? {}).find(
      (name) => matchesTableName(fullPath, name) && !matchesTableName(shortPath, name),
    );
    let path = ruleName ?? shortPath;
    for (let suffix = 2; files.has(path); suffix++) path = `${suffix}/${shortPath}`;
    const innermostInput = namedPaths.findLast((namedPath) =>
      (location + sep).startsWith(namedPath.endsWith(sep) ? namedPath : namedPath + sep),
    )!;
    const inputDepth = relative(innermostInput, location).split(sep).filter(Boolean).length;
    files.set(path, { ...createInputFile(location, path, size), fullPath, inputDepth });
  };
  for (const input of logInputs) {
    const prefix = layout.prefixes.get(input.directory)!;
    for (const file of input.files)
      addFile(file, [prefix, toRelativePath(input.directory, file.location)].filter(Boolean).join("/"));
  }

  let baseDirectory: string | undefined;
  for (const input of studyInputs) {
    const usedNames = new Set([...files.keys()].map((path) => path.split("/")[0].replace(/\.zip$/i, "")));
    const extension = input.path === input.directory ? "" : extname(input.path);
    const stem = basename(input.path, extension);
    let name = stem;
    for (let suffix = 2; usedNames.has(name); suffix++) name = `${stem}-${suffix}`;
    for (const file of input.files)
      addFile(file, extension ? name + extension : `${name}/${toRelativePath(input.path, file.location)}`);
    if ((await realpath(input.path)) === realOutputPath) baseDirectory = name;
  }

  const [firstPath] = files.keys();
  const title = files.size === 1 ? basename(firstPath, extname(firstPath)) : layout.title;
  return { files: [...files.values()], title, parentDirectories: layout.parentDirectories, baseDirectory };
}

/** Resolves the path of a study's study.json to its directory. */
async function resolveManifestPath(path: string): Promise<string> {
  const stats = await statPath(path);
  const isManifest = stats.isFile() && basename(path) === MANIFEST_FILE;
  return isManifest && (await isStudyInput([createInputFile(path, MANIFEST_FILE, stats.size)])) ? dirname(path) : path;
}
