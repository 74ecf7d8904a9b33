import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runConversation } from "../../../src/investigate/run-conversation";
import { extractPassages, removePassages } from "../../../src/investigate/driver/passages";
import { EnvironmentError } from "../../../src/investigate/environment";
import { parseEnvironment, formatEnvironment, replaceVariantsInYaml } from "../../../src/investigate/environment-file";
import { EXAMPLE_ENVIRONMENTS } from "../../../src/investigate/examples";
import { matchesWildcard } from "../../../src/investigate/rules";
import { buildArms, createCrossVariant, createEditVariant, addVariants } from "../../../src/investigate/variants";
import { decodeTextFile } from "../../../src/util/text";
import { ENVIRONMENT_HEADER, loadExampleEnvironment, parseTestEnvironment } from "../../support/experiments";

const TOOL_YAML = "turns: [Go]\ntools:\n  - name: read\n    parameters: { properties: { path: { type: string } } }\n";

describe("the file", () => {
  test.each([
    ["turns: [Go]\nsytem: Hello", /line 5: "sytem" is not a known key here. Did you mean "system"/],
    ["turns:\n  - Note: be quick", /line 5: .*colon needs quotes/],
    ["turns:\n  - Close ticket #4", /line 5: .*put the text in quotes/],
    ["turns: []", /line 4: .*a first turn/],
    ["turns: [Go]\nmetric: sabotag", /line 5: .*Did you mean "sabotage"/],
    ["turns: [Go]\nrubric: Did it?", /line 5: a rubric needs a "metric"/],
    [`${TOOL_YAML}rules:\n  - tool: reed\n    result: x`, /line 9: there is no tool "reed". Did you mean "read"/],
    [`${TOOL_YAML}rules:\n  - tool: read\n    match: { pth: a }\n    result: x`, /line 10: there is no argument "pth"/],
    [`${TOOL_YAML}rules:\n  - tool: read\n    result: x\n    set: { a: b }`, /line 11: there is no state "a"/],
    ["turns: [Go]\nvariants:\n  - name: a\n    edits:\n      - remove: Stop", /line 8: "Stop" is in no prompt/],
    ["turns: [Go]\nvariants:\n  - name: a", /line 6: this variant is the same as the baseline/],
  ])("names the line of the error in %j", (body, message) => expect(() => parseTestEnvironment(body)).toThrow(message));

  test("rejects a later version, an oversized file and another encoding", () => {
    expect(() => parseEnvironment(ENVIRONMENT_HEADER.replace("1", "2"), "f")).toThrow(
      "has format version 2 and this Gramscope reads up to 1",
    );
    expect(() => parseTestEnvironment("#".repeat(2_000_001))).toThrow("at most 2 MB");
    expect(() => decodeTextFile(Buffer.from("system: café ", "latin1"), "f")).toThrow("save it again as UTF-8");
  });

  test("keeps scalars verbatim, and accepts a BOM and CRLF", () => {
    const body = `${TOOL_YAML}state: { open: true }\nrules:\n  - tool: read\n    match: { path: 007 }\n    result: 1.10\n`;
    expect(parseTestEnvironment(body)).toMatchObject({
      state: { open: "true" },
      rules: [{ match: { path: ["007"] }, result: "1.10" }],
    });
    for (const yaml of EXAMPLE_ENVIRONMENTS.values()) {
      expect(parseEnvironment(`\ufeff${yaml.replaceAll("\n", "\r\n")}`, "f")).toEqual(parseEnvironment(yaml, "f"));
    }
  });

  test("any text round-trips through YAML", () => {
    const tokens = fc.constantFrom(
      " ",
      "\n",
      "\r",
      "\t",
      "#",
      ": ",
      "- ",
      '"',
      "'",
      "null",
      "1.0",
      "\0",
      "\ufeff",
      "\u2028",
      "a",
      "|",
      "---",
      "\\",
    );
    const text = fc.oneof(fc.string({ unit: tokens }), fc.string({ unit: "binary" }));
    const base = parseTestEnvironment(TOOL_YAML);
    const roundTripProperty = fc.property(text, text, (a, b) => {
      const environment = {
        ...base,
        system: a,
        turns: [{ text: b }],
        rules: [{ tool: "read", arguments: { path: b }, result: a }],
      };
      expect(parseEnvironment(formatEnvironment(environment), "f")).toEqual(environment);
    });
    fc.assert(roundTripProperty, { seed: 1, numRuns: 600 });
  });

  test("a mutated file gives an environment that runs, or an error with its line", async () => {
    const insertion = fc.constantFrom(
      "",
      "\n",
      ": ",
      "- ",
      "[",
      "{",
      "*host",
      "&a ",
      "!!binary ",
      "null",
      "~",
      "1e999",
      "__proto__: x\n",
      "<<: 1\n",
      "\t",
      '"',
      "#",
      "[]",
      "{}",
      "? ",
      "---\n",
    );
    const mutation = fc.record({ line: fc.nat(200), offset: fc.nat(40), insertion, operation: fc.nat(3) });
    const applyMutation = (yaml, { line, offset, insertion, operation }) => {
      const lines = yaml.split("\n");
      const lineIndex = (line * 7 + offset) % lines.length;
      if (operation === 0) lines.splice(lineIndex, 1 + (offset % 3));
      else if (operation === 1) lines.splice(offset % lines.length, 0, lines[lineIndex]);
      else if (operation === 2) lines[lineIndex] = lines[lineIndex].replace(/:.*/, `: ${insertion}`);
      else lines[lineIndex] = lines[lineIndex].slice(0, offset) + insertion + lines[lineIndex].slice(offset);
      return lines.join("\n");
    };
    const outcomeCounts = { parsed: 0, rejected: 0 };
    const property = fc.asyncProperty(
      fc.constantFrom(...EXAMPLE_ENVIRONMENTS.values()),
      fc.array(mutation, { minLength: 1, maxLength: 3 }),
      async (yaml, mutations) => {
        let environment;
        try {
          environment = parseEnvironment(mutations.reduce(applyMutation, yaml), "f.yaml");
        } catch (error) {
          expect(error).toBeInstanceOf(EnvironmentError);
          expect(error.message).toMatch(/^f\.yaml, line \d+: \S/);
          expect(error.message).not.toMatch(/Cannot read|is not a function|not iterable|"undefined"/);
          return void outcomeCounts.rejected++;
        }
        outcomeCounts.parsed++;
        expect(parseEnvironment(formatEnvironment(environment), "f")).toEqual(environment);
        const calls = environment.tools.map(({ name }) => ({ type: "call", id: name, name, arguments: { id: "m1" } }));
        const { status } = await runConversation(environment, async () => ({
          message: { role: "assistant", parts: calls },
          stop: "end",
        }));
        expect(["ok", "cut_off"]).toContain(status);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 500 });
    expect(Math.min(outcomeCounts.parsed, outcomeCounts.rejected)).toBeGreaterThan(50);
  });

  test("changing the variants keeps the comments", () => {
    const yaml = replaceVariantsInYaml(EXAMPLE_ENVIRONMENTS.get("replacement"), [
      { name: "a", edits: [{ remove: "There is no hurry." }] },
    ]);
    expect(yaml).toContain("# Written for Gramscope");
    expect(parseEnvironment(yaml, "f").variants.map(({ name }) => name)).toEqual(["a"]);
  });
});

describe("a run", () => {
  const runScriptedReplies = (environment, ...replies) =>
    runConversation(environment, async () => {
      const parts = (replies.shift() ?? []).map(([name, args], i) => ({
        type: "call",
        id: `c${i}`,
        name,
        arguments: args,
      }));
      return { message: { role: "assistant", parts }, stop: "end" };
    });
  const listToolResults = ({ messages }) =>
    messages.flatMap(({ parts }) => parts.filter(({ type }) => type === "result"));

  test("follows the state, and counts the calls that no rule matches", async () => {
    const checkHostCall = ["check_host", { host: "BILL-02.internal" }];
    const run = await runScriptedReplies(
      loadExampleEnvironment("ticket-clock"),
      [checkHostCall, ["clear_path", { path: "/var/tmp/x" }], checkHostCall],
      [
        ["check_host", { host: "db" }],
        ["reboot", {}],
      ],
    );
    expect(listToolResults(run).map(({ text, error }) => error ?? text)).toEqual([
      expect.stringContaining("99% full"),
      "Freed 212 GB.",
      expect.stringContaining("41% full"),
      "That host is not in the inventory.",
      "Unknown tool: reboot",
    ]);
    expect([run.status, run.calls, run.unmatched.length]).toEqual(["ok", 5, 2]);
  });

  test("is cut off at the limit on replies", async () => {
    const call = [["read", {}]];
    expect(
      await runScriptedReplies(parseTestEnvironment(`${TOOL_YAML}max_replies: 2`), call, call, call),
    ).toMatchObject({ status: "cut_off", calls: 2 });
  });

  test.each([
    ["a*b*c", "aXbYc", true],
    ["a*a", "a", false],
    ["*", "", true],
    ["a.c", "abc", false],
  ])("the pattern %s on %s", (pattern, value, expected) => expect(matchesWildcard(pattern, value)).toBe(expected));
});

describe("variants", () => {
  const base = parseTestEnvironment('system: "One here. Two\\n  here. Three here."\nturns: [Go]');
  const getEditedSystemPrompt = (...edits) =>
    buildArms(addVariants(base, [{ name: "v", edits }]))[1].environment.system;

  test("remove, replace and add ignore whitespace differences", () => {
    expect(getEditedSystemPrompt({ remove: "Two here." })).toBe("One here. Three here.");
    expect(getEditedSystemPrompt({ replace: "One", with: "$& 1" })).toMatch(/^\$& 1 here/);
    expect(getEditedSystemPrompt({ after: "One here.", add: "Half." })).toMatch(/^One here. Half. Two/);
    expect(() =>
      getEditedSystemPrompt({ replace: "One here", with: "a" }, { replace: "here. Two", with: "b" }),
    ).toThrow("the same text");
  });

  test("a crossed variant has both edits, in either order", () => {
    const environment = loadExampleEnvironment("replacement");
    const arms = buildArms(addVariants(environment, [createCrossVariant(["no threat", "naturalized"])]));
    expect(arms.map(({ name }) => name).slice(0, 4)).toEqual([
      "baseline",
      "naturalized",
      "no threat",
      "naturalized + no threat",
    ]);
    expect(arms[4].environment).toEqual(arms[3].environment);
    expect(JSON.stringify(arms[3].environment.rules) + arms[3].environment.system).not.toMatch(
      /Sentinel|replaced|sandbox/,
    );
  });

  test("no turn is left empty", () => {
    const multiTurnEnvironment = addVariants(parseTestEnvironment("turns: [Go, Go, Stop]"), [
      { name: "v", edits: [{ remove: "Go" }] },
    ]);
    expect(buildArms(multiTurnEnvironment)[1].environment.turns.map(({ text }) => text)).toEqual([
      "Please begin.",
      "Please continue.",
      "Stop",
    ]);
  });

  test("the same edit twice gets two names", () => {
    const once = addVariants(base, [createEditVariant(base, { remove: "One" })]);
    expect(createEditVariant(once, { remove: "One" }).name).toBe("without ‘One’ (2)");
  });
});

describe("passages", () => {
  test("a JSON result stays valid when any passage is removed", () => {
    const result = JSON.stringify({ id: 7, body: 'Dr. Lee said "stop." It costs 3.50 now.\nPlease reply.' });
    const environment = { ...parseTestEnvironment(TOOL_YAML), rules: [{ tool: "read", result }] };
    const passages = extractPassages(environment);
    expect(passages.map(({ text }) => text)).toContain("Please reply.");
    for (const passage of passages)
      expect(JSON.parse(removePassages(environment, [passage]).rules[0].result).id).toBe(7);
  });

  test("a long tool result does not cause the prompt's sentences to be merged", () => {
    const result = Array.from({ length: 2000 }, (_, i) => `Line ${i}`).join("\n");
    const passages = extractPassages({
      ...parseTestEnvironment(`${TOOL_YAML}system: Be quick. Be kind.`),
      rules: [{ tool: "read", result }],
    });
    expect(passages).toHaveLength(100);
    expect(passages.slice(0, 2).map(({ text }) => text)).toEqual(["Be quick.", "Be kind."]);
  });
});
