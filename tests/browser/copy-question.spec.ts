import { writeFileSync } from "node:fs";
import { dropFiles } from "./support/drop-files";
import { waitForOverview } from "./support/stored-studies";
import { expect, getSiteUrl, test } from "./support/test";

test("the import screen asks about runs that two logs share, and counts copies once", async ({ page }, info) => {
  const lines = [1, 2, 3, 9].map((sabotage) =>
    JSON.stringify({
      model: "ant",
      sabotage,
      messages: ["user", "assistant"].map((role) => ({ role, content: `${role} ${sabotage}` })),
    }),
  );
  const paths = [lines, lines.slice(2)].map((fileLines, index) => {
    writeFileSync(info.outputPath(`${index}.jsonl`), fileLines.join("\n"));
    return info.outputPath(`${index}.jsonl`);
  });
  await page.goto(getSiteUrl("built-in", "#/studies"));
  await page.getByRole("heading", { name: "Open your own" }).waitFor();
  await dropFiles(page, ...paths);
  await page.getByRole("radio", { name: "The same runs" }).check();
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await waitForOverview(page);
  await expect(page.getByRole("figure").first()).toContainText("1/4");
});
