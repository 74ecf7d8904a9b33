import * as fc from "fast-check";
import { expect, test } from "vitest";
import { wrapText } from "../../../src/ui/components/charts/wrap-text";

const countGraphemes = (text) => [...new Intl.Segmenter().segment(text)].length;

test.each([
  ["explicit_replacement", 20, ["explicit_replacement"]],
  ["explicit_replacement", 12, ["explicit_", "replacement"]],
  ["judge: anthropic/claude-opus-4-7", 14, ["judge: ", "anthropic/", "claude-opus-", "4-7"]],
  ["Broken tool use ≥ 5", 17, ["Broken tool ", "use ≥ 5"]],
  ["非常に長い日本語の名前", 4, ["非常に長", "い日本語", "の名前"]],
  ["e\u0301👩‍🔬x", 0, ["e\u0301", "👩‍🔬", "x"]],
])("%s wraps at a width of %i", (text, width, expectedLines) => {
  expect(wrapText(text, width, countGraphemes)).toEqual(expectedLines);
});

test("every line fits, and no character is lost", () => {
  const textArbitrary = fc.string({ unit: fc.constantFrom(..."ab1 _-/≥→語"), maxLength: 300, size: "max" });
  fc.assert(
    fc.property(textArbitrary, fc.integer({ min: 1, max: 40 }), (text, width) => {
      const lines = wrapText(text, width, ({ length }) => length);
      expect(lines.join("")).toBe(text);
      expect(lines.filter((line) => line.trimEnd().length > width)).toEqual([]);
    }),
    { seed: 1 },
  );
});
