// Finds the files that hold a group's labels or prompts, and the key that selects a run's entry in them.
import { greatest, max } from "d3-array";
import type { AttachmentRule } from "../../study/source-schema";
import type { InputFile } from "../../util/files";
import { toColumnName } from "../../util/format";
import { isRecord } from "../../util/json";
import { AttachmentReader, listFileKeys } from "../mapping/attachments";
import { isJsonPath, isTablePath } from "../mapping/documents";
import { appendKey } from "../mapping/expression-syntax";
import { resolveAttachmentPath } from "../mapping/file-selection";
import { type Captures, compileGlob } from "../mapping/glob";
import type { FileGroup } from "./file-groups";
import type { FieldSection } from "./mapping-draft";
import { buildGlob, getDepth, listVaryingDirectories } from "./path-pattern";
import { type SampledLayout, proposeColumnUse } from "./run-layouts";
import { listSampleFields, sampleField } from "./sample-fields";

const MAX_TEMPLATES_PER_GROUP = 3;
const MAX_CANDIDATE_GROUPS = 30;
const MAX_KEY_FIELDS = 20;

interface SideFileTemplate {
  template: string;
  /** By the path of the mapped file. */
  filesByPath: Map<string, InputFile>;
}

export class SideFileFinder {
  private readonly reader = new AttachmentReader(() => {});
  private readonly capturesByPath: Map<string, Captures>;
  private readonly templates: SideFileTemplate[];

  /** `paths` are the files to map. */
  constructor(
    paths: string[],
    candidates: FileGroup[],
    private readonly inputs: Map<string, InputFile>,
  ) {
    const matchPath = compileGlob(buildGlob(paths, true));
    this.capturesByPath = new Map(paths.map((path) => [path, matchPath(path) ?? {}]));
    // The first file may be one that has no labels.
    const examplePaths = [paths[0], paths[paths.length >> 1], paths.at(-1)!];
    const templates = candidates
      .slice(0, MAX_CANDIDATE_GROUPS)
      .flatMap((candidate) => examplePaths.flatMap((path) => this.listTemplates(path, candidate.paths)));
    const attachedFiles = new Set<InputFile>();
    this.templates = [...new Set(templates)]
      .map((template) => this.resolveTemplate(template))
      .filter(({ filesByPath }) => filesByPath.size >= paths.length / 3)
      .map((template) => ({ template, distinctFiles: new Set(template.filesByPath.values()) }))
      .sort(
        (a, b) =>
          b.distinctFiles.size - a.distinctFiles.size || b.template.filesByPath.size - a.template.filesByPath.size,
      )
      // A template that names one member of a series, such as the first run's label, is dropped for the series.
      .filter(
        ({ distinctFiles }) =>
          distinctFiles.isDisjointFrom(attachedFiles) && [...distinctFiles].every((file) => attachedFiles.add(file)),
      )
      .map(({ template }) => template);
  }

  async listSections(layout: SampledLayout): Promise<FieldSection[]> {
    const sections: FieldSection[] = [];
    for (const { template, filesByPath } of this.templates) {
      const files = layout.samples.map(({ path }) => filesByPath.get(path));
      const paths = [...new Set([...filesByPath.values()].map(({ path }) => path))];
      const isOnePerRun = layout.run === "file" && paths.length === filesByPath.size;
      const keyed = await this.findKey(layout, files, template).catch(() => undefined);
      // A shared file with no key describes its own directory, or the one that its name captures.
      if (!keyed && (isTablePath(template) || (!template.includes("{") && /\w\//.test(template)))) continue;
      const values =
        keyed?.values ??
        (await Promise.all(files.map((file) => (file ? this.reader.read(file).catch(() => null) : null))));

      const stem = toColumnName(
        template
          .replace(/\{\w+\}|\.\w+$/g, "")
          .split("/")
          .findLast((text) => /\w/.test(text)) ?? "side_file",
      );
      const name = sections.some(({ attachment }) => attachment!.name === stem)
        ? `${stem}_${sections.length + 1}`
        : stem;
      const expression = appendKey("attached", name);
      const sampledFields = values.some(isRecord)
        ? listSampleFields(values, expression, 3)
        : [sampleField(values, expression, "Content", name)];
      const isLabelFile =
        Boolean(keyed) || (isOnePerRun && isJsonPath(template) && !/config|meta|param|setting|arg/i.test(name));
      const fields = sampledFields.filter(
        ({ field }) => ["value", "text"].includes(field.type) && field.label !== keyed?.rule.on,
      );
      // An unkeyed index of other runs' labels must not be read as this run's.
      if (keyed || isOnePerRun)
        for (const sampled of fields) sampled.field.use = proposeColumnUse(sampled, isLabelFile);
      const attachment = { name, rule: keyed?.rule ?? { file: template }, paths };
      const title = `Side file ${template}${keyed ? `, matched on ${keyed.keyLabel}` : ""}`;
      if (fields.length > 0) sections.push({ title, fields: fields.map(({ field }) => field), attachment });
    }
    return sections;
  }

  /** Templates for those of `candidatePaths` that share the most names with `path`. */
  private listTemplates(path: string, candidatePaths: string[]): string[] {
    const captures = Object.entries(this.capturesByPath.get(path)!).sort(([, a], [, b]) => b.length - a.length);
    const directories = path.split("/").slice(0, -1);
    const toTemplate = (segment: string): string => {
      const [name, value] =
        captures.find(([, text]) => `.${segment}.`.replace(/[_-]/g, ".").includes(`.${text.replace(/[_-]/g, ".")}.`)) ??
        [];
      return name && segment.includes(value!) ? segment.replace(value!, `{${name}}`) : segment;
    };
    const options = candidatePaths.map((candidatePath) => {
      const segments = candidatePath.split("/");
      const firstDifference = directories.findIndex(
        (name, index) => name !== segments[index] || index === segments.length - 1,
      );
      const sharedCount = firstDifference < 0 ? directories.length : firstDifference;
      const remainder = segments.slice(sharedCount).map(toTemplate).join("/");
      const relative = "../".repeat(getDepth(path) - sharedCount) + remainder;
      const rank = sharedCount + remainder.split("{").length;
      return { rank, templates: [relative, `/${segments.map(toTemplate).join("/")}`] };
    });
    const bestRank = max(options, ({ rank }) => rank);
    return options
      .filter(({ rank }) => rank === bestRank)
      .slice(0, MAX_TEMPLATES_PER_GROUP)
      .flatMap(({ templates }) => templates);
  }

  private resolveTemplate(template: string): SideFileTemplate {
    const entries = [...this.capturesByPath].flatMap(([path, captures]) => {
      const file = this.inputs.get(resolveAttachmentPath(path, template, captures));
      return file && !this.capturesByPath.has(file.path) ? [[path, file] as const] : [];
    });
    return { template, filesByPath: new Map(entries) };
  }

  /** The key under which most sample runs have an entry of their own. */
  private async findKey(
    { run, samples, fields }: SampledLayout,
    files: (InputFile | undefined)[],
    template: string,
  ): Promise<{ rule: AttachmentRule; keyLabel: string; values: unknown[] } | undefined> {
    const firstFile = files.find(Boolean);
    if (!firstFile || !(isJsonPath(firstFile.path) || isTablePath(firstFile.path))) return undefined;
    const document = await this.reader.read(firstFile, true);
    const firstEntry = (Array.isArray(document) ? document : Object.values(document as object).flat()).find(isRecord);
    const entryFields = [
      ...(Array.isArray(document) ? [] : [undefined]),
      ...Object.keys(firstEntry ?? {}).slice(0, MAX_KEY_FIELDS),
    ];
    const keyOptions = [
      ...(run === "file"
        ? [
            {
              key: "file",
              keyLabel: "the file's name",
              keyLists: samples.map(({ path }, index) => listFileKeys(path, files[index]?.path ?? "")),
            },
          ]
        : []),
      // A run that has a directory of its own is listed under the directory's name.
      ...listVaryingDirectories([...this.capturesByPath.keys()]).map(({ name, depth }) => ({
        key: `path.${name}`,
        keyLabel: `the name of directory ${depth + 1}`,
        keyLists: samples.map(({ path }) => [this.capturesByPath.get(path)![name]]),
      })),
      ...fields
        .filter(
          ({ field, values }) =>
            field.type === "value" &&
            (/id$|^(name|key|run|episode|sample)$/.test(field.name) ||
              values.every((value) => typeof value === "string")),
        )
        .slice(0, MAX_KEY_FIELDS)
        .map(({ field, values }) => ({
          key: field.expression,
          keyLabel: field.label,
          keyLists: values.map((value) => (value === null ? [] : [String(value)])),
        })),
    ];
    const matches = [];
    for (const { key, keyLabel, keyLists } of keyOptions) {
      for (const on of entryFields) {
        const rule = { file: template, key, ...(on !== undefined && { on }) };
        const entries = await Promise.all(
          files.map((file, index) => file && this.reader.findEntry(file, rule, keyLists[index])),
        ).catch(() => []);
        const entryKeys = entries.flatMap((entry, index) => (entry ? `${files[index]!.path} ${entry.key}` : []));
        // An entry that two runs share is not a label of either.
        if (entryKeys.length >= samples.length / 3 && new Set(entryKeys).size === entryKeys.length)
          matches.push({
            rule,
            keyLabel,
            values: entries.map((entry) => entry?.entry ?? null),
            matchCount: entryKeys.length,
          });
      }
    }
    return greatest(matches, ({ matchCount }) => matchCount);
  }
}
