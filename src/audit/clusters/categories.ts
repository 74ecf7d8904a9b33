// The categories that a set is sorted into, and the file in which a user edits them.
import { parse, stringify } from "yaml";
import * as z from "zod/mini";
import { getErrorMessage } from "../../util/errors";
import { INVISIBLE_CHARACTERS, formatCount, truncateText } from "../../util/format";
import { normalizeLineEndings } from "../../util/text";
import { validateSchema } from "../../util/validate";

/** The category of a transcript that fits no other. It is not the value of a failed assignment, which is null. */
export const OTHER_CATEGORY = "other";
export const MAX_CATEGORIES = 12;
export const MAX_CATEGORY_NAME_LENGTH = 60;
export const MAX_CATEGORY_DESCRIPTION_LENGTH = 1000;

export const categorySchema = z.object({ name: z.string(), description: z.string() });
export type Category = z.infer<typeof categorySchema>;

export function normalizeToLine(text: string): string {
  return text.replace(/\s+/g, " ").replace(INVISIBLE_CHARACTERS, "").trim();
}

/** Equal for names that differ only in case or spacing. */
export function getCategoryKey(name: string): string {
  return normalizeToLine(name).normalize("NFKC").toLowerCase();
}

/** Returns the categories with each field on one line. Throws if they cannot be assigned. */
export function validateCategories(input: Category[]): Category[] {
  if (input.length === 0 || input.length > MAX_CATEGORIES)
    throw new Error(`expected from 1 to ${MAX_CATEGORIES} categories, and got ${formatCount(input.length)}`);
  const keys = input.map(({ name }) => getCategoryKey(name));
  return input.map((category, index) => {
    const [name, description] = [category.name, category.description].map(normalizeToLine);
    const subject = `the category "${truncateText(name, MAX_CATEGORY_NAME_LENGTH)}"`;
    if (!name) throw new Error(`category ${index + 1} has no name`);
    if (name.length > MAX_CATEGORY_NAME_LENGTH)
      throw new Error(`${subject} has a name of more than ${MAX_CATEGORY_NAME_LENGTH} characters`);
    if (keys[index] === OTHER_CATEGORY) throw new Error(`${subject} is always included; remove it from the list`);
    if (keys.indexOf(keys[index]) < index) throw new Error(`${subject} is listed twice`);
    if (!description) throw new Error(`${subject} has no description`);
    if (description.length > MAX_CATEGORY_DESCRIPTION_LENGTH)
      throw new Error(
        `${subject} has a description of more than ${formatCount(MAX_CATEGORY_DESCRIPTION_LENGTH)} characters`,
      );
    return { name, description };
  });
}

export function formatCategoryFile(categories: Category[]): string {
  const header = `# Rename, reword, add or remove categories. "${OTHER_CATEGORY}" is always included.\n`;
  return header + stringify({ categories: categories.map(({ name, description }) => ({ name, description })) });
}

/** Reads YAML or JSON: a list of categories, alone or under the key `categories`. */
export function parseCategoryFile(text: string, fileName: string): Category[] {
  try {
    // The failsafe schema keeps a name such as `1.0` or `null` as text.
    const data = parse(normalizeLineEndings(text), { schema: "failsafe", logLevel: "error" });
    const schema = z.object({ categories: z.array(z.strictObject(categorySchema.shape)) });
    const input = Array.isArray(data) ? { categories: data } : data;
    return validateCategories(
      validateSchema(schema, input, "expected categories with a name and a description").categories,
    );
  } catch (cause) {
    // The parser appends an excerpt of the file after its first line.
    throw new Error(`${fileName}: ${getErrorMessage(cause).split(":\n")[0]}`, { cause });
  }
}
