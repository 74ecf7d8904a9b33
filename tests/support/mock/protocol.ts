// Types and validation shared by the three protocols.
import { createHash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- requests are checked field by field
export type UntypedJson = any;

export interface ReceivedRequest {
  /** A preset's name, or "local". */
  provider: string;
  body: UntypedJson;
  headers: IncomingHttpHeaders;
}

export interface ParsedRequest {
  model: string;
  system: string;
  turns: { role: string; text: string }[];
  tools: string[];
}

export interface MockReply {
  reasoning?: string;
  text?: string;
  /** Arguments given as a string are sent as they are. */
  calls?: { name: string; arguments: object | string }[];
  stop?: "length" | "refusal";
  /** Sent verbatim as the protocol's finish reason. */
  finishReason?: string;
}

export interface MockProtocol {
  /** Throws `MockHttpError` for a request that the real provider rejects. */
  parseRequest(received: ReceivedRequest): ParsedRequest;
  buildResponse(reply: MockReply, received: ReceivedRequest): UntypedJson;
}

export class MockHttpError extends Error {
  constructor(
    message: string,
    readonly status = 400,
    readonly fields: { type?: string; code?: string; param?: string; details?: unknown; metadata?: unknown } = {},
  ) {
    super(message);
  }
}

export function rejectIf(condition: unknown, ...errorArguments: ConstructorParameters<typeof MockHttpError>) {
  if (condition) throw new MockHttpError(...errorArguments);
}

export function checkAllowedFields(object: object, allowedFields: string) {
  const unknownField = Object.keys(object).find((key) => !allowedFields.split(" ").includes(key));
  rejectIf(unknownField, `Unknown parameter: '${unknownField}'.`, 400, {
    code: "unknown_parameter",
    param: unknownField,
  });
}

export function checkToolNames(names: string[]) {
  for (const name of names) rejectIf(!/^[\w-]{1,64}$/.test(name), `Invalid tool name '${name}'.`);
  rejectIf(new Set(names).size < names.length, "Tool names must be unique.");
}

/** Checks that each tool call has a unique id and exactly one result before the next message. */
export class ToolCallTracker {
  private pendingIds = new Set<string>();
  private seenIds = new Set<string>();

  recordCall(id: string) {
    rejectIf(!id || this.seenIds.has(id), `The tool call id '${id}' is empty or repeated.`);
    this.pendingIds.add(id);
    this.seenIds.add(id);
  }

  recordResult(id: string) {
    rejectIf(!this.pendingIds.delete(id), `No tool call found for the result '${id}'.`);
  }

  assertNoPendingCalls() {
    rejectIf(this.pendingIds.size > 0, `No tool result found for the call '${[...this.pendingIds][0]}'.`);
  }
}

export const computeSignature = (...parts: unknown[]) =>
  createHash("sha256").update(JSON.stringify(parts)).digest("base64url");

let idCount = 0;
export const createMockId = (prefix: string) => `${prefix}_${++idCount}`;

export const serializeArguments = (args: object | string) => (typeof args === "string" ? args : JSON.stringify(args));

/** `output` includes `reasoning`, and `input` includes `cached`. */
export function countTokens(reply: MockReply, body: UntypedJson) {
  const estimateTokens = (value: unknown) => Math.ceil(JSON.stringify(value ?? "").length / 4);
  const input = estimateTokens(body);
  return {
    input,
    cached: input >> 1,
    output: estimateTokens(reply),
    reasoning: reply.reasoning ? estimateTokens(reply.reasoning) : 0,
  };
}
