import { parsers } from "prettier/plugins/markdown";
import { describe, expect, test } from "vitest";
import { sanitizeBlockLink } from "../../../src/analysis/report/block-link";
import { listReportValues } from "../../../src/analysis/report/report";
import { readReportFile, serializeReport } from "../../../src/analysis/report/report-file";
import { renderReportMarkdown } from "../../../src/analysis/report/report-markdown";
import { listValueWarnings } from "../../../src/publish/credential-scan";

const HOSTILE_TEXTS = [
  '<img src=x onerror="alert(1)"></script><!-- -->',
  "![x](https://example.org/x.png) [y](javascript:alert(1)) <https://example.org> www.example.org",
  "a | b\n\n# heading\n===\n> quote\n```\n    code\n---\n[ref]: https://example.org",
  "> **bold** _x_ `code` ~~gone~~ $x$ &lt; \\",
  "+ item\n1) item\n:-: | :-:",
];

/** `text` is in every field that holds text. */
function createReport(text) {
  const study = { title: text, hash: "a".repeat(64) };
  const createSnapshot = (count) => ({
    title: text,
    summary: [text, text],
    quote: text,
    table: { columns: [text, "n"], rows: [{ cells: [text, count] }], rowCount: 1, digest: count },
    notes: [text],
    qualifications: [text],
  });
  const evidence = {
    source: { kind: "chart" },
    link: sanitizeBlockLink(`#/overview?${new URLSearchParams({ q: text })}`),
    study,
    snapshot: createSnapshot("1"),
    image: { uri: "data:image/png;base64,iVBORw0KGgo=", width: 10 },
    trajectoryIds: [],
    current: { study, snapshot: createSnapshot("2") },
  };
  const blocks = ["heading", "text", "evidence"].map((type, i) => ({ id: `${i}`.repeat(12), type, text }));
  return { title: text, study, blocks: blocks.with(2, { ...blocks[2], evidence }) };
}

const listNodes = (node) => [node, ...(node.children ?? []).flatMap(listNodes)];
const readJson = (text) => readReportFile(new File([text], "report.json"));

async function parseMarkdown(text) {
  const options = { getUrl: (link) => `https://site.test/${link}`, getImagePath: () => "figures/a.png" };
  return listNodes(await parsers.markdown.parse(renderReportMarkdown(createReport(text), options), {}));
}

test.each(HOSTILE_TEXTS)("hostile text stays text in Markdown: %j", async (text) => {
  const listStructure = (nodes) =>
    nodes.map(({ type }) => type).filter((type) => !["text", "break", "paragraph"].includes(type));
  const nodes = await parseMarkdown(text);
  expect(listStructure(nodes)).toEqual(listStructure(await parseMarkdown("plain")));
  expect(nodes.filter(({ type }) => type === "code").map(({ value }) => value)).toEqual([text, text]);
  expect(nodes.flatMap(({ url }) => url?.split("#")[0] ?? [])).toEqual(["figures/a.png", "https://site.test/"]);
});

test.each(HOSTILE_TEXTS)("hostile text is unchanged by JSON: %j", async (text) => {
  const report = createReport(text);
  const imported = await readJson(`\ufeff${serializeReport(report)}`);
  delete report.blocks[2].evidence.current;
  expect(imported).toEqual(report);
});

describe("an imported report", () => {
  const readEdited = (edit) => {
    const data = JSON.parse(serializeReport(createReport("text")));
    edit(data, data.blocks[2].evidence);
    return readJson(JSON.stringify(data));
  };

  test.each([
    ["javascript:alert(1)", null],
    ["https://example.org/#/overview", null],
    ["#/sql?sql=SELECT 1", null],
    ["#/run?rerun=1", null],
    ["#/compare?with=https://example.org/study", null],
    ["#/overview?study=https://example.org&source=https://example.org&q=a:b", "#/overview?q=a:b"],
    ["#/compare?with=rerun", "#/compare?with=rerun"],
  ])("has the link %s read as %s", async (link, expected) => {
    const { blocks } = await readEdited((_, evidence) => (evidence.link = evidence.snapshot.table.rows[0].link = link));
    expect([blocks[2].evidence.link, blocks[2].evidence.snapshot.table.rows[0].link]).toEqual([expected, expected]);
  });

  test.each([
    [(_, { image }) => (image.uri = "data:image/svg+xml,<svg/>"), "expected a PNG image"],
    [(_, { image }) => (image.uri = "https://example.org/a.png"), "expected a PNG image"],
    [(data) => (data.blocks[0].id = "../../a"), "at blocks.0.id"],
    [(data) => (data.blocks[0].id = data.blocks[1].id), "is repeated"],
    [(data) => delete data.blocks[2].evidence, "evidence is required"],
    [(data) => (data.version = 2), "update Gramscope"],
    [(data) => delete data.format, "is not a Gramscope report"],
  ])("is refused with a cause (%#)", async (edit, message) => {
    await expect(readEdited(edit)).rejects.toThrow(message);
  });
});

test("the credential scan reads prose and evidence", () => {
  expect(listValueWarnings(listReportValues(createReport("Nothing secret.")))).toEqual([]);
  const report = createReport("Nothing secret.");
  report.blocks[1].text = report.blocks[2].evidence.snapshot.quote = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  expect(listValueWarnings(listReportValues(report))[1]).toMatch(/in block 2 of the report; block 3 of the report$/);
});
