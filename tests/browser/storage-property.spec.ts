// Random sequences of actions in two tabs, checked against a model of everything that the user has made.
import { join } from "node:path";
import type { Page } from "@playwright/test";
import * as fc from "fast-check";
import { parse, stringify } from "yaml";
import { runCliJson } from "../support/command";
import { clickAndDownload } from "./support/downloads";
import { dropFiles } from "./support/drop-files";
import { SITES_DIRECTORY } from "./support/sites";
import {
  addClaim,
  applyTitle,
  getReviewerClaims,
  getStudyId,
  importStudyInPage,
  openView,
  waitForOverview,
  writeLog,
} from "./support/stored-studies";
import { expect, getRowCountOutput, getSiteUrl, test } from "./support/test";

const SEEDS = (process.env.STORAGE_SEEDS ?? "1,2").split(",").map(Number);
const SITE_STUDY_ID = "paper";
const REVIEWER_NAMES = ["Colleague", "Ada", "Grace"];

test.use({ serviceWorkers: "allow" });

/** Never mutated, so a tab is stale exactly when its version is not the one in `Model.studies`. */
interface StudyVersion {
  id: string;
  /** Two unrelated studies, which both start with the title "paper". */
  lineage: "site" | "imported";
  setup: { title?: string; caveats?: string[] };
  rowCount: number;
}

interface Tab {
  page: Page;
  version: StudyVersion;
}

const createUserData = () => ({
  claims: [] as string[],
  /** Each label comes with a unique note, which identifies its trajectory in an export. */
  answersByNote: new Map<string, string>(),
  colleagueLabelIds: [] as string[],
  exports: [] as Buffer[],
});

class StorageModel {
  readonly studies = new Map<string, StudyVersion>();
  readonly work = { site: createUserData(), imported: createUserData() };
  private markerCount = 0;

  constructor(readonly url: string) {
    this.studies.set(SITE_STUDY_ID, { id: SITE_STUDY_ID, lineage: "site", setup: {}, rowCount: 8 });
  }

  createMarker(kind: string) {
    return `${kind}-${++this.markerCount}-end`;
  }

  async openStudy(tab: Tab, id: string) {
    await tab.page.goto(`${this.url}#/studies`);
    await tab.page.getByRole("heading", { name: "Open your own" }).waitFor();
    await tab.page.goto(`${this.url}#/overview?study=${id}`);
    tab.version = this.studies.get(id)!;
    await expect(getRowCountOutput(tab.page)).toHaveText(
      `${tab.version.rowCount} of ${tab.version.rowCount} trajectories`,
    );
  }

  /** Only the current version of a stored study may be replaced. Any other edit must make a new study. */
  recordEdit(tab: Tab, changes: Partial<StudyVersion>) {
    const { version, page } = tab;
    const id = getStudyId(page)!;
    if (version.id !== SITE_STUDY_ID && this.studies.get(version.id) === version) expect(id).toBe(version.id);
    else expect([...this.studies.keys()]).not.toContain(id);
    this.studies.set(id, (tab.version = { ...version, ...changes, id }));
  }

  /** The result is a new study, or an existing one that has never been edited. */
  recordOriginal(id: string, lineage: StudyVersion["lineage"]) {
    const original = { id, lineage, setup: {}, rowCount: 8 };
    if (this.studies.has(id)) expect(this.studies.get(id)).toEqual(original);
    else this.studies.set(id, original);
    return this.studies.get(id)!;
  }
}

async function openReviewList(page: Page) {
  await openView(page, "Review");
  await page.getByRole("heading", { name: "Reviews of this study" }).waitFor();
}

async function exportReview(page: Page) {
  await openReviewList(page);
  return (await clickAndDownload(page.getByRole("button", { name: "Export labels" }))).bytes;
}

async function addLabel(model: StorageModel, { page, version }: Tab, choice: number) {
  const { answersByNote } = model.work[version.lineage];
  await openReviewList(page);
  if (answersByNote.size > 0) await page.getByRole("link", { name: "Continue", exact: true }).click();
  else await page.getByRole("button", { name: /^Label \d+ trajectories/ }).click();
  const [note, answer] = [model.createMarker("note"), ["Yes", "No", "Unsure"][choice % 3]];
  await page.getByRole("button", { name: "Add a note on message 2" }).click();
  await page.getByLabel("Your note on message 2").fill(note);
  await page.getByRole("group", { name: "Your label" }).getByRole("button", { name: answer }).click();
  answersByNote.set(note, answer.toLowerCase());
  await openView(page, "Overview");
}

const ACTIONS: Record<string, (model: StorageModel, tab: Tab, choice: number) => Promise<void>> = {
  label: addLabel,
  async importLogs(model, tab) {
    await importStudyInPage(tab.page, writeLog(test.info().outputPath("dropped/paper.jsonl"), "imported"));
    tab.version = model.recordOriginal(getStudyId(tab.page)!, "imported");
  },
  async applySetup(model, tab) {
    const setup = {
      ...tab.version.setup,
      caveats: [...(tab.version.setup.caveats ?? []), model.createMarker("caveat")],
    };
    await openView(tab.page, "Set-up");
    await tab.page.getByLabel("The same, as a file").fill(stringify(setup));
    await tab.page.getByRole("button", { name: /^Apply/ }).click();
    await waitForOverview(tab.page);
    model.recordEdit(tab, { setup });
  },
  async renameStudy(model, tab) {
    const title = model.createMarker("title");
    await applyTitle(tab.page, title);
    model.recordEdit(tab, { setup: { ...tab.version.setup, title } });
  },
  async addLogs(model, tab) {
    const [tag, rowCount] = [model.createMarker("log"), tab.version.rowCount + 8];
    await dropFiles(tab.page, writeLog(test.info().outputPath(`${tag}.jsonl`), tag));
    await tab.page.getByRole("button", { name: "Add to this study" }).click();
    await expect(getRowCountOutput(tab.page)).toHaveText(`${rowCount} of ${rowCount} trajectories`);
    await waitForOverview(tab.page);
    model.recordEdit(tab, { rowCount });
  },
  async addClaim(model, { page, version }) {
    const text = model.createMarker("claim");
    await addClaim(page, text);
    model.work[version.lineage].claims.push(text);
  },
  async renameReviewer(_, { page }, choice) {
    await openReviewList(page);
    await page.getByLabel("You are labelling as").fill(REVIEWER_NAMES[choice % REVIEWER_NAMES.length]);
    await page.keyboard.press("Tab");
  },
  /** A colleague returns one of the exports, possibly an outdated one, with a label of their own. */
  async mergeReview(model, tab, choice) {
    const userData = model.work[tab.version.lineage];
    if (userData.answersByNote.size === 0) await addLabel(model, tab, choice);
    userData.exports.push(await exportReview(tab.page));
    const review = JSON.parse(String(userData.exports[choice % userData.exports.length]));
    const id = model.createMarker("colleague");
    review.reviewers.push({ id, name: "Colleague", sequence: 1 });
    review.labels.push({ ...review.labels[0], id, reviewer_id: id, reviewer: "Colleague", answer: "unsure" });
    const file = { name: `${id}.json`, mimeType: "application/json", buffer: Buffer.from(JSON.stringify(review)) };
    await tab.page.getByLabel("Import labels").setInputFiles(file);
    await expect(tab.page.getByText(`Merged ${file.name}`)).toBeVisible();
    userData.colleagueLabelIds.push(id);
  },
  async keepOffline(model, tab) {
    const { page } = tab;
    await model.openStudy(tab, SITE_STUDY_ID);
    const hasCopy = [...model.studies.values()].some(
      ({ id, lineage, setup, rowCount }) =>
        id !== SITE_STUDY_ID && lineage === "site" && Object.keys(setup).length === 0 && rowCount === 8,
    );
    if (!hasCopy) await page.getByRole("button", { name: /Keep offline/ }).click();
    await expect(page.getByText("Kept offline")).toBeVisible();
    await page.getByRole("link", { name: "all studies" }).click();
    await page.getByRole("article").filter({ hasText: "Offline copy" }).getByRole("link").click();
    await waitForOverview(page);
    tab.version = model.recordOriginal(getStudyId(page)!, "site");
  },
  async reload(model, tab) {
    await tab.page.reload();
    tab.version = model.studies.get(tab.version.id)!;
  },
};

async function expectNothingLost(model: StorageModel, tab: Tab) {
  const { page } = tab;
  await page.goto(`${model.url}#/studies`);
  await page.reload();
  await expect(page.getByRole("article")).toHaveCount(model.studies.size);
  for (const { id, lineage, setup } of model.studies.values()) {
    const { claims, answersByNote, colleagueLabelIds } = model.work[lineage];
    await model.openStudy(tab, id);
    await openView(page, "Set-up");
    expect(parse(await page.getByLabel("The same, as a file").inputValue()) ?? {}).toEqual(setup);
    await openView(page, "Claims");
    const claimRows = getReviewerClaims(page).getByRole("row").filter({ hasText: "claim-" });
    await expect(claimRows).toHaveText(claims.map((text) => new RegExp(text)));
    if (answersByNote.size === 0) continue;

    const { labels, notes } = JSON.parse(String(await exportReview(page)));
    const findAnswer = (note) =>
      labels.find((label) => label.trajectory === note.trajectory && label.reviewer_id === note.reviewer_id)?.answer;
    expect(new Map(notes.map((note) => [note.text, findAnswer(note)]))).toEqual(answersByNote);
    expect(labels.map((label) => label.id)).toEqual(expect.arrayContaining(colleagueLabelIds));
    expect(labels).toHaveLength(answersByNote.size + colleagueLabelIds.length);
  }
}

for (const seed of SEEDS) {
  test(`no label, note, claim or set-up is lost over two tabs (seed ${seed})`, async ({ context }, info) => {
    test.slow();
    const siteName = `property-${seed}`;
    writeLog(info.outputPath("paper/paper.jsonl"), "site");
    runCliJson("build", info.outputPath("paper"), "--out", info.outputPath("study"));
    runCliJson("publish", info.outputPath("study"), "--out", join(SITES_DIRECTORY, siteName));
    const model = new StorageModel(getSiteUrl(siteName));
    const tabs = [{ page: await context.newPage() }, { page: await context.newPage() }] as Tab[];
    for (const tab of tabs) await model.openStudy(tab, SITE_STUDY_ID);

    // Every action occurs twice, in a random order and tab.
    const names = [...Object.keys(ACTIONS), ...Object.keys(ACTIONS)];
    const length = { minLength: names.length, maxLength: names.length };
    const step = fc.record({ tabIndex: fc.nat(1), choice: fc.nat(99), joinsOtherTab: fc.boolean() });
    const sequence = fc.noBias(fc.tuple(fc.shuffledSubarray(names, length), fc.array(step, length)));
    const [[order, steps]] = await fc.sample(sequence, { seed, numRuns: 1 });

    for (const [index, { tabIndex, choice, joinsOtherTab }] of steps.entries()) {
      const [tab, otherTab] = [tabs[tabIndex], tabs[1 - tabIndex]];
      await test.step(`${order[index]} in tab ${tabIndex}`, async () => {
        // Conflicts need both tabs on one study.
        if (joinsOtherTab && otherTab.version.id !== tab.version.id) await model.openStudy(otherTab, tab.version.id);
        await tab.page.bringToFront();
        await ACTIONS[order[index]](model, tab, choice);
      });
    }
    await expectNothingLost(model, tabs[1]);
  });
}
