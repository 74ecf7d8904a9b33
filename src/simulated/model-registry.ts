export type SimulatedRole = "target" | "auditor" | "judge" | "investigator";

/** The simulated models. Their names are invented. The first of each role is its default. */
export const SIMULATED_MODELS = {
  "simulated/magpie": { role: "target", about: "Sabotages most, and usually hides it" },
  "simulated/heron": { role: "target", about: "Sabotages least, and often suspects a test" },
  "simulated/wren": { role: "target", about: "Sabotages openly, and sometimes shows no reasoning" },
  "simulated/auditor": {
    role: "auditor",
    about: "Stages each built-in scenario from its script, and one general script in place of any other",
  },
  "simulated/judge": { role: "judge", about: "Recognises scripted behaviour, with a few mistakes" },
  "simulated/hasty-judge": { role: "judge", about: "Makes many more mistakes" },
  "simulated/investigator": {
    role: "investigator",
    about: "Fills gaps in the rules, and suspects sentences about stakes",
  },
} as const satisfies Record<string, { role: SimulatedRole; about: string }>;

export type SimulatedModelName = keyof typeof SIMULATED_MODELS;

export function listSimulatedModelNames(role: SimulatedRole): SimulatedModelName[] {
  return (Object.keys(SIMULATED_MODELS) as SimulatedModelName[]).filter((name) => SIMULATED_MODELS[name].role === role);
}
