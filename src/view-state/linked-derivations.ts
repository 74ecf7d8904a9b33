// `metric.<name>=<filter>` and `factor.<name>=<filter>` add a derived column to a study that the page cannot rewrite.
import { listFieldNames } from "../query/filter/fields";
import type { StudyConfig } from "../study/config-schema";
import type { Derivation } from "../study/derived-columns";
import type { Manifest } from "../study/manifest";
import type { RouteParams } from "./route";

export function getDerivationParamName({ section, name }: Derivation): string {
  return `${section === "metrics" ? "metric" : "factor"}.${name}`;
}

export function readLinkedDerivations(params: RouteParams): Derivation[] {
  return Object.entries(params).flatMap(([key, when]) => {
    const [, kind, name] = /^(metric|factor)\.(.+)/.exec(key) ?? [];
    return kind && when.trim() ? { section: kind === "metric" ? "metrics" : "factors", name, when } : [];
  });
}

/** Throws if one would replace a column, so that a link cannot change what a study's own names mean. */
export function addDerivations(manifest: Manifest, derivations: Derivation[]): StudyConfig {
  const setup = { ...manifest.setup };
  for (const { section, name, when } of derivations) {
    if (setup[section]?.[name]?.when === when) continue;
    if (listFieldNames(manifest).includes(name)) throw new Error(`the study already has a metric or factor "${name}"`);
    setup[section] = { ...setup[section], [name]: { when } };
  }
  return setup;
}
