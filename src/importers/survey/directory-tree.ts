// A tree of paths, and the `exclude` globs that a selection in it stands for.
import { groups, sum } from "d3-array";
import type { StudyConfig } from "../../study/config-schema";
import { compareText } from "../../util/format";
import { compileExclusions, isFilterRule } from "../mapping/file-selection";
import { escapeGlob } from "../mapping/glob";

export interface PathNode {
  name: string;
  /** A directory's ends in a slash. The root's is empty. */
  path: string;
  /** The files at or below it. */
  paths: string[];
  bytes: number;
  /** Directories first. Empty for a file. */
  children: PathNode[];
}

export function buildPathTree(files: { path: string; size: number }[], path = "", name = ""): PathNode {
  const isFile = path !== "" && !path.endsWith("/");
  const getChildName = (file: { path: string }): string => /^[^/]*\/?/.exec(file.path.slice(path.length))![0];
  const children = (isFile ? [] : groups(files, getChildName))
    .map(([childName, members]) => buildPathTree(members, path + childName, childName))
    .sort((a, b) => Number(b.children.length > 0) - Number(a.children.length > 0) || compareText(a.name, b.name));
  return { name, path, paths: files.map((file) => file.path), bytes: sum(files, ({ size }) => size), children };
}

/** `setup`, with the files of `node` included or excluded. Its own globs stay unless they exclude an included file. */
export function setNodeIncluded(setup: StudyConfig, root: PathNode, node: PathNode, isIncluded: boolean): StudyConfig {
  const fileCount = root.paths.length;
  const excludedPaths = new Set(root.paths.filter(compileExclusions(setup, fileCount)));
  for (const path of node.paths) {
    if (isIncluded) excludedPaths.delete(path);
    else excludedPaths.add(path);
  }
  const isRetained = (glob: string): boolean =>
    isIncluded
      ? !node.paths.some(compileExclusions({ sources: [{ exclude: [glob] }] }, fileCount))
      : !(node.children.length > 0 && glob.startsWith(escapeGlob(node.path)));
  const rules = (setup.sources ?? []).map((rule) =>
    isFilterRule(rule) && rule.exclude ? { ...rule, exclude: rule.exclude.filter(isRetained) } : rule,
  );
  const coveredPaths = new Set(root.paths.filter(compileExclusions({ sources: rules }, fileCount)));
  const listGlobs = ({ path, paths, children }: PathNode): string[] => {
    if (!paths.some((other) => excludedPaths.has(other) && !coveredPaths.has(other))) return [];
    if (path === "" || !paths.every((other) => excludedPaths.has(other))) return children.flatMap(listGlobs);
    // Without a slash, a glob would match at any depth.
    return [children.length > 0 ? `${escapeGlob(path)}**` : `${path.includes("/") ? "" : "/"}${escapeGlob(path)}`];
  };

  const exclusionRules = rules.filter((rule) => isFilterRule(rule) && rule.files === undefined);
  const exclude = [...exclusionRules.flatMap((rule) => rule.exclude ?? []), ...listGlobs(root)];
  const sources = [
    ...(exclude.length > 0 ? [{ exclude }] : []),
    ...rules.filter((rule) => !exclusionRules.includes(rule)),
  ];
  const { sources: _, ...otherKeys } = setup;
  return sources.length > 0 ? { ...otherKeys, sources } : otherKeys;
}
