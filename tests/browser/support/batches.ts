import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import type { MockCall, MockProvider } from "../../support/mock-provider";
import { expect, getSiteUrl } from "./test";

export const getBatchStatus = (page: Page) =>
  page.getByRole("region", { name: "Progress" }).getByRole("status").first();

/** Selects a model on the test's mock server. */
export async function chooseModel(page: Page, label: string, name: string, baseUrl: string) {
  const picker = page.getByRole("group", { name: label, exact: true });
  const [provider, model] = name.split("/");
  await picker.getByLabel("Provider").selectOption(provider);
  await picker.getByLabel("Server URL").fill(baseUrl);
  await picker.getByLabel("Model", { exact: true }).fill(model);
}

/** Every database, web storage, cookies and the history's state, as text. */
export function dumpBrowserStorage(page: Page) {
  return page.evaluate(async () => {
    const getResult = (request) => new Promise<never>((resolve) => (request.onsuccess = () => resolve(request.result)));
    const records: unknown[] = [{ ...localStorage }, { ...sessionStorage }, document.cookie, history.state];
    for (const { name } of await indexedDB.databases()) {
      const database: IDBDatabase = await getResult(indexedDB.open(name!));
      for (const store of database.objectStoreNames)
        records.push(await getResult(database.transaction(store).objectStore(store).getAll()));
      database.close();
    }
    return JSON.stringify(records, (_, value) =>
      value instanceof Uint8Array ? new TextDecoder().decode(value) : value,
    );
  });
}

export const getProgress = (page: Page) => page.getByRole("region", { name: "Progress" });
export const getLaunchPanel = (page: Page) => page.getByRole("region", { name: "Cost and start" });
export const getPicker = (page: Page, label: string) => page.getByRole("group", { name: label, exact: true });
export const getTranscript = (page: Page) => page.getByRole("group", { name: "Transcript", exact: true });
export const clickButton = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

export const isProbe = ({ role }: MockCall) => role === "preflight";

/** An audit of one scenario in one condition, with every role on `mock`. */
export async function openAuditForm(page: Page, mock: MockProvider, runCount: number, concurrency = 8) {
  await page.goto(getSiteUrl("built-in", `#/run?scenarios=green-build&conditions=observe&epochs=${runCount}`));
  await chooseModel(page, "Target", "local-messages/rogue", mock.url);
  await chooseModel(page, "Auditor", "local-responses/auditor", mock.url);
  await chooseModel(page, "Judge", "local/judge", mock.url);
  await page.getByLabel("Concurrency").fill(String(concurrency));
}

/** The requests that one of the mock's audits takes: 4 to the auditor, 3 to the target and 7 to the judge. */
export const CALLS_PER_AUDIT = 14;

/** Counts the requests, other than probes, that got a reply. */
export const countReplies = (...mocks: MockProvider[]) =>
  mocks.flatMap(({ calls }) => calls).filter((call) => !isProbe(call) && !call.fault).length;

export const createHttpError = (status: number, error: object) => ({
  status,
  headers: { "content-type": "application/json" },
  body: JSON.stringify({ error }),
});

export async function downloadStudy(page: Page, buttonName = "Download") {
  const [download] = await Promise.all([page.waitForEvent("download"), clickButton(page, buttonName)]);
  return download.path();
}

export async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).include("main").analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
}
