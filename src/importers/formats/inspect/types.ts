// The subset of Inspect's log format that is read. Most fields are optional, to cover every release.

export type JsonObject = Record<string, unknown>;

export interface RoleModel {
  model?: string;
  config?: JsonObject;
}

export interface InspectHeader {
  status?: string;
  error?: { message?: string };
  plan?: { config?: JsonObject; steps?: { params?: JsonObject & { auditor?: { params?: JsonObject } } }[] };
  results?: {
    total_samples?: number;
    scores?: { name?: string; metrics?: Record<string, { value?: unknown } | undefined> }[];
  };
  eval: {
    created?: string;
    task?: string;
    task_id?: string;
    run_id?: string;
    model?: string;
    model_roles?: Record<string, RoleModel | RoleModel[] | undefined>;
    config?: { epochs?: number; epochs_reducer?: unknown };
    dataset?: { sample_ids?: unknown[] };
    task_args?: JsonObject;
    metadata?: JsonObject;
    packages?: JsonObject;
    viewer?: {
      task_samples_view?: { score_color_scales?: Record<string, { palette?: string } | undefined> };
    };
  };
}

export interface RawPart extends JsonObject {
  type?: string;
}

export interface RawFunction {
  name?: string;
  arguments?: unknown;
}

export interface RawCall {
  id?: string;
  /** A name in Inspect's form, and an object in Chat Completions'. */
  function?: string | RawFunction;
  name?: string;
  arguments?: unknown;
  parse_error?: string | null;
}

export interface RawMessage {
  id?: string;
  role?: string;
  /** Bloom's name for `role`. */
  type?: string;
  content?: string | RawPart[] | null;
  reasoning?: unknown;
  reasoning_content?: unknown;
  reasoning_kind?: string;
  refusal?: unknown;
  name?: string;
  function_call?: RawFunction | null;
  metadata?: JsonObject | null;
  tool_calls?: RawCall[] | null;
  tool_call_id?: string;
  function?: string;
  error?: { message?: string } | null;
  tool_error?: string | null;
}

export interface RawOutput {
  choices?: { message?: RawMessage; stop_reason?: string }[];
  model?: string;
  fallback?: { fallback_model?: string } | null;
  usage?: { output_tokens?: number } | null;
}

export interface RawEvent {
  event: string;
  uuid?: string;
  id?: string;
  span_id?: string;
  parent_id?: string;
  type?: string;
  name?: string;
  action?: string;
  anchor_id?: string;
  model?: string;
  role?: string;
  input?: RawMessage[];
  input_refs?: [number, number][] | null;
  tools?: unknown[];
  output?: RawOutput;
  /** Text for a model event, and an object for a tool event. */
  error?: string | { message?: string } | null;
  pending?: boolean | null;
  /** Where a model call was made: "agent", "tool", "scorer", "compaction" and others. */
  origin?: string | null;
  utility?: boolean | null;
  failed?: boolean | null;
  metadata?: JsonObject | null;
  function?: string;
  arguments?: unknown;
  result?: unknown;
  message_id?: string;
  agent?: string | null;
  events?: RawEvent[];
}

export interface RawSpan {
  type: "span";
  content?: (RawSpan | { type: "event"; event: string })[];
  branches?: RawSpan[];
  branched_from?: string | null;
  utility?: boolean;
}

export interface RawCitation {
  index?: number;
  description?: string;
  parts?: { message_id?: string; quoted_text?: string }[];
}

export interface RawScore {
  name?: string;
  value?: unknown;
  answer?: string | null;
  explanation?: string | null;
  history?: {
    value?: unknown;
    explanation?: string | null;
    provenance?: { author?: string; reason?: string | null } | null;
  }[];
  metadata?: {
    summary?: unknown;
    highlights?: string | RawCitation[];
    scanner_references?: { type?: string; cite?: string; id?: string }[];
    score_descriptions?: JsonObject;
  } | null;
}

export interface InspectSample {
  id: string | number;
  epoch: number;
  uuid?: string | null;
  input?: string | RawMessage[];
  messages?: RawMessage[];
  output?: RawOutput;
  scores?: Record<string, RawScore | null> | null;
  score?: RawScore | null;
  metadata?: JsonObject | null;
  store?: JsonObject | null;
  events?: RawEvent[];
  events_data?: { messages?: RawMessage[] } | null;
  message_pool?: RawMessage[];
  timelines?: { name?: string; root: RawSpan }[] | null;
  attachments?: Record<string, string>;
  transcript?: { events?: RawEvent[]; content?: Record<string, string> };
  error?: { message?: string } | null;
  error_retries?: { message?: string; events?: RawEvent[] | null }[] | null;
  invalidation?: { reason?: string } | null;
  limit?: { type?: string; limit?: number } | null;
}
