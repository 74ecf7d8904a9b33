/** The formats of real credentials. A placeholder such as "sk-your-key-here" matches none. */
const CREDENTIAL_PATTERNS: [kind: string, pattern: RegExp][] = [
  ["an Anthropic key", /\bsk-ant-[a-z]+\d\d-[\w-]{40,}/],
  ["a model provider's key", /\b(?:sk-(?:proj|svcacct|admin|or-v1)-[\w-]{40,}|(?:sk-|xai-|gsk_)[A-Za-z\d]{32,})/],
  ["a Google key", /\b(?:AIza[\w-]{35}(?![\w-])|ya29\.[\w-]{40,})/],
  ["an AWS key", /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/],
  ["a GitHub token", /\b(?:gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{60,})/],
  ["a GitLab token", /\bglpat-[\w-]{20,}/],
  ["a Hugging Face token", /\bhf_[A-Za-z\d]{34,}/],
  ["an npm or PyPI token", /\b(?:npm_[A-Za-z\d]{36}|pypi-AgE[\w-]{50,})/],
  ["a Slack token", /\bxox[abprs]-\d[\w-]{20,}/],
  ["a Stripe key", /\b[rs]k_live_[A-Za-z\d]{20,}/],
  ["a private key", /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s|\\n){0,8}[A-Za-z\d+/]{40,}/],
  ["a signed token", /\beyJ[\w-]{10,400}\.eyJ[\w-]{10,4000}\.[\w-]{20,}/],
  ["a bearer token", /\bBearer (?=[\w.~+/-]{0,60}\d)[\w.~+/-]{32,}/],
  ["a password in a URL", /:\/\/[^\s/@:\\"]{1,64}:[^\s/@$<{*\\"]{8,128}@/],
];

const ANY_CREDENTIAL_PATTERN = new RegExp(CREDENTIAL_PATTERNS.map(([, { source }]) => `(${source})`).join("|"), "g");

export interface CredentialMatch {
  kind: string;
  value: string;
}

export function matchCredentialPatterns(text: string): CredentialMatch[] {
  // Fast path for text with no match.
  if (text.length < 16 || text.search(ANY_CREDENTIAL_PATTERN) < 0) return [];
  return [...text.matchAll(ANY_CREDENTIAL_PATTERN)].map((match) => ({
    kind: CREDENTIAL_PATTERNS[match.indexOf(match[0], 1) - 1][0],
    value: match[0],
  }));
}
