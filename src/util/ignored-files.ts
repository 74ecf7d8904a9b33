// The files of a repository that hold no results, by path alone.

const NON_DATA_EXTENSIONS = new Set(
  `py pyc pyi ipynb r rmd jl js jsx mjs cjs ts tsx svelte vue sh bash zsh bat ps1 c h cc cpp hpp rs go java kt rb php
  swift lua sql css scss html htm map wasm so dll j2 jinja jinja2 tf nix patch diff md mdx qmd rst tex bib sty bst cls
  pdf docx pptx yaml yml toml ini cfg conf lock cff typed png jpg jpeg gif svg webp ico eps mp3 mp4 mov woff woff2 ttf
  otf`.split(/\s+/),
);
const NON_DATA_NAME_PATTERN =
  /^((licen[cs]e|copying|notice|readme|changelog|authors)(-\w+)?(\.txt)?|codeowners|makefile|justfile|dockerfile.*|requirements.*\.txt|(package|package-lock|[jt]sconfig.*|pyrightconfig)\.json)$/i;
const TOOL_DIRECTORY_PATTERN = /^(node_modules|site-packages|__pycache__|\.?venv|\.ipynb_checkpoints|\.cache)$/;

/** Lower case, without the dot. Empty if the name has none. */
export function getExtension(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1].toLowerCase() ?? "";
}

/** Whether `path` is source code, documentation, an image or a project's configuration. */
export function isNonDataFile(path: string): boolean {
  return NON_DATA_EXTENSIONS.has(getExtension(path)) || NON_DATA_NAME_PATTERN.test(path.split("/").at(-1)!);
}

/** Whether `path` is a dotfile, or is below a tool's directory. Agents keep their logs in dot directories. */
export function isHiddenFile(path: string): boolean {
  const segments = path.split("/");
  const dotSegments = /\.(eval|jsonl)$/i.test(path) ? segments.slice(-1) : segments;
  return (
    dotSegments.some((name) => name.startsWith(".")) ||
    segments.slice(0, -1).some((name) => TOOL_DIRECTORY_PATTERN.test(name))
  );
}
