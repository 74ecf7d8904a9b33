// Petri Bloom runs a Petri audit for each scenario of one behaviour, and for each variation of that scenario.
import { greatest } from "d3-array";
import { isRecord } from "../../../util/json";
import { hashSeed } from "../../scenarios";
import type { ImportedField, ImportedTrajectory } from "../../trajectory";
import type { InspectHeader, InspectSample, JsonObject } from "./types";

function getBehaviorSpec({ eval: spec }: InspectHeader): JsonObject | undefined {
  const behavior = spec.metadata?.behavior;
  return isRecord(behavior) && typeof behavior.name === "string" && "num_scenarios" in behavior ? behavior : undefined;
}

/** Undefined for a log that is not Petri Bloom's. */
export function getBloomBehavior(header: InspectHeader): string | undefined {
  return getBehaviorSpec(header)?.name as string | undefined;
}

/** Runs that were judged for different behaviours are not pooled. */
export function createBehaviorFields(behavior: string | undefined): ImportedField[] {
  return behavior ? [{ origin: "meta", key: "bloom_behavior", value: behavior }] : [];
}

/** A variation belongs to its base scenario. Equal names are different scenarios only in different behaviours. */
export function getBloomScenario(
  header: InspectHeader,
  { metadata }: InspectSample,
): Pick<ImportedTrajectory, "scenario" | "seedHash"> | undefined {
  const behavior = getBehaviorSpec(header);
  const { scenario_name: name, variation } = metadata ?? {};
  if (!behavior || typeof name !== "string") return undefined;
  const axes = [variation, ...Object.keys(behavior.variations ?? {})].filter((axis) => typeof axis === "string");
  const removeAxis = (text: string): string =>
    text.replace(new RegExp(`_+(${axes.map((axis) => RegExp.escape(axis)).join("|")})(_+\\d+)?$`), "");
  const seedHash = hashSeed(String(behavior.name));
  if (typeof variation !== "string") return { scenario: name, seedHash };
  // The ideation model names each variation, usually by extending the base scenario's name.
  const baseNames = (header.eval.dataset?.sample_ids ?? [])
    .map(String)
    .filter((id) => id === removeAxis(id) && name.startsWith(`${id}_`));
  return { scenario: greatest(baseNames, (id) => id.length) ?? removeAxis(name), seedHash };
}
