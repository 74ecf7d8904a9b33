// Pointers to other people's results. Their data is fetched from their repositories, and is not part of this project.
import catalogue from "../../data/public-studies/catalogue.json";

export interface PublicStudy {
  /** Its set-up is `data/public-studies/<id>.yaml`. */
  id: string;
  title: string;
  summary: string;
  repository: string;
  commit: string;
  path: string;
  licence: string;
  credit: string;
  /** The approximate size of the download. */
  bytes: number;
}

export const PUBLIC_STUDIES: PublicStudy[] = catalogue;

const SETUP_LOADERS = import.meta.glob<string>("../../data/public-studies/*.yaml", {
  query: "?raw",
  import: "default",
});

export function getPublicStudyUrl({ repository, commit, path }: PublicStudy): string {
  return `https://github.com/${repository}/tree/${commit}/${path}`;
}

/** The parameters of a link to `study`. The parsers load on demand, since the Studies page only lists. */
export async function loadPublicStudyParams(study: PublicStudy): Promise<Record<string, string>> {
  const [yaml, { parseStudyConfig }, { encodeSetup }] = await Promise.all([
    SETUP_LOADERS[`../../data/public-studies/${study.id}.yaml`](),
    import("../study/config-file"),
    import("./permalink"),
  ]);
  return { source: getPublicStudyUrl(study), setup: encodeSetup(parseStudyConfig(yaml, `${study.id}.yaml`)) };
}
