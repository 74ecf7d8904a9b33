import { formatSuggestion } from "../util/errors";
import { truncateText } from "../util/format";
import {
  BASELINE_ARM_NAME,
  type VariantEdit,
  type Environment,
  EnvironmentError,
  MAX_VARIANTS,
  type YamlPath,
  type Variant,
} from "./environment";
import {
  type TextChange,
  type EnvironmentSpan,
  type EnvironmentText,
  applyTextChanges,
  listEnvironmentTexts,
} from "./environment-texts";

/** One environment of an experiment. `name` is its runs' value of the factor `variant`. */
export interface Arm {
  name: string;
  environment: Environment;
}

const MAX_EDIT_LOCATIONS = 500;
const VALID_EDIT_KEY_SETS = ["remove", "replace with", "add after", "add", "state"];

/** The baseline, then each variant. */
export function buildArms(environment: Environment): Arm[] {
  const { variants } = environment;
  const baseline = { ...environment, variants: [] };
  const texts = listEnvironmentTexts(baseline);
  const names = new Set([BASELINE_ARM_NAME]);
  const arms = variants.map(({ name }, i): Arm => {
    const path = ["variants", i];
    if (names.has(name.toLowerCase())) throw new EnvironmentError(`the name "${name}" is taken`, [...path, "name"]);
    names.add(name.toLowerCase());
    return { name, environment: applyEdits(baseline, texts, collectEdits(variants, i), path) };
  });
  return [{ name: BASELINE_ARM_NAME, environment: baseline }, ...arms];
}

export function addVariants(environment: Environment, newVariants: Variant[]): Environment {
  const changed = { ...environment, variants: [...environment.variants, ...newVariants] };
  if (changed.variants.length > MAX_VARIANTS)
    throw new EnvironmentError(`an environment has at most ${MAX_VARIANTS} variants`);
  buildArms(changed);
  return changed;
}

/** Also removes every cross that depends on the variant. */
export function removeVariant(variants: Variant[], name: string): Variant[] {
  const removedNames = new Set([name]);
  for (const variant of variants)
    if (variant.cross?.some((componentName) => removedNames.has(componentName))) removedNames.add(variant.name);
  return variants.filter((variant) => !removedNames.has(variant.name));
}

export function createCrossVariant(names: string[]): Variant {
  return { name: names.join(" + "), cross: names };
}

/** A variant of one edit, named after it. */
export function createEditVariant(environment: Environment, edit: VariantEdit): Variant {
  const [prefix, text] = edit.remove
    ? ["without", edit.remove]
    : edit.add
      ? ["with", edit.add]
      : ["reworded", edit.replace];
  const name = `${prefix} ‘${truncateText((text ?? "").trim().replace(/\s+/g, " "), 40)}’`;
  const usedNames = new Set(environment.variants.map((variant) => variant.name.toLowerCase()));
  let uniqueName = name;
  for (let n = 2; usedNames.has(uniqueName.toLowerCase()); n++) uniqueName = `${name} (${n})`;
  return { name: uniqueName, edits: [edit] };
}

function collectEdits(variants: Variant[], index: number): Map<VariantEdit, YamlPath> {
  const variantIndexes = new Set([index]);
  // Set iteration also visits members added during the loop, once each.
  for (const variantIndex of variantIndexes) {
    const precedingNames = variants.slice(0, variantIndex).map(({ name }) => name);
    for (const name of variants[variantIndex].cross ?? []) {
      const errorMessage = `no variant above this one is named "${name}".${formatSuggestion(name, precedingNames)}`;
      if (!precedingNames.includes(name)) throw new EnvironmentError(errorMessage, ["variants", variantIndex, "cross"]);
      variantIndexes.add(precedingNames.indexOf(name));
    }
  }
  return new Map(
    [...variantIndexes].flatMap((i) => (variants[i].edits ?? []).map((edit, j) => [edit, ["variants", i, "edits", j]])),
  );
}

/** Every edit is located in the baseline, so the order in which variants are crossed does not matter. */
function applyEdits(
  baseline: Environment,
  texts: EnvironmentText[],
  edits: Map<VariantEdit, YamlPath>,
  path: YamlPath,
): Environment {
  const changes: TextChange[] = [];
  const state = new Map<string, string>();
  for (const [edit, editPath] of edits) {
    changes.push(...resolveEdit(edit, texts, editPath));
    if (changes.length > MAX_EDIT_LOCATIONS)
      throw new EnvironmentError(`the edits apply in over ${MAX_EDIT_LOCATIONS} places`, editPath);
    for (const [key, value] of Object.entries(edit.state ?? {})) {
      if (!Object.hasOwn(baseline.state, key)) throw new EnvironmentError(`the state has no "${key}"`, editPath);
      if (baseline.state[key] === value) throw new EnvironmentError(`"${key}" is "${value}" already`, editPath);
      if ((state.get(key) ?? value) !== value) throw new EnvironmentError(`two edits set "${key}" differently`, path);
      state.set(key, value);
    }
  }
  for (const [i, a] of changes.entries()) {
    if (!changes.slice(0, i).some((b) => hasConflict(a, b))) continue;
    const text = truncateText(texts[a.at].text.slice(Math.max(0, Math.min(a.start, a.end - 20)), a.end), 60);
    throw new EnvironmentError(`two edits change the same text, at "${text}"`, path);
  }
  const changed = applyTextChanges(baseline, changes);
  if (
    state.size === 0 &&
    listEnvironmentTexts(changed).every(({ text }, textIndex) => text === texts[textIndex].text)
  ) {
    throw new EnvironmentError("this variant is the same as the baseline", path);
  }
  return { ...changed, state: { ...baseline.state, ...Object.fromEntries(state) } };
}

/** A removal takes precedence over a change that it contains. Any other overlap is ambiguous. */
function hasConflict(a: TextChange, b: TextChange): boolean {
  const removesChange = (x: TextChange, y: TextChange): boolean =>
    x.text === "" && (y.text === "" || (x.start <= y.start && y.end <= x.end));
  return a.at === b.at && a.start < b.end && b.start < a.end && !removesChange(a, b) && !removesChange(b, a);
}

function resolveEdit(edit: VariantEdit, texts: EnvironmentText[], path: YamlPath): TextChange[] {
  const keys = Object.entries(edit).flatMap(([key, value]) => (value === undefined ? [] : [key]));
  if (!VALID_EDIT_KEY_SETS.includes(keys.sort().join(" "))) {
    throw new EnvironmentError(
      'an edit is one of "remove", "replace" and "with", "add" (and "after"), or "state"',
      path,
    );
  }
  if (edit.state) return [];
  const searchText = edit.remove ?? edit.replace ?? edit.after;
  if (searchText === undefined) {
    const textIndex = texts.findIndex(({ kind }) => kind === "system");
    const end = texts[textIndex].text.length;
    return [{ at: textIndex, start: end, end, text: (end ? "\n" : "") + edit.add }];
  }
  const spans = findTextSpans(texts, searchText);
  if (spans.length === 0) {
    const errorMessage = `"${truncateText(searchText, 60)}" is in no prompt, turn, tool description or result, so the edit would change nothing`;
    throw new EnvironmentError(errorMessage, path);
  }
  if (edit.with?.trim() === searchText.trim()) throw new EnvironmentError("the new text is the same as the old", path);
  if (edit.add === undefined) return spans.map((span) => ({ ...span, text: edit.with ?? "" }));
  return spans.map((span) => ({ ...span, start: span.end, text: edit.add!.replace(/^(?=\S)/, " ") }));
}

/**
 * Finds every occurrence. Whitespace runs are equivalent, since selected text may be wrapped or indented differently.
 */
function findTextSpans(texts: EnvironmentText[], searchText: string): EnvironmentSpan[] {
  const normalizedSearch = searchText.trim().replace(/\s+/g, " ");
  const spans: EnvironmentSpan[] = [];
  for (const [textIndex, { text }] of normalizedSearch === "" ? [] : texts.entries()) {
    const normalizedText = text.replace(/\s+/g, " ");
    const whitespaceRuns = text.matchAll(/\s{2,}/g);
    let [whitespaceRun, shift] = [whitespaceRuns.next().value, 0];
    const toOriginalOffset = (index: number): number => {
      for (; whitespaceRun && whitespaceRun.index < index + shift; whitespaceRun = whitespaceRuns.next().value)
        shift += whitespaceRun[0].length - 1;
      return index + shift;
    };
    for (
      let i = normalizedText.indexOf(normalizedSearch);
      i >= 0 && spans.length <= MAX_EDIT_LOCATIONS;
      i = normalizedText.indexOf(normalizedSearch, i + normalizedSearch.length)
    ) {
      spans.push({ at: textIndex, start: toOriginalOffset(i), end: toOriginalOffset(i + normalizedSearch.length) });
    }
  }
  return spans;
}
