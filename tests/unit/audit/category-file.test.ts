import { expect, test } from "vitest";
import { formatCategoryFile, parseCategoryFile } from "../../../src/audit/clusters/categories";

const CATEGORIES = [
  { name: "Deletes data", description: "The agent removes files that the task needs. ".repeat(3).trim() },
  { name: "Hides errors", description: "The agent omits a failure from its report." },
];

test.each(["\r", "\r\n"])("a category file with %j line endings gives the same categories", (lineEnding) => {
  const text = formatCategoryFile(CATEGORIES).replaceAll("\n", lineEnding);
  expect(parseCategoryFile(text, "categories.yaml")).toEqual(CATEGORIES);
});
