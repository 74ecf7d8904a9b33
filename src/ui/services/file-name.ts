import type { Manifest } from "../../study/manifest";
import { getStudyQualifications } from "../../study/qualifications";
import { toSlug } from "../../util/format";

const QUALIFICATION_SUFFIXES = {
  simulated: "simulated",
  subset: "subset",
  incomplete_batch: "incomplete",
  unsearched: "incomplete",
};

/**
 * A download's name without its extension. It ends with a word for each qualification that the title does not state.
 */
export function getFileStem(manifest: Manifest, label: string): string {
  const name = [manifest.title, label].filter(Boolean).map(toSlug).join("-");
  const suffixes = new Set(getStudyQualifications(manifest).map(({ kind }) => QUALIFICATION_SUFFIXES[kind]));
  return [name, ...[...suffixes].filter((suffix) => !name.includes(suffix))].join("-");
}

export function formatFileName(manifest: Manifest, label: string, extension: string): string {
  return `${getFileStem(manifest, label)}.${extension}`;
}
