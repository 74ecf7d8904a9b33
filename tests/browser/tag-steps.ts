import { type Page, expect } from "@playwright/test";

export const getAnnotationEditor = (page: Page, target = "this trajectory") =>
  page.getByRole("region", { name: `Tags and notes on ${target}`, exact: true });

/** Tags the open trajectory from the keyboard, and writes `note` on it. */
export async function tagOpenTrajectory(page: Page, name: string, note?: string) {
  const editor = getAnnotationEditor(page);
  await editor.focus();
  await page.keyboard.press("t");
  await expect(editor.getByRole("combobox")).toBeFocused();
  await page.keyboard.insertText(name);
  await page.keyboard.press("Enter");
  await expect(editor.getByRole("button", { name: `Remove the tag ${name}` })).toBeVisible();
  if (note === undefined) return;
  await page.keyboard.press("n");
  await expect(editor.getByRole("textbox")).toBeFocused();
  await page.keyboard.insertText(note);
  await page.keyboard.press("Escape");
}
