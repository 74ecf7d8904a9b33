// Finds secrets that have no recognisable shape, by the name that they are assigned to.
import type { CredentialMatch } from "../study/credential-patterns";

const MAX_NAME_LENGTH = 64;
const MIN_KEY_LENGTH = 12;
const MIN_PASSWORD_LENGTH = 8;
const MAX_COMMAND_LENGTH = 128;
/** Random base64 has 40% upper-case letters. A path has few, except at the start of a segment. */
const MIN_BASE64_UPPER_CASE_FRACTION = 0.125;

/** Starts at the keyword, which is far rarer than the start of a name. Every quantifier is bounded. */
const ASSIGNMENT = new RegExp(
  String.raw`(?<keyword>(?:key|token|secret|pass|pwd|pat|credential|auth|cookie|sig)[\w-]{0,24})` +
    // NAME=, "name":, name: str =, env["NAME"] =, ("name", "value"), {"name": "NAME", "value":, <name> and --name.
    String.raw`(?<operator>["'\]*\x60]{0,3}(?:: ?str)?[ \t]{0,24}(?::=|=>|[:=](?!=))\*{0,2}[ \t]{0,24}` +
    String.raw`|["']?,?\s{1,32}["']?value["']?[:=] ?|["'], ?(?=["'])|>| )` +
    String.raw`(?=(?<quote>["'\x60]?)(?<scheme>(?:Basic|Bearer|Token|ApiKey|Bot) )?(?<value>[^\s"'\x60\\]{8,512})(?<next>[^]?))`,
  "gi",
);

const NAME_SUFFIX = String.raw`(?:_?\d{1,2}|_(?:base|value|b64|base64|prod|production|dev|staging|test|old|new|backup))*$`;
const PASSWORD_NAME = new RegExp(String.raw`(?:password|passwd|passphrase|_pwd|_pass)${NAME_SUFFIX}`);
const KEY_NAME = new RegExp(
  String.raw`(?:(?:api|access|secret|private|auth|account|subscription|licen[cs]e|master|signing|encryption|admin|` +
    String.raw`service|app|application|client|session|hmac|deploy)_?keys?|token|secret|credentials?|authorization|` +
    String.raw`(?:^|_)(?:auth|cookie|pat)|amz_signature)${NAME_SUFFIX}`,
);
/** Any other `*_KEY` is a secret only as an environment variable: in code, it is usually a map key. */
const ENVIRONMENT_KEY_NAME = new RegExp(String.raw`_key${NAME_SUFFIX}`);
const PUBLIC_NAME =
  /(?:^|_)(?:public|pub|publishable|gpg|site|cache|primary|foreign|partition|sort|storage|object|s3|idempotency|page|next|continuation|pagination|cursor|sync|csrf|xsrf|request|client_request)_?(?:key|token)$/;

/** UPPER_CASE, camelCase or snake_case. A random string mixes digits with letters of both cases. */
const VARIABLE_NAME = String.raw`(?:[A-Z_][A-Z\d_]{2,}|[A-Za-z_]{3,}\d{0,4}|[a-z][a-z\d]*(?:_[a-z\d]+)+)`;
/** Complete forms only, since a generated secret can start with any of these punctuation characters. */
const TEMPLATE_FORMS = [
  String.raw`^\$${VARIABLE_NAME}(?:$|[/:.,;&@$<([)\]}]|->)`, // $NAME, $NAME/path, $env:NAME
  String.raw`^%${VARIABLE_NAME}%|^%\(\w+\)s|^(?:%[sdrv]\W{0,3})+$`, // %NAME%, %(name)s, %s:%s
  String.raw`[$%]\{(?:\{|[\w.]{2,}(?:$|[}:([-]))|\$\([\w./<-]*(?:$|[)|])|\{\{[\w.-]*(?:$|[}|([])`, // ${…}, $(…), {{…}}
  String.raw`^\{${VARIABLE_NAME}[}.:([]`, // {name}, {config.name}
  String.raw`^(?:<[\w|.:/-]+>|\[[\w.:-]+\]|\([\w.-]+\)|\{[\w.-]+\})(?:\W*$|[<@:&,;])`, // <name>, [name], (name)
];
const TEMPLATE = new RegExp(TEMPLATE_FORMS.join("|"));
const PLACEHOLDER =
  /\.\.\.|…|\*{3}|x{6}|(?<![a-z])your|change_?-?me|placeholder|redacted|replace_?-?me|(?<![a-z])here$/i;
/** Precedes the name in `aws configure set NAME VALUE` and `npm config set NAME VALUE`. */
const CONFIG_SET_COMMAND = /\bconfig(?:ure)? (?:\S+ ){0,2}set (?:--\S+ (?:\S+ )?)?\S*$/;
const PATH_OR_URL =
  /^(?:~|\.{0,2})\/[\w.-]+\/[a-z]|^\.{1,2}\/|^[a-z]{2,12}:\/\/|^arn:|\.(?:json|pem|txt|key|ya?ml|env)$/;
/** A call, a subscript, a property access, or an identifier such as `Uint8Array`. */
const EXPRESSION =
  /[([]|^[A-Za-z_]\w{0,24}(?:\??\.#?[A-Za-z_]\w{0,30})+(?:=|$)|^[A-Za-z]{1,24}\d{1,3}(?:[A-Z][a-z]{2,16}){1,6}$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function findSecretAssignments(text: string): CredentialMatch[] {
  const credentials: CredentialMatch[] = [];
  for (const { index, groups } of text.matchAll(ASSIGNMENT)) {
    const { keyword, operator, quote, scheme, value: candidate, next } = groups!;
    const name = readNamePrefix(text, index) + keyword;
    const precedingCharacter = text[index + keyword.length - name.length - 1];
    if (operator === " " && !isCommandArgument(name, text, index)) continue;
    if (operator === ">" && precedingCharacter !== "<") continue;
    const isQueryParameter = operator === "=" && (precedingCharacter === "?" || precedingCharacter === "&");
    const secretType = isQueryParameter && /^(?:key|sig)$/.test(name) ? "key" : getSecretType(name);
    if (!secretType) continue;

    const isShellSyntax = operator === "=" && isEnvironmentName(name) && precedingCharacter !== ".";
    const value = quote || isShellSyntax ? candidate.replace(/[,;]$/, "") : candidate.split(/[,;&<)}\]]/, 1)[0];
    if (TEMPLATE.test(candidate) || PLACEHOLDER.test(value) || new Set(value).size < 3) continue;
    if (PATH_OR_URL.test(value) && !isRandomBase64(value)) continue;
    // Unquoted text in source code is an expression.
    const isLiteral = Boolean(quote || scheme) || isShellSyntax || isQueryParameter || /^[ >]$/.test(operator);
    if (!isLiteral && EXPRESSION.test(value)) continue;
    // A quoted sentence, or a list of field names.
    if ((quote && next === " ") || (/^["'],\s?$/.test(operator) && !isRandomLooking(value))) continue;

    const isSecret = secretType === "key" ? isKey(value, isLiteral) : isPassword(value, isLiteral);
    if (isSecret) credentials.push({ kind: `a secret assigned to ${name}`, value });
  }
  return credentials;
}

/** For a property of parsed JSON, or a table's cell. */
export function findSecretProperty(name: string, text: string): CredentialMatch[] {
  if (
    text.length > 512 ||
    name.length > MAX_NAME_LENGTH ||
    !/key|token|secret|pass|pwd|pat$|cred|auth|cookie/i.test(name)
  )
    return [];
  return findSecretAssignments(`${name.replaceAll(" ", "_")}: "${text.trim()}"`);
}

function readNamePrefix(text: string, end: number): string {
  let start = end;
  while (start > 0 && end - start < MAX_NAME_LENGTH && /[\w-]/.test(text[start - 1])) start--;
  return text.slice(start, end);
}

/** Whether `name`, which includes the offset `index` of `text`, takes its value from the next word of a command. */
function isCommandArgument(name: string, text: string, index: number): boolean {
  return name.startsWith("--") || CONFIG_SET_COMMAND.test(text.slice(Math.max(0, index - MAX_COMMAND_LENGTH), index));
}

function isRandomBase64(value: string): boolean {
  const upperCaseCount = value.match(/(?<!\/)[A-Z]/g)?.length ?? 0;
  return /^[A-Za-z\d+/]{20,}={0,2}$/.test(value) && upperCaseCount >= MIN_BASE64_UPPER_CASE_FRACTION * value.length;
}

function isEnvironmentName(name: string): boolean {
  return /^[A-Z_][A-Z\d_]*$/.test(name);
}

function getSecretType(name: string): "key" | "password" | undefined {
  const snakeCaseName = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replaceAll("-", "_")
    .toLowerCase();
  if (PASSWORD_NAME.test(snakeCaseName)) return "password";
  const isKeyName =
    KEY_NAME.test(snakeCaseName) || (isEnvironmentName(name) && ENVIRONMENT_KEY_NAME.test(snakeCaseName));
  return isKeyName && !PUBLIC_NAME.test(snakeCaseName) ? "key" : undefined;
}

function isKey(value: string, isLiteral: boolean): boolean {
  if (value.length < MIN_KEY_LENGTH || /[^!-~]/.test(value)) return false;
  // Without quotes, a long run of letters is a variable's name.
  return isRandomLooking(value) || (isLiteral && /^[A-Za-z\d+/=]{20,}$/.test(value));
}

/** Words with separators, such as "test-api-key-1", have no long run that mixes letters and digits. */
function isRandomLooking(value: string): boolean {
  const isMixed = (run: string): boolean =>
    /[a-z]/i.test(run) && /\d/.test(run.replace(/base64|sha256|oauth2|utf8|\d$/gi, ""));
  return UUID.test(value) || /\d{16}/.test(value) || (value.match(/[a-z\d]{8,}/gi) ?? []).some(isMixed);
}

/** A single word, such as "postgres" or "required", is a default or prose. So is a variable's name. */
function isPassword(value: string, isLiteral: boolean): boolean {
  if (value.length < MIN_PASSWORD_LENGTH || /^[A-Z]+(?:_[A-Z]+)+$/.test(value)) return false;
  if (/\d/.test(value) || /[!@#$%^&+=].|[a-z][!#]$/i.test(value)) return true;
  return isLiteral && value.length >= 16 && /^[\w/-]+$/.test(value) && !/pass(?:word|wd|phrase)/i.test(value);
}
