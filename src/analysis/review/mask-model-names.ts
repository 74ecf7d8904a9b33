import { sort } from "d3-array";
import type { Manifest } from "../../study/manifest";
import type { StudyReader } from "../../study/reader";
import type { Message, Part } from "../../study/transcript";
import { isRecord } from "../../util/json";

const MODEL_NAME_MASK = "[model]";

/** A model usually introduces itself by its family, without the version. */
const MODEL_FAMILY = /(?<![a-z])(?:claude|gemini|gemma|gpt|grok|llama|qwen|deepseek|mistral|kimi|glm)(?![a-z])/gi;
const VERSION_SUFFIX = /(?:[-@]\d{4}-?\d\d-?\d\d|-latest|-preview|[:@]).*$/i;
const SEPARATOR = String.raw`(?:[^\p{L}\p{N}\n,;()"']|\\{1,8}/|%[\da-f]{2})`;
// Only Latin letters extend a word, since Chinese and Japanese put no spaces around a name.
const WORD_CHARACTER = String.raw`[\p{Script=Latin}\p{N}]`;
/** JSON, URL and terminal escapes end in a letter or digit, but still separate words. */
const ESCAPE = String.raw`\\[nrt]|\\u[\da-f]{4}|%[\da-f]{2}|\[[\d;]{1,12}m`;

/** Every name that the study has for a target: as configured, as imported and as the provider reported it. */
export async function readModelNames({ factors }: Manifest, reader: StudyReader): Promise<string[]> {
  const columnNames = factors.map(({ name }) => name).filter((name) => /^(?:imported_|served_)?model$/.test(name));
  const columns = [...(await reader.readTable(columnNames)).values()];
  return columns.flatMap((column) => [...new Set(column)]).flatMap((name) => (name ? String(name).split(", ") : []));
}

/** Returns a function that masks `modelNames` in any case, with any separators, with or without their providers. */
export function createModelMask(modelNames: string[]): (text: string) => string {
  const aliases = modelNames.flatMap((name) => {
    const baseName = name.split("/").at(-1)!;
    const families = (baseName.match(MODEL_FAMILY) ?? []).flatMap((family) => [family, `chat ${family}`]);
    return [name, baseName, baseName.replace(VERSION_SUFFIX, ""), ...families];
  });
  // A name of one or two letters would mask ordinary words; "o3" would not.
  const maskable = [...new Set(aliases)].filter((name) => /\p{L}/u.test(name) && (name.length > 2 || /\d/.test(name)));
  if (maskable.length === 0) return (text) => text;
  const alternatives = sort(maskable, (name) => -name.length).map(buildNamePattern);
  const pattern = new RegExp(
    `(?:(?<!${WORD_CHARACTER})|(?<=${ESCAPE}))(?:${alternatives.join("|")})(?!${WORD_CHARACTER})`,
    "giu",
  );
  return (text) => text.replace(pattern, MODEL_NAME_MASK);
}

/** Masks `modelNames` in every string of the messages, except the discriminants that select how a part is rendered. */
export function maskMessages(messages: Message[], modelNames: string[]): Message[] {
  const maskText = createModelMask(modelNames);
  const maskPart = (part: Part): Part => {
    switch (part.type) {
      case "reasoning":
        return { ...part, text: maskText(part.text) };
      case "media": {
        // A chance match in base64 would corrupt the image.
        const isBase64 = /^data:[^,]{0,200};base64,/.test(part.source);
        return { ...part, kind: maskText(part.kind), source: isBase64 ? part.source : maskText(part.source) };
      }
      default: {
        const fields = Object.entries(part).map(([key, value]) => [key, maskJsonValue(value, maskText)]);
        return { ...Object.fromEntries(fields), type: part.type };
      }
    }
  };
  return messages.map((message) => ({
    ...message,
    role: message.role === "assistant" ? message.role : maskText(message.role),
    parts: message.parts.map(maskPart),
    ...(message.subAgent && { subAgent: maskText(message.subAgent) }),
  }));
}

/** "claude-opus-4-7" also matches "Claude Opus 4.7" and "claude_opus_4_7", but "ant-2.1" does not match "ant-21". */
function buildNamePattern(name: string): string {
  const tokens = name.match(/\p{L}+|\p{N}+/gu)!;
  const isNumber = (token: string): boolean => /\p{N}/u.test(token);
  return tokens.reduce((pattern, token, index) => {
    const isSeparatorRequired = isNumber(token) && isNumber(tokens[index - 1]);
    return `${pattern}${SEPARATOR}{${isSeparatorRequired ? 1 : 0},${name.length > 2 ? 3 : 0}}${token}`;
  });
}

function maskJsonValue(value: unknown, maskText: (text: string) => string): unknown {
  if (typeof value === "string") return maskText(value);
  if (Array.isArray(value)) return value.map((item) => maskJsonValue(item, maskText));
  if (!isRecord(value)) return value;
  const fields = new Map<string, unknown>();
  for (const [key, field] of Object.entries(value)) {
    // Two keys can have the same mask, and both values are evidence.
    let maskedKey = maskText(key);
    for (let suffix = 2; fields.has(maskedKey); suffix++) maskedKey = `${maskText(key)} ${suffix}`;
    fields.set(maskedKey, maskJsonValue(field, maskText));
  }
  return Object.fromEntries(fields);
}
