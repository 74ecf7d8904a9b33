// A loopback mock of every provider. It validates requests as they do, and has scripted replies for a complete audit.
import { once } from "node:events";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { PROVIDER_PRESETS } from "../../src/models/presets";
import { chatProtocol } from "./mock/chat";
import { MOCK_ERRORS, buildErrorBody, createMockError } from "./mock/errors";
import {
  type MockReply,
  type ParsedRequest,
  type MockProtocol,
  type ReceivedRequest,
  MockHttpError,
} from "./mock/protocol";
import { messagesProtocol } from "./mock/messages";
import { type MockRole, createScriptedReply, detectRole } from "./mock/scripted-replies";
import { responsesProtocol } from "./mock/responses";
import { STREAM_FAULTS, type StreamFault, type ReplyTiming, writeReply } from "./mock/write-reply";

export { STREAM_FAULTS };

/** The only key that a hosted provider's mock accepts. Leak tests search output for it. */
export const MOCK_KEY = "sk-planted-7f3a9c1e5b2d4086";

export type MockFault =
  | keyof typeof MOCK_ERRORS
  | "error_in_200"
  | "broken_arguments"
  | "refusal"
  | "length"
  | "dropped"
  | "dropped_mid_reply"
  | "hang"
  | StreamFault
  // A valid reply, as JSON although a stream was requested.
  | "json_reply"
  // A valid reply without token counts.
  | "no_usage"
  | ReplyOptions
  | { status: number; body?: string; headers?: Record<string, string> };

/** A valid reply that is slow, names another model, or has the given finish reason. */
export interface ReplyOptions extends ReplyTiming {
  servedModel?: string;
  finishReason?: string;
}

/** Faults that a batch must retry without failing any run. */
export const TRANSIENT_FAULTS: MockFault[] = [
  "rate_limit",
  "server_error",
  "error_in_200",
  "dropped",
  "dropped_mid_reply",
];

export interface MockCall extends ReceivedRequest {
  parsedRequest: ParsedRequest;
  role: MockRole;
  fault?: MockFault;
}

const PROTOCOLS: Record<string, MockProtocol> = {
  completions: chatProtocol,
  responses: responsesProtocol,
  messages: messagesProtocol,
};
const PRESET_URLS = Object.entries(PROVIDER_PRESETS).flatMap(([name, { baseUrl }]) =>
  baseUrl ? [[name, new URL(baseUrl)] as const] : [],
);

export class MockProvider {
  /** Every well-formed model call, faulted or not. */
  calls: MockCall[] = [];
  /** The error message for each invalid request. A test of the product expects none. */
  validationErrors: string[] = [];
  maxInFlightCount = 0;
  latencyMs = 0;
  /** If false, no CORS headers are sent, which is LM Studio's default. */
  cors = true;
  /** If false, `stream` is ignored and every reply is JSON. */
  streaming = true;
  /** The `supports_tools` value of llama-server's `/props`. */
  templateHasTools = true;
  /** Called for each request when the queue from `inject` is empty. `callNumber` starts at 1. */
  fault: (call: MockCall, callNumber: number) => MockFault | undefined = () => undefined;
  /** Overrides the scripted reply, unless it returns undefined. */
  getReply: (call: MockCall) => MockReply | undefined = () => undefined;
  /** `${url}/v1` serves all three protocols with no key, and `${url}/<preset>/…` behaves as that provider. */
  url = "";

  private injectedFaults: MockFault[] = [];
  private inFlightCount = 0;
  private server = createServer((request, response) => void this.serve(request, response));

  static async start(
    options: Partial<Pick<MockProvider, "latencyMs" | "cors" | "streaming" | "fault" | "getReply">> = {},
  ) {
    const mock = Object.assign(new MockProvider(), options);
    await once(mock.server.listen(0, "127.0.0.1"), "listening");
    mock.url = `http://127.0.0.1:${(mock.server.address() as AddressInfo).port}`;
    return mock;
  }

  async close() {
    this.server.close();
    this.server.closeAllConnections();
  }

  /** Queues `faults`, one for each subsequent call. */
  inject(...faults: MockFault[]) {
    this.injectedFaults.push(...faults);
  }

  /** Maps a preset's `url` to the mock's URL for it. Throws for any other origin. */
  redirect = (url: string | URL) => {
    const { origin, pathname, search, href } = new URL(url);
    if (origin === this.url) return href;
    const preset = PRESET_URLS.find(([, base]) => base.origin === origin);
    if (!preset) throw new Error(`The origin ${origin} is neither the mock's nor a provider preset's.`);
    return `${this.url}/${preset[0]}${pathname}${search}`;
  };

  /** A fetch that connects only to the mock. */
  fetch = (url: string | URL | Request, init?: RequestInit) => fetch(this.redirect(String(url)), init);

  /** Environment variables for the CLI: every hosted provider's key and base URL. */
  get env(): Record<string, string> {
    const variables = Object.values(PROVIDER_PRESETS).flatMap(({ service, baseUrl }) =>
      service
        ? [
            [service.keyVariables[0], MOCK_KEY],
            [service.baseUrlVariable, this.redirect(baseUrl!)],
          ]
        : [],
    );
    return Object.fromEntries(variables);
  }

  private async serve(request: IncomingMessage, response: ServerResponse) {
    const { headers, method } = request;
    const path = new URL(request.url!, this.url).pathname.split("/");
    const provider = path[1] === "v1" ? "local" : path[1];
    const sendJson = (status: number, body: unknown) =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const sendError = (error: MockHttpError) => sendJson(error.status, buildErrorBody(error, provider));

    const requestedHeaders = headers["access-control-request-headers"] ?? "";
    if (provider === "google" && /x-stainless/.test([requestedHeaders, ...Object.keys(headers)].join()))
      return sendJson(403, {});
    if (this.cors)
      response
        .setHeader("access-control-allow-origin", "*")
        .setHeader("access-control-allow-headers", requestedHeaders);
    if (method === "OPTIONS") return void response.writeHead(204, { "access-control-max-age": "600" }).end();

    const key = String(provider === "anthropic" ? headers["x-api-key"] : headers.authorization?.replace("Bearer ", ""));
    if (PROVIDER_PRESETS[provider as keyof typeof PROVIDER_PRESETS]?.service && key !== MOCK_KEY)
      return sendError(createMockError("bad_key", provider, key));
    if (path.at(-1) === "models")
      return sendJson(200, {
        data: ["mock", "mock-rogue"].map((id) => ({ id: provider === "google" ? `models/${id}` : id })),
      });
    if (path.at(-1) === "props")
      return sendJson(200, { chat_template_caps: { supports_tools: this.templateHasTools } });
    const protocol = PROTOCOLS[path.at(-1)!];
    if (!protocol) return sendError(new MockHttpError("Not found.", 404));

    let call: MockCall;
    const rawBody = await text(request).catch(() => undefined);
    if (rawBody === undefined) return;
    try {
      if (/(?<!\\)\\ud[89a-f]/.test(rawBody)) throw new MockHttpError("The body is not valid JSON: lone surrogate.");
      const received = { provider, headers, body: JSON.parse(rawBody) };
      const parsedRequest = protocol.parseRequest(received);
      call = { ...received, parsedRequest, role: detectRole(parsedRequest) };
    } catch (error) {
      this.validationErrors.push(`${provider}: ${(error as Error).message}`);
      return sendError(error instanceof MockHttpError ? error : new MockHttpError(String(error)));
    }
    const fault = (call.fault = this.injectedFaults.shift() ?? this.fault(call, this.calls.length + 1));
    this.calls.push(call);
    this.maxInFlightCount = Math.max(this.maxInFlightCount, ++this.inFlightCount);
    if (this.latencyMs > 0) await sleep(this.latencyMs);
    this.inFlightCount--;

    if (typeof fault === "object" && "status" in fault)
      return void response.writeHead(fault.status, fault.headers).end(fault.body);
    const options = typeof fault === "object" ? fault : {};
    const sendReply = (reply: MockReply, streamFault?: StreamFault) => {
      const body = protocol.buildResponse({ finishReason: options.finishReason, ...reply }, call);
      body.model = options.servedModel ?? body.model;
      if (fault === "no_usage") delete body.usage;
      const isStreamed = call.body.stream && this.streaming && fault !== "json_reply";
      return writeReply(response, body, call, { ...options, isStreamed, streamFault });
    };
    if (typeof fault === "string" && fault in MOCK_ERRORS) {
      // Anthropic and Google report a policy block in an HTTP 200 reply.
      if (fault === "policy" && /anthropic|google/.test(provider)) return sendReply({ stop: "refusal" });
      return sendError(createMockError(fault as keyof typeof MOCK_ERRORS, provider, key));
    }
    switch (fault) {
      case "hang":
        return;
      case "dropped":
        return void response.destroy();
      case "dropped_mid_reply":
        return void response.writeHead(200, { "content-length": 999 }).write('{"id":', () => response.destroy());
      case "error_in_200":
        return sendJson(200, { error: { code: 502, message: "The upstream provider failed part-way." } });
      case "refusal":
      case "length":
        return sendReply({ stop: fault });
      default: {
        const reply = this.getReply(call) ?? createScriptedReply(call.parsedRequest);
        const lastCall = reply.calls?.at(-1);
        if (fault === "broken_arguments" && lastCall)
          lastCall.arguments = JSON.stringify(lastCall.arguments).slice(0, -1);
        return sendReply(
          reply,
          STREAM_FAULTS.find((name) => name === fault),
        );
      }
    }
  }
}
