import { deflateSync } from "fflate";
import { expect, test } from "vitest";
import { createSourcePointer, formatPermalinkParams, parsePermalink } from "../../../src/sources/permalink";
import { formatRoute, parseRoute } from "../../../src/view-state/route";

const SOURCE_URL = `https://github.com/lab/runs/tree/${"a".repeat(40)}/r%26d`;
const LISTING = {
  url: SOURCE_URL,
  title: "runs",
  files: ["logs/a.json", "logs/b.json", "pilot/c.json", "main.py"].map((path) => ({ path, size: 100 })),
};
const IMPORT_SETUP = { sources: [{ exclude: ["pilot/**"] }] };

const compressText = (text) => Buffer.from(deflateSync(Buffer.from(text))).toString("base64url");

test("a link carries the source, the size and both set-ups", () => {
  const pointer = createSourcePointer(LISTING, IMPORT_SETUP);
  expect(pointer).toMatchObject({ bytes: 200, fileCount: 2, excludedFileCount: 1 });
  const parseLink = (setup) =>
    parsePermalink(parseRoute(formatRoute({ view: "overview", params: formatPermalinkParams(pointer, setup) })).params);
  const laterSetup = { ...IMPORT_SETUP, title: "Größe 2.50", factors: { z: { from: "log" }, a: { from: "model" } } };
  expect(parseLink(laterSetup)).toEqual({
    source: { kind: "github", repository: "lab/runs", segments: ["a".repeat(40), "r&d"] },
    importSetup: IMPORT_SETUP,
    laterSetup,
    bytes: 200,
  });
  expect(Object.keys(parseLink(laterSetup).laterSetup.factors)).toEqual(["z", "a"]);
  expect(parseLink(IMPORT_SETUP).laterSetup).toBeUndefined();
});

test.each([
  ["truncated", compressText(JSON.stringify({ description: "abcdefghijklmnopqrstuvwxyz" })).slice(0, 16), /truncated/],
  ["not base64", "%%%", /truncated/],
  ["a decompression bomb", compressText(JSON.stringify({ title: "x".repeat(2 ** 23) })), /over the limit of 1 MB/],
  ["naming an endpoint", compressText('{"endpoints":{"githubApi":"https://example.org"}}'), /link's set-up.*endpoints/],
])("a set-up that is %s is rejected", (_, setup, expected) => {
  expect(() => parsePermalink({ source: SOURCE_URL, setup })).toThrow(expected);
});
