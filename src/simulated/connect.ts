import type { Fetch } from "../models/bound-fetch";
import { type ModelConfig, isSimulatedModel } from "../models/model-config";
import { connectModel } from "../models/connect";
import type { Credentials } from "../models/credentials";
import type { Model } from "../models/model";

/** Cached, because Node resolves the specifier again on every `import()`. */
let modelModule: Promise<typeof import("./model")> | undefined;

/** `latencyMs` delays each reply, so that progress is visible. */
export function createSimulatedModel(name: string, latencyMs = 0): Model {
  return {
    name,
    async generate(request, signal) {
      const { generateSimulatedReply } = await (modelModule ??= import("./model"));
      if (latencyMs > 0) await new Promise((resolve) => setTimeout(resolve, latencyMs));
      signal.throwIfAborted();
      return generateSimulatedReply(name, request);
    },
  };
}

/** Connects any `provider/name`, real or simulated. */
export function connectAnyModel(config: ModelConfig, credentials: Credentials, fetch: Fetch, latencyMs = 0): Model {
  return isSimulatedModel(config)
    ? createSimulatedModel(config.name, latencyMs)
    : connectModel(config, credentials, fetch);
}
