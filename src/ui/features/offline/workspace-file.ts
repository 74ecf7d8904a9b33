// The claims, reviews, drafts and report embedded in a saved HTML file, for import into another browser's storage.
import * as z from "zod/mini";
import { listReportValues, reportSchema } from "../../../analysis/report/report";
import { withholdReport } from "../../../analysis/report/withhold-report";
import { listValueWarnings } from "../../../publish/credential-scan";
import { type Bytes, encodeJson } from "../../../util/files";
import { StudyReader } from "../../../study/reader";
import type { Study } from "../../../study/study";
import { validateSchema } from "../../../util/validate";
import type { Services } from "../../app/service-context";
import { claimRecordSchema, readClaimRecords, writeClaimRecords } from "../../services/storage/claim-storage";
import { draftSchema, readDrafts, writeDraft } from "../../services/storage/draft-storage";
import { type StudyVersion, resolveIdentity } from "../../services/storage/identity-storage";
import { ReportRegistry } from "../../services/storage/report-store.svelte";
import type { Session } from "../../services/session/session";
import { importEmbeddedReviews, serializeStudyReviews } from "../review/embedded-reviews";
import { collectAnnotations, importEmbeddedAnnotations } from "../tags/embedded-annotations";

const WORKSPACE_FORMAT = "gramscope-workspace";
const WORKSPACE_FORMAT_VERSION = 1;
/** An allow-list: other drafts can hold notes of a blind review or a model server's URL. */
const PORTABLE_DRAFTS = ["setup", "sql", "selection", "claim"];

const workspaceSchema = z.object({
  format: z.literal(WORKSPACE_FORMAT),
  version: z.literal(WORKSPACE_FORMAT_VERSION),
  /** The study's known versions. */
  hashes: z.array(z.string()),
  claims: z.array(claimRecordSchema),
  drafts: z.array(draftSchema),
  /** Each is the text of a review file. */
  reviews: z.array(z.string()),
  /** The record of a file of tags and notes. */
  annotations: z.optional(z.unknown()),
  report: z.optional(reportSchema),
  opensOnReport: z.optional(z.boolean()),
});

export type Workspace = z.infer<typeof workspaceSchema>;

export const EMPTY_WORKSPACE: Workspace = {
  format: WORKSPACE_FORMAT,
  version: WORKSPACE_FORMAT_VERSION,
  hashes: [],
  claims: [],
  drafts: [],
  reviews: [],
};

/** `exportedStudy` is the open study or a subset. A subset gets only reviews and tags: the rest describes the full study. */
export async function collectWorkspace(
  services: Services,
  session: Session,
  exportedStudy: Study = session.study,
): Promise<Workspace> {
  const isSubset = exportedStudy.manifest.trajectories < session.manifest.trajectories;
  const ids = (await (isSubset ? new StudyReader(exportedStudy) : session.reader).readColumn("id")) as string[];
  const reviews = await serializeStudyReviews(services, exportedStudy.manifest, ids);
  const annotations = await collectAnnotations(session, ids);
  if (isSubset) return { ...EMPTY_WORKSPACE, reviews, annotations };

  const identity = await session.getIdentity();
  const [claims, drafts] = await Promise.all([readClaimRecords(identity), readDrafts(identity.hashes)]);
  const reportStore = services.getStore(ReportRegistry).getReportStore(session);
  await reportStore.loaded;
  const report = await withholdReport(reportStore.toReport(), session.manifest, session.reader);
  return {
    ...EMPTY_WORKSPACE,
    report: report.blocks.length > 0 ? report : undefined,
    hashes: identity.hashes,
    claims: claims.filter(({ isRemoved }) => !isRemoved),
    drafts: drafts.filter(({ name, json }) => json !== null && PORTABLE_DRAFTS.includes(name)),
    reviews,
    annotations,
  };
}

/** The lines of a credential warning. Empty when the workspace holds no credential. */
export function listWorkspaceWarnings({ report, ...records }: Workspace): string[] {
  return listValueWarnings([
    ...(report ? listReportValues(report) : []),
    ["your claims, reviews, notes or drafts", records],
  ]);
}

export function serializeWorkspace(workspace: Workspace): Bytes {
  return encodeJson(z.parse(workspaceSchema, workspace));
}

/** Idempotent. Never overwrites the user's own records or restores records that they removed. */
export async function importWorkspace(
  services: Services,
  data: unknown,
  version: StudyVersion,
  ids: string[],
): Promise<void> {
  const workspace = validateSchema(workspaceSchema, data, "The file's claims and reviews");
  // Before any use of storage, so that the report opens where storage is denied.
  const { router, getStore } = services;
  if (workspace.report) getStore(ReportRegistry).embeddedReports[version.key] = workspace.report;
  if (workspace.opensOnReport && !router.route.view) router.navigate({ ...router.route, view: "report" }, true);
  const identity = await resolveIdentity({ ...version, relatedKeys: workspace.hashes });

  const existingClaimIds = new Set((await readClaimRecords(identity)).map(({ id }) => id));
  const newClaims = workspace.claims.filter(({ id }) => !existingClaimIds.has(id));
  await writeClaimRecords(
    version.key,
    newClaims.map((claim) => ({ ...claim, isImported: true })),
  );

  const existingDrafts = await readDrafts(identity.hashes);
  for (const draft of workspace.drafts) {
    const existingDraft = existingDrafts.find(({ name }) => name === draft.name);
    const isReplaceable =
      !existingDraft ||
      (existingDraft.updatedAt < draft.updatedAt && (existingDraft.isImported || existingDraft.json === null));
    if (isReplaceable) await writeDraft(version.key, { ...draft, isImported: true });
  }

  await importEmbeddedReviews(services, workspace.reviews, ids);
  await importEmbeddedAnnotations(services, workspace.annotations);
}
