import { expect, onTestFinished, test } from "vitest";
import { checkClaims } from "../../../src/analysis/claims/claims";
import { openDatabase } from "../../../src/cli/node/database";
import { importFiles } from "../../../src/importers/import";
import { downloadFiles } from "../../../src/sources/download";
import { listSource } from "../../../src/sources/list-source";
import { parsePermalink } from "../../../src/sources/permalink";
import { PUBLIC_STUDIES, loadPublicStudyParams } from "../../../src/sources/public-studies";
import { selectSourceFiles } from "../../../src/sources/selection";
import { toInputFile } from "../../../src/ui/services/picked-files";
import { createMemoryStore } from "../../../src/util/files";
import { hasCorpus } from "../../support/corpus";
import { startMockGitHub } from "../../support/mock-sources/github";
import { readPublicRepositories } from "../../support/mock-sources/public-studies";
import { createClient } from "./support";

const EXPECTED_TRAJECTORY_COUNTS = { "datacenter-replication": 18_600, "geode-petri": 91, "source-attribution": 3 };

test.each(PUBLIC_STUDIES)("$id has a valid set-up with its card's title and credit", async (publicStudy) => {
  const { importSetup } = parsePermalink(await loadPublicStudyParams(publicStudy));
  expect(importSetup.title).toBe(publicStudy.title);
  for (const key of ["credit", "repository", "licence"]) expect(importSetup.source).toContain(publicStudy[key]);
});

test.skipIf(!hasCorpus).each(PUBLIC_STUDIES)(
  "$id builds from its repository, and its claims hold",
  async (publicStudy) => {
    const github = await startMockGitHub(readPublicRepositories());
    onTestFinished(github.stop);
    const client = createClient(github.endpoints);
    const { source, importSetup: setup } = parsePermalink(await loadPublicStudyParams(publicStudy));
    const listing = await listSource(client, source);
    const downloads = await downloadFiles(client, listing, selectSourceFiles(listing, setup));
    const files = downloads.map(({ path, blob }) => toInputFile({ path, file: blob }));
    const study = await importFiles(files, createMemoryStore(), { title: listing.title, setup });

    expect(study.manifest.trajectories).toBe(EXPECTED_TRAJECTORY_COUNTS[publicStudy.id]);
    expect(study.manifest.provenance.notices.filter(({ level }) => level !== "note")).toEqual([]);
    const claims = await checkClaims(await openDatabase(study), study.manifest, setup.claims);
    expect(new Set(claims.map(({ verdict }) => verdict))).toEqual(new Set(["holds"]));
  },
);
