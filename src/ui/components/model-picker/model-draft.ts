import { type ModelConfig, SIMULATED_PROVIDER, parseModelConfig, parseModelName } from "../../../models/model-config";
import { type CustomPrice, parseDollars } from "../../../models/custom-price";
import { PROVIDER_PRESETS, type Provider } from "../../../models/presets";
import { type SimulatedRole, listSimulatedModelNames } from "../../../simulated/model-registry";
import { getErrorMessage } from "../../../util/errors";
import { isAllowedByCsp } from "../../services/site/site";

export type PriceDraft = Record<"input" | "output" | "cacheRead", string>;

/** A picker's fields, as typed. */
export interface ModelDraft {
  provider: Provider | typeof SIMULATED_PROVIDER;
  model: string;
  baseUrl: string;
  effort: string;
  price: PriceDraft;
  idleTimeout: string;
}

const EMPTY_PRICE: PriceDraft = { input: "", output: "", cacheRead: "" };

/** What was last typed in any picker, so that a server's URL and a model's price are entered once for all roles. */
export class ModelDraftHistory {
  /** By provider. */
  readonly lastBaseUrls = new Map<string, string>();
  /** By model name. */
  readonly lastPrices = new Map<string, PriceDraft>();
}

/** A price belongs to one model, so a change of model replaces it. */
export function updateModelDraft(
  { lastBaseUrls, lastPrices }: ModelDraftHistory,
  draft: ModelDraft,
  changes: Partial<ModelDraft>,
): ModelDraft {
  const next = { ...draft, ...changes };
  const name = `${next.provider}/${next.model.trim()}`;
  if (name !== `${draft.provider}/${draft.model.trim()}`) next.price = lastPrices.get(name) ?? EMPTY_PRICE;
  else if (changes.price) lastPrices.set(name, changes.price);
  lastBaseUrls.set(next.provider, next.baseUrl);
  return next;
}

export function listSuggestedModels(provider: ModelDraft["provider"], role: SimulatedRole): string[] {
  if (provider === SIMULATED_PROVIDER) return listSimulatedModelNames(role).map((name) => parseModelName(name).model);
  return PROVIDER_PRESETS[provider].service?.models ?? [];
}

export function createModelDraft(
  { lastBaseUrls }: ModelDraftHistory,
  provider: ModelDraft["provider"],
  role: SimulatedRole,
): ModelDraft {
  const [model = ""] = listSuggestedModels(provider, role);
  return {
    provider,
    model,
    baseUrl: lastBaseUrls.get(provider) ?? "",
    effort: "",
    price: EMPTY_PRICE,
    idleTimeout: "",
  };
}

export function toModelDraft({ name, baseUrl = "", effort, price, idleTimeoutSeconds }: ModelConfig): ModelDraft {
  return {
    ...parseModelName(name),
    baseUrl,
    effort: effort ?? "",
    price: { input: `${price?.input ?? ""}`, output: `${price?.output ?? ""}`, cacheRead: `${price?.cacheRead ?? ""}` },
    idleTimeout: `${idleTimeoutSeconds ?? ""}`,
  };
}

function parsePriceDraft({ input, output, cacheRead }: PriceDraft): CustomPrice | undefined {
  if (!(input + output + cacheRead).trim()) return undefined;
  if (!input.trim() || !output.trim()) throw new Error("Enter both an input and an output price, or clear all prices.");
  const price = { input: parseDollars(input), output: parseDollars(output) };
  return cacheRead.trim() ? { ...price, cacheRead: parseDollars(cacheRead) } : price;
}

/** Only the provider, URL and model. A server can be asked for its model list before a model is named. */
export function parseServerDraft(draft: ModelDraft): ReturnType<typeof parseModelDraft> {
  return parseModelDraft({
    ...draft,
    model: draft.model.trim() || "unnamed",
    effort: "",
    price: EMPTY_PRICE,
    idleTimeout: "",
  });
}

/** Returns neither `modelConfig` nor `validationError` while a required field is empty. */
export function parseModelDraft(draft: ModelDraft): { modelConfig?: ModelConfig; validationError?: string } {
  const { provider, model, baseUrl, effort, idleTimeout } = draft;
  const isBaseUrlMissing = provider !== SIMULATED_PROVIDER && !PROVIDER_PRESETS[provider].baseUrl && !baseUrl.trim();
  if (isBaseUrlMissing || !model.trim()) return {};
  try {
    const modelConfig = parseModelConfig(`${provider}/${model}`, {
      effort: effort || undefined,
      baseUrl: baseUrl.trim(),
      idleTimeout: idleTimeout.trim() ? Number(idleTimeout) : undefined,
    });
    const price = parsePriceDraft(draft.price);
    if (price) modelConfig.price = price;
    if (!modelConfig.baseUrl || isAllowedByCsp(new URL(modelConfig.baseUrl))) return { modelConfig };
    return {
      validationError:
        "A page can use plain http only with localhost or 127.0.0.1. Use https, forward the port to this machine, or use the command line.",
    };
  } catch (error) {
    return { validationError: getErrorMessage(error) };
  }
}
