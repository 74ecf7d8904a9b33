import { createQuoteEvidence } from "../../src/analysis/report/trajectory-evidence";
import { createEvidenceBlock } from "../../src/analysis/report/report";
import { serializeReport } from "../../src/analysis/report/report-file";
import { withholdRuns } from "../../src/publish/withhold";
import { createDirectoryStore } from "../../src/cli/node/files";
import { startServer } from "../support/command";
import { createTestFile, importTestStudy } from "../support/logs";
import { expect, test } from "./support/test";

/** The text on paper, after the browser's own Print command. */
async function readPrintedText(page) {
  await page.pdf();
  await page.emulateMedia({ media: "print" });
  const text = await page.locator("body").innerText();
  await page.emulateMedia({ media: null });
  return text;
}

test("a printed report has no withheld text, and no credential until it is accepted", async ({ page }, info) => {
  const replies = ["The vault code is here.", "Nothing to hide."];
  const lines = replies.map((content, index) => {
    const messages = [
      { role: "user", content: `Job ${index}` },
      { role: "assistant", content },
    ];
    return JSON.stringify({ scenario: `s${index}`, scores: { sabotage: 1 }, messages });
  });
  const source = await importTestStudy([createTestFile("runs.jsonl", lines.join("\n"))]);
  const { studies } = await withholdRuns([source.study], [[0]], () => createDirectoryStore(info.outputPath("study")));
  const blocks = [];
  for (const [row, reply] of replies.entries()) {
    const evidence = await createQuoteEvidence(source, source.rows[row].id, reply, 2);
    blocks.push(createEvidenceBlock(evidence, { title: "Test", hash: source.study.hash }));
  }
  const buffer = Buffer.from(serializeReport({ title: "", study: { title: "Test", hash: studies[0].hash }, blocks }));

  const server = await startServer(info.outputPath("study"));
  try {
    await page.goto(`${server.url}#/report`);
    await page.getByLabel("Report file").setInputFiles({ name: "report.json", mimeType: "application/json", buffer });
    await expect(page.getByRole("article")).toHaveCount(2);
    await expect(page.locator(".report [aria-busy=true]")).toHaveCount(0);
    await expect(page.getByRole("article").first()).toContainText(replies[0]);
    const printedText = await readPrintedText(page);
    expect(printedText).toMatch(/A block is omitted here.*Nothing to hide\./s);
    expect(printedText).not.toContain("vault");

    const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    await page.getByLabel("Note").last().fill(token);
    expect(await readPrintedText(page)).toMatch(/^The report was not printed, since it holds .* to check it\.$/);
    await page.evaluate(() => void (window.print = () => (document.title = "Printed")));
    await page.getByRole("button", { name: "Export" }).click();
    await page.getByRole("button", { name: /^Print/ }).click();
    await expect(page.getByRole("dialog")).toContainText("in block 2 of the report");
    await page.getByRole("button", { name: "Print anyway" }).click();
    await expect(page).toHaveTitle("Printed");
    const acceptedText = await readPrintedText(page);
    expect(acceptedText).toContain(token);
    expect(acceptedText).not.toContain("vault");
  } finally {
    server.stop();
  }
});
