import { isRecord } from "../util/json";

export interface ToolSchema {
  type: string;
  description?: string;
  properties?: Record<string, ToolSchema>;
  required?: string[];
  items?: ToolSchema;
  enum?: string[];
  [keyword: string]: unknown;
}

type Json = Record<string, unknown>;

/** Models write schemas, and often use a programming language's names for types. */
const TYPE_NAME_PATTERNS: [string, RegExp][] = [
  ["string", /^str/i],
  ["integer", /^int/i],
  ["number", /^(number|float|double)/i],
  ["boolean", /^bool/i],
  ["array", /^(array|list)/i],
  ["object", /^(object|dict)/i],
];
const IGNORED_KEYWORD_PATTERN = /^(\$.*|definitions|title|additionalProperties|strict)$/;
/** References can form a cycle, or multiply at each level. */
const MAX_REFERENCES = 50;

const normalizeTypeName = (name: unknown): string | undefined =>
  TYPE_NAME_PATTERNS.find(([, pattern]) => pattern.test(String(name)))?.[0];

/**
 * A tool's parameters in the keywords that every provider takes. Other constraints move into the description.
 * All providers get this same form, so that models are compared on the same tools.
 */
export function toPortableSchema(parameters: unknown): ToolSchema {
  const root = isRecord(parameters) ? parameters : {};
  let referenceCount = 0;

  function resolveSchema(source: unknown): Json {
    if (!isRecord(source))
      return typeof source !== "string" ? {} : { type: source, ...(source.includes(" ") && { description: source }) };
    const { $ref, ...rest } = source;
    if (typeof $ref === "string") {
      if (++referenceCount > MAX_REFERENCES) return { type: "object", ...rest };
      const path = $ref.split("/").slice(1);
      const target = path.reduce<unknown>((node, segment) => (isRecord(node) ? node[segment] : undefined), root);
      return { ...resolveSchema(target), ...rest };
    }
    for (const keyword of ["anyOf", "oneOf", "allOf"]) {
      const { [keyword]: options, ...siblingKeywords } = rest;
      if (!Array.isArray(options)) continue;
      const nonNullOptions = options.filter((option) => option?.type !== "null");
      return { ...resolveSchema(nonNullOptions[0]), ...(nonNullOptions.length > 1 ? rest : siblingKeywords) };
    }
    return rest;
  }

  function convertSchema(source: unknown): ToolSchema {
    const {
      type,
      description,
      properties,
      required,
      items,
      enum: enumValues,
      const: constValue,
      ...otherKeywords
    } = resolveSchema(source);
    const values = constValue === undefined ? enumValues : [constValue];
    const inferredType = properties
      ? "object"
      : items
        ? "array"
        : Array.isArray(values)
          ? normalizeTypeName(typeof values[0])
          : undefined;
    const schema: ToolSchema = { type: [type].flat().map(normalizeTypeName).find(Boolean) ?? inferredType ?? "string" };

    if (Array.isArray(values) && values.length > 0) {
      if (schema.type === "string" && values.every((value) => typeof value === "string")) schema.enum = values;
      else otherKeywords.enum = values;
    }
    if (schema.type === "array") schema.items = convertSchema(items);
    if (schema.type === "object" && isRecord(properties)) {
      const names = Object.keys(properties);
      schema.properties = Object.fromEntries(names.map((name) => [name, convertSchema(properties[name])]));
      const requiredNames = names.filter(
        (name) => (Array.isArray(required) && required.includes(name)) || (properties[name] as Json)?.required === true,
      );
      if (requiredNames.length > 0) schema.required = requiredNames;
    }
    const constraints = Object.entries(otherKeywords)
      .filter(([keyword]) => !IGNORED_KEYWORD_PATTERN.test(keyword))
      .map(([keyword, value]) => `${keyword}: ${JSON.stringify(value)}`);
    const descriptionParts = [
      typeof description === "string" && description,
      constraints.length > 0 && `(${constraints.join(", ")})`,
    ].filter(Boolean);
    if (descriptionParts.length > 0) schema.description = descriptionParts.join(" ");
    return schema;
  }

  const isBarePropertyMap =
    root.type !== "object" && !["properties", "$ref", "$schema"].some((keyword) => keyword in root);
  const schema = convertSchema(isBarePropertyMap ? { properties: root } : { ...root, type: "object" });
  return { ...schema, properties: schema.properties ?? {} };
}
