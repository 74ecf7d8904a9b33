import { isRecord } from "../util/json";

/** Calls `visit` with every object key and string in `value`. A string that is a property's value comes with its key. */
export function visitStrings(value: unknown, visit: (text: string, key?: string) => void, key?: string): void {
  if (typeof value === "string") visit(value, key);
  else if (Array.isArray(value)) for (const item of value) visitStrings(item, visit, key);
  else if (isRecord(value)) {
    for (const [name, field] of Object.entries(value)) {
      visit(name);
      visitStrings(field, visit, name);
    }
  }
}
