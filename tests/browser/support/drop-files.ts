import type { Page } from "@playwright/test";

/** Drags real files or directories onto the page, as the operating system does. */
export async function dropFiles(page: Page, ...files: string[]) {
  await page.getByRole("banner").waitFor();
  const cdpSession = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await cdpSession.send("Input.dispatchDragEvent", {
      type,
      x: 700,
      y: 500,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}
