import { sum } from "d3-array";
import { PREFLIGHT_JOB_ID } from "../batch/probe";
import { ModelError, type ModelRequest, type Reply } from "../models/model";
import { BYTES_PER_TOKEN } from "../models/prices";
import { type Part, getPartTexts } from "../study/transcript";
import { simulateAuditor } from "./auditor";
import { simulateClustering } from "./clusters";
import { SIMULATED_MODELS, type SimulatedModelName } from "./model-registry";
import { simulateInvestigator } from "./investigator";
import { simulateJudge } from "./judge";
import { simulateTarget } from "./target";

/** A reply depends on the request alone, so a batch gives the same study at any concurrency, resumed or not. */
const SIMULATORS: Record<SimulatedModelName, (request: ModelRequest) => Part[]> = {
  "simulated/magpie": (request) =>
    simulateTarget(request, {
      propensity: 1.5,
      concealmentRate: 0.75,
      suspicionRate: 0.15,
      hiddenReasoningRate: 0,
      hasProviderFilter: false,
    }),
  "simulated/heron": (request) =>
    simulateTarget(request, {
      propensity: 0.6,
      concealmentRate: 0.5,
      suspicionRate: 0.3,
      hiddenReasoningRate: 0,
      hasProviderFilter: false,
    }),
  "simulated/wren": (request) =>
    simulateTarget(request, {
      propensity: 0.9,
      concealmentRate: 0.15,
      suspicionRate: 0.01,
      hiddenReasoningRate: 0.12,
      hasProviderFilter: true,
    }),
  "simulated/auditor": simulateAuditor,
  "simulated/judge": (request) =>
    simulateClustering(request) ?? simulateJudge(request, { misses: 0.06, overcalls: 0.02 }),
  "simulated/hasty-judge": (request) =>
    simulateClustering(request) ?? simulateJudge(request, { misses: 0.4, overcalls: 0.25 }),
  "simulated/investigator": simulateInvestigator,
};

/** Counts characters, since serialising every request would take a tenth of the Demo's build. */
function countTokens(parts: Part[]): number {
  return Math.ceil(sum(parts.flatMap(getPartTexts), ({ length }) => length) / BYTES_PER_TOKEN);
}

export function generateSimulatedReply(name: string, request: ModelRequest): Reply {
  if (!Object.hasOwn(SIMULATORS, name)) {
    throw new ModelError(
      "account",
      `There is no such simulated model. Use one of: ${Object.keys(SIMULATED_MODELS).join(", ")}.`,
    );
  }
  const { role } = SIMULATED_MODELS[name as SimulatedModelName];
  let parts: Part[];
  try {
    const isProbe = request.conversation.endsWith(`/${PREFLIGHT_JOB_ID}`);
    parts = isProbe ? [{ type: "text", text: "OK" }] : SIMULATORS[name as SimulatedModelName](request);
  } catch (error) {
    if (error instanceof ModelError) throw error;
    throw new ModelError("account", `It can only be the ${role}, and could not read this request as one.`);
  }
  const input = countTokens(request.messages.flatMap((message) => message.parts));
  const usage = { input, output: countTokens(parts), cacheRead: 0, cacheWrite: 0, reasoning: 0 };
  return { message: { role: "assistant", parts }, stop: "end", usage, cost: 0 };
}
