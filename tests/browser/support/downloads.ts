import { readFile } from "node:fs/promises";
import type { Locator } from "@playwright/test";

export async function clickAndDownload(button: Locator) {
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}
