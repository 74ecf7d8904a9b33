// Writes JMESPath. The page uses this without loading the interpreter.

/** Appends a key to an expression, quoted where JMESPath requires it. */
export function appendKey(expression: string, key: string): string {
  const identifier = /^[A-Za-z_]\w*$/.test(key) && !["let", "in"].includes(key) ? key : JSON.stringify(key);
  return expression ? `${expression}.${identifier}` : identifier;
}

export function formatLiteral(value: unknown): string {
  return typeof value === "string"
    ? `'${value.replace(/['\\]/g, "\\$&")}'`
    : `\`${JSON.stringify(value).replaceAll("`", "\\`")}\``;
}
