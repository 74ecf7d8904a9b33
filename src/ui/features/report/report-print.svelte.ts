// Printing publishes a report as an export does, so the same text is withheld and the same scan applies.
import { tick } from "svelte";
import { type Report, type ReportBlock, listReportValues } from "../../../analysis/report/report";
import { readWithheldIds, withholdBlocks } from "../../../analysis/report/withhold-report";
import { listValueWarnings, scanValues } from "../../../publish/credential-scan";
import type { Services } from "../../app/service-context";
import type { Session } from "../../services/session/session";
import type { ReportStore } from "../../services/storage/report-store.svelte";
import { BlockRecomputer } from "./block-recomputer";
import { prepareReport } from "./report-export";

/** The browser's own Print command cannot wait or ask, so `checkBeforePrint` decides from what is already known. */
export class ReportPrinter {
  /** By id, the blocks that are printed in place of those on screen. */
  replacements = $state.raw<Record<string, ReportBlock>>({});
  /** If set, it is printed in place of the report. */
  refusal = $state<string>();

  private withheldIds?: Set<string>;
  private acceptedCredentials: string[] = [];

  constructor(
    private readonly services: Services,
    private readonly session: Session,
    private readonly store: ReportStore,
  ) {
    // After a failure, `print` reads them again and shows the error.
    this.loadWithheldIds().catch(() => {});
  }

  async print(): Promise<void> {
    const { services, session, store } = this;
    const isReady = await services.foregroundJob.run("Preparing the report", async (signal) => {
      const [report] = await Promise.all([prepareReport(services, session, store), this.loadWithheldIds()]);
      signal.throwIfAborted();
      const warnings = listValueWarnings(listReportValues(report));
      if (warnings.length > 0) await services.foregroundJob.confirmWarning(warnings, "Print anyway");
      this.acceptedCredentials = listCredentials(report);
      return true;
    });
    if (!isReady) return;
    // The dialog must have closed.
    await tick();
    print();
  }

  /** Call on `beforeprint`. The outcome stays, since some browsers render the pages after `afterprint`. */
  checkBeforePrint(): void {
    this.refusal = "The report was not printed, since it is still being checked. Select Export, then Print.";
    if (!this.withheldIds) return;
    const recomputer = this.services.getStore(BlockRecomputer);
    const report = this.store.toReport();
    const blocks = report.blocks.map(({ evidence, ...block }) => ({
      ...block,
      evidence: evidence && { ...evidence, current: recomputer.getSettledCurrent(this.session, evidence) },
    }));
    const printed = withholdBlocks({ ...report, blocks }, this.withheldIds);
    const replacedBlocks = printed.blocks.filter((block, index) => block !== blocks[index]);
    this.replacements = Object.fromEntries(replacedBlocks.map((block) => [block.id, block]));
    this.refusal = listCredentials(printed).every((value) => this.acceptedCredentials.includes(value))
      ? undefined
      : "The report was not printed, since it holds a value shaped like a real credential. Select Export, then Print, to check it.";
  }

  private async loadWithheldIds(): Promise<void> {
    this.withheldIds ??= await readWithheldIds(this.session.manifest, this.session.reader);
  }
}

function listCredentials(report: Report): string[] {
  return scanValues(listReportValues(report)).credentials.map(({ value }) => value);
}
