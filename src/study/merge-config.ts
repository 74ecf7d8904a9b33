import { isRecord } from "../util/json";
import type { StudyConfig } from "./config-schema";

function isEqual(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => isEqual(item, b[i]));
  if (isRecord(a) && isRecord(b)) return Object.keys({ ...a, ...b }).every((key) => isEqual(a[key], b[key]));
  return a === b;
}

function mergeValue(base: unknown, edited: unknown, generated: unknown): unknown {
  if (isEqual(base, edited)) return generated;
  if (isEqual(base, generated)) return edited;
  if (Array.isArray(edited) || Array.isArray(generated)) {
    const [baseItems, editedItems, generatedItems] = [base, edited, generated].map((list) => (list ?? []) as unknown[]);
    const containsItem = (items: unknown[], item: unknown): boolean => items.some((other) => isEqual(other, item));
    return [
      ...editedItems.filter((item) => !containsItem(baseItems, item) || containsItem(generatedItems, item)),
      ...generatedItems.filter((item) => !containsItem(baseItems, item) && !containsItem(editedItems, item)),
    ];
  }
  if (!isRecord(edited) || !isRecord(generated)) return edited;
  const entries = Object.keys({ ...edited, ...generated }).map((key) => [
    key,
    mergeValue(isRecord(base) ? base[key] : undefined, edited[key], generated[key]),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/**
 * Three-way merge, for a study that is generated again after a user edited its config. `base` is the config that was
 * generated last time. Lists merge by item, and `edited` wins a conflict.
 */
export function mergeStudyConfig(base: StudyConfig, edited: StudyConfig, generated: StudyConfig): StudyConfig {
  return mergeValue(base, edited, generated) as StudyConfig;
}
