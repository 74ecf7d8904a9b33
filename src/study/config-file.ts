import { isScalar, parseDocument, stringify, visit } from "yaml";
import { getErrorMessage } from "../util/errors";
import { type StudyConfig, studyConfigSchema } from "./config-schema";
import { validateSchema } from "../util/validate";

const NUMERIC_KEYS = ["threshold", "of"];

export function parseStudyConfig(yaml: string, fileName: string): StudyConfig {
  let data: unknown;
  try {
    const parsed = parseDocument(yaml, { merge: true });
    if (parsed.errors.length > 0) throw parsed.errors[0];
    visit(parsed, {
      Pair(_, { key, value }) {
        const name = isScalar(key) ? String(key.value) : "";
        // A key with an empty value is ignored, whereas an explicit `threshold: null` removes the threshold.
        if (isScalar(value) && value.source === "" && value.value === null) return visit.REMOVE;
        // `mean: 2.50` claims two decimals, and the model "4.10" is not "4.1", so numbers stay as they were typed.
        for (const node of NUMERIC_KEYS.includes(name) ? [] : [key, value]) {
          if (isScalar(node) && typeof node.value === "number") node.value = node.source;
        }
      },
    });
    data = parsed.toJS();
  } catch (cause) {
    // The parser appends an excerpt of the file after its first line.
    throw new Error(`${fileName}: ${getErrorMessage(cause).split(":\n")[0]}`, { cause });
  }
  return validateSchema(studyConfigSchema, data ?? {}, fileName);
}

/** Empty for an empty set-up. Expressions are not folded. Stored drafts are matched by this exact text. */
export function formatStudyConfig(config: StudyConfig): string {
  return stringify(config, { lineWidth: config.sources ? 0 : 80 }).replace(/^{}\n$/, "");
}
