import { expect, test } from "vitest";
import { maskMessages, createModelMask, readModelNames } from "../../../src/analysis/review/mask-model-names";
import { createLogHeader, createJsonLog, importTestStudy, createSample } from "../../support/logs";

test("the model name is masked in every field and key of a message", () => {
  const name = "ANT-2.1";
  const args = { id: name, type: name, kind: name, source: name, [name]: 1, "lab/ant-2.1": [{ type: name }] };
  const parts = [
    { type: "reasoning", kind: "raw", text: name },
    { type: "call", id: `call_${name}`, name: `ask_${name}`, arguments: args, error: name },
    { type: "result", id: `call_${name}`, name, text: JSON.stringify(`by\n${name}`), error: name },
    { type: "media", kind: name, source: `https://example.test/lab%2F${name}.png` },
    { type: "other", text: JSON.stringify({ type: name }) },
  ];
  const [masked] = maskMessages([{ role: name, parent: 0, parts }], ["lab/ant-2.1"]);
  expect(JSON.stringify(masked)).not.toMatch(/ant-2/i);
  expect(Object.keys(masked.parts[1].arguments)).toEqual(["id", "type", "kind", "source", "[model]", "[model] 2"]);
});

test("part discriminants and image data are not masked when they equal a model name", () => {
  const parts = [
    { type: "reasoning", kind: "raw", text: "a" },
    { type: "text", text: "a" },
    { type: "media", kind: "image", source: "data:image/png;base64,AA/raw+AA" },
  ];
  const messages = [{ role: "assistant", parent: 0, parts }];
  expect(maskMessages(messages, ["raw", "text", "assistant"])).toEqual(messages);
});

test.each([
  ["anthropic/claude-sonnet-4-5-20250929", "I am Claude Sonnet 4.5, or Claude.", "I am [model], or [model]."],
  ["openai/gpt-4o", "我是GPT-4o模型, gpt_4o, ChatGPT", "我是[model]模型, [model], [model]"],
  ["openai/o3", "o3 wrote foo3 to 3", "[model] wrote foo3 to 3"],
  ["lab/ant-2.1", "\x1b[1mant-2.1 is not ant-21", "\x1b[1m[model] is not ant-21"],
  ["a", "a b", "a b"],
])("%s is masked in its common spellings", (modelName, text, expected) => {
  expect(createModelMask([modelName])(text)).toBe(expected);
});

test("a model that the set-up renames is masked under both names", async () => {
  const setup = { factors: { model: { from: "model", map: { "lab/ant": "Model A" } } } };
  const { manifest, reader } = await importTestStudy(
    [createJsonLog("a.json", [createSample("a")], createLogHeader())],
    setup,
  );
  expect((await readModelNames(manifest, reader)).sort()).toEqual(["Model A", "lab/ant"]);
});
