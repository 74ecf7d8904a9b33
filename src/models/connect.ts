import type { Fetch } from "./bound-fetch";
import type { ModelConfig } from "./model-config";
import { type NormalizedConversation, type ReplayData, collectCallIds, normalizeConversation } from "./conversation";
import type { Credentials } from "./credentials";
import { createDeltaRedactor } from "./deltas";
import { verifyToolSupport, isLlamaServer } from "./tool-support";
import { type Endpoint, resolveEndpoint } from "./endpoint";
import { ProviderError } from "./provider-errors";
import { type DeltaListener, type Model, ModelError, type ModelRequest, type Reply } from "./model";
import type { ApiProtocol } from "./presets";
import { type Price, estimateUsage, getModelPrice } from "./prices";
import { type ProtocolAdapter, createToolCallParser } from "./protocol";
import { reduceMaxTokens } from "./reply-limit";
import { Transport } from "./transport";
import { assertPromptNotTruncated } from "./truncation";

const ADAPTER_LOADERS: Record<ApiProtocol, () => Promise<{ adapter: ProtocolAdapter<object> }>> = {
  responses: () => import("./responses"),
  chat: () => import("./chat"),
  messages: () => import("./messages"),
};

/** Signed reasoning stops being valid when the key's organisation, or an earlier message, has changed. */
const STALE_REASONING_PATTERN =
  /invalid_encrypted_content|bound to a different conversation|(invalid|corrupted).{0,12}signature|not persisted/i;

type CallCharge = Pick<Reply, "usage" | "cost">;

class Connection {
  /** The optional settings that this endpoint has rejected. */
  private readonly rejectedSettings = new Set<string>();
  private readonly transport: Transport;
  /** The model's maximum output, once the server has reported it. */
  private maxOutputTokens = Infinity;
  private toolSupportCheck: Promise<void> | undefined;

  constructor(
    private readonly name: string,
    private readonly adapter: ProtocolAdapter<object>,
    private readonly price: Price | null,
    private readonly endpoint: Endpoint,
    fetch: Fetch,
  ) {
    this.transport = new Transport(endpoint, fetch);
  }

  async generate(request: ModelRequest, signal: AbortSignal, onDelta: DeltaListener): Promise<Reply> {
    const { endpoint } = this;
    let spent: CallCharge | undefined;
    try {
      const redactor = createDeltaRedactor(endpoint, onDelta);
      const { body, conversation } = await this.sendWithFallbacks(request, signal, redactor.add);
      redactor.flush();
      const reportedCharge = (spent = this.getReportedCharge(body));
      const { parts, native, ...finish } = this.adapter.parseReply(
        body,
        endpoint,
        createToolCallParser(conversation, collectCallIds(request.messages)),
      );
      if (request.tools.length > 0 && isLlamaServer(body))
        await (this.toolSupportCheck ??= verifyToolSupport(this.transport, endpoint, signal));
      if (reportedCharge) assertPromptNotTruncated(endpoint, conversation, reportedCharge.usage.input);
      const usage = reportedCharge?.usage ?? estimateUsage(request, parts);
      const replay: ReplayData = { model: this.name, native, usage };
      return {
        message: { role: "assistant", parts, replay },
        ...finish,
        ...("model" in body && typeof body.model === "string" && body.model && { servedModel: body.model }),
        usage,
        cost: reportedCharge?.cost ?? this.price?.cost(usage) ?? null,
      };
    } catch (error) {
      signal.throwIfAborted();
      // A new error, so that the provider's response body is not retained.
      const failure =
        error instanceof ModelError
          ? new ModelError(error.kind, error.message, error.retryAfterMs)
          : new ModelError("transient", `${endpoint.providerLabel} sent a reply that is not in its protocol's form.`);
      failure.spent = error instanceof ProviderError ? this.getReportedCharge(Object(error.body)) : spent;
      failure.maybeCharged = !failure.spent && (!(error instanceof ModelError) || error.maybeCharged);
      throw failure;
    }
  }

  /** Retries immediately when an error names a setting that can be omitted or reduced. Such errors are not charged. */
  private async sendWithFallbacks(
    request: ModelRequest,
    signal: AbortSignal,
    onDelta: DeltaListener,
  ): Promise<{ body: object; conversation: NormalizedConversation }> {
    const { adapter, endpoint } = this;
    let replayModel: string | undefined = this.name;
    let maxTokens = Math.min(request.maxTokens, this.maxOutputTokens);
    for (;;) {
      const conversation = normalizeConversation({ ...request, maxTokens }, replayModel, adapter.reservedNames);
      const rejectedSettings = new Set(this.rejectedSettings);
      try {
        const httpRequest = {
          url: endpoint.baseUrl + adapter.path,
          body: adapter.buildRequest(endpoint, conversation, rejectedSettings),
          accumulator: adapter.createAccumulator(onDelta, endpoint),
        };
        return { body: await this.transport.sendRequest(httpRequest, signal), conversation };
      } catch (error) {
        if (!(error instanceof ProviderError) || error.kind === "blocked") throw error;
        if (replayModel && STALE_REASONING_PATTERN.test(error.matchText)) {
          replayModel = undefined;
          continue;
        }
        if (error.maybeCharged) throw error;
        const reducedLimit = reduceMaxTokens(error.matchText, maxTokens);
        if (reducedLimit) {
          maxTokens = reducedLimit.maxTokens;
          if (reducedLimit.isModelLimit) this.maxOutputTokens = maxTokens;
          continue;
        }
        const setting = Object.keys(adapter.optionalSettings).find(
          (name) => !rejectedSettings.has(name) && adapter.optionalSettings[name].test(error.matchText),
        );
        if (!setting) throw error;
        this.rejectedSettings.add(setting);
      }
    }
  }

  private getReportedCharge(body: object): CallCharge | undefined {
    const reported = this.adapter.getUsage(body, this.endpoint);
    if (!reported) return undefined;
    const { cost, fee = 0, ...usage } = reported;
    // Older OpenRouter responses state a cost of 0, without `is_byok`, for the user's own upstream key.
    return { usage, cost: cost || (this.price ? this.price.cost(usage) + fee : (cost ?? null)) };
  }
}

/** Makes no request, and loads the protocol's adapter at the first call. Simulated models are built in src/simulated. */
export function connectModel(config: ModelConfig, credentials: Credentials, fetch: Fetch): Model {
  let connection: Connection | undefined;
  return {
    name: config.name,
    async generate(request, signal, onDelta = () => {}) {
      if (!connection) {
        const endpoint = resolveEndpoint(config, credentials);
        const [{ adapter }, price] = await Promise.all([
          ADAPTER_LOADERS[endpoint.preset.protocol](),
          getModelPrice(config),
        ]);
        connection ??= new Connection(config.name, adapter, price, endpoint, fetch);
      }
      return connection.generate(request, signal, onDelta);
    },
  };
}
