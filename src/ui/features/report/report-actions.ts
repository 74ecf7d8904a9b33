import { draftReport } from "../../../analysis/report/draft-report";
import { formatStudyReference } from "../../../analysis/report/report";
import { readReportFile } from "../../../analysis/report/report-file";
import { insertBlocks, listBlocks, mergeReport } from "../../../analysis/report/report-records";
import { formatPlural } from "../../../util/format";
import type { Services } from "../../app/service-context";
import type { Session } from "../../services/session/session";
import { parseClaimRecord, readClaimRecords } from "../../services/storage/claim-storage";
import { type ReportStore, getStudyReference } from "../../services/storage/report-store.svelte";
import { createReportContext, withRoute } from "./report-context";

/** Returns the number of new blocks. Undefined on error or cancel. */
export function addDraftBlocks(services: Services, session: Session, store: ReportStore): Promise<number | undefined> {
  return services.foregroundJob.run("Running the checks", async (signal) => {
    const claimRecords = await readClaimRecords(await session.getIdentity());
    const claims = claimRecords.filter(({ isRemoved }) => !isRemoved).map(parseClaimRecord);
    const blocks = await withRoute(services, session, { view: "report", params: {} }, (_, baseSession) =>
      draftReport(createReportContext(services, baseSession), getStudyReference(session), claims),
    );
    signal.throwIfAborted();
    const previousCount = store.records.blocks.length;
    await store.edit((records) => insertBlocks(records, blocks));
    return store.records.blocks.length - previousCount;
  });
}

/** Returns a description of the outcome. Undefined on error or cancel. */
export function importReportFile(
  { foregroundJob }: Services,
  session: Session,
  store: ReportStore,
  file: File,
): Promise<string | undefined> {
  return foregroundJob.run("Importing the report", async () => {
    const report = await readReportFile(file);
    const study = getStudyReference(session);
    if (![study.hash, ...(await session.getIdentity()).hashes].includes(report.study.hash)) {
      const warning = `This report is about ${formatStudyReference(report.study)}, and the open study is ${formatStudyReference(study)}.`;
      const consequence = "Its blocks keep their figures, and also show those of the open study.";
      await foregroundJob.confirmWarning([warning, consequence], "Import anyway");
    }
    const previousTexts = new Map(listBlocks(store.records).map(({ id, text }) => [id, text]));
    await store.edit((records) => mergeReport(records, report, true));
    const changedBlocks = listBlocks(store.records).filter(({ id, text }) => previousTexts.get(id) !== text);
    const newCount = changedBlocks.filter(({ id }) => !previousTexts.has(id)).length;
    return changedBlocks.length === 0
      ? "The file has nothing new."
      : `Imported ${formatPlural(newCount, "new block")}, and new text for ${formatPlural(changedBlocks.length - newCount, "existing block")}.`;
  });
}
