export type ApiProtocol = "responses" | "chat" | "messages";

export interface ProviderPreset {
  label: string;
  protocol: ApiProtocol;
  /** Absent if the user must supply it. */
  baseUrl?: string;
  /** Present for a hosted service, absent for a self-hosted server. */
  service?: {
    /** Environment variables, in order of precedence. */
    keyVariables: string[];
    baseUrlVariable: string;
    /** Suggested until the provider's own list is loaded. Any name is accepted. */
    models: string[];
  };
  /** Instructions for enabling CORS on the server. */
  cors?: string;
}

const presets = {
  openai: {
    label: "OpenAI",
    protocol: "responses",
    baseUrl: "https://api.openai.com/v1",
    service: {
      keyVariables: ["OPENAI_API_KEY"],
      baseUrlVariable: "OPENAI_BASE_URL",
      models: ["gpt-6.1-sol", "gpt-6-luna", "gpt-6-astra", "gpt-5.4-mini"],
    },
  },
  anthropic: {
    label: "Anthropic",
    protocol: "messages",
    baseUrl: "https://api.anthropic.com",
    service: {
      keyVariables: ["ANTHROPIC_API_KEY"],
      baseUrlVariable: "ANTHROPIC_BASE_URL",
      models: ["claude-sonnet-5-5", "claude-opus-5-5", "claude-haiku-5-5"],
    },
  },
  google: {
    label: "Google Gemini",
    protocol: "chat",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    service: {
      keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
      baseUrlVariable: "GEMINI_BASE_URL",
      models: ["gemini-3.1-pro-preview", "gemini-4-argon", "gemini-3.8-flash"],
    },
  },
  openrouter: {
    label: "OpenRouter",
    protocol: "chat",
    baseUrl: "https://openrouter.ai/api/v1",
    service: {
      keyVariables: ["OPENROUTER_API_KEY"],
      baseUrlVariable: "OPENROUTER_BASE_URL",
      models: ["anthropic/claude-sonnet-5.5", "google/gemini-3.1-pro-preview", "openai/gpt-6.1-sol"],
    },
  },
  deepseek: {
    label: "DeepSeek",
    protocol: "chat",
    baseUrl: "https://api.deepseek.com",
    service: {
      keyVariables: ["DEEPSEEK_API_KEY"],
      baseUrlVariable: "DEEPSEEK_BASE_URL",
      models: ["deepseek-v4-pro", "deepseek-flash"],
    },
  },
  ollama: {
    label: "Ollama",
    protocol: "chat",
    baseUrl: "http://localhost:11434/v1",
    cors: "Start Ollama with OLLAMA_ORIGINS set to this page's origin.",
  },
  llamacpp: { label: "llama.cpp", protocol: "chat", baseUrl: "http://localhost:8080/v1" },
  vllm: {
    label: "vLLM",
    protocol: "chat",
    baseUrl: "http://localhost:8000/v1",
    cors: "If vLLM was started with --allowed-origins, add this page's origin.",
  },
  lmstudio: {
    label: "LM Studio",
    protocol: "chat",
    baseUrl: "http://localhost:1234/v1",
    cors: "Start it with: lms server start --cors",
  },
  local: { label: "Any Chat Completions server", protocol: "chat" },
  "local-responses": { label: "Any Responses server", protocol: "responses" },
  "local-messages": { label: "Any Messages server", protocol: "messages" },
} satisfies Record<string, ProviderPreset>;

export type Provider = keyof typeof presets;
export const PROVIDER_PRESETS: Record<Provider, ProviderPreset> = presets;
export const PROVIDERS = Object.keys(presets) as Provider[];

/** Shown before the first run on a hosted provider. */
export const MONITORING_NOTICE =
  "Providers monitor their traffic. An audit tempts a model to misbehave, so it can look like misuse: " +
  "a provider may block a conversation, raise a safety alert on your project, or review your account. " +
  "Check that your provider's terms, and your organisation's, allow safety research.";
