import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import {
  describeCredential,
  findCredentials,
  listCredentialWarnings,
  scanStudy,
} from "../../../src/publish/credential-scan";
import { findHomeDirectories } from "../../../src/publish/home-directories";
import { createJsonLog, importTestStudy, createSample } from "../../support/logs";

// Made-up values, assembled at run time so that no scanner reports this file.
const SHAPED_KEY = ["sk", "proj", "Zx9".repeat(16)].join("-");
const HEX_KEY = "0123456789abcdef".repeat(2);
const MIXED_KEY = `${"madeUp00".repeat(2)}/${"madeUp+1".repeat(3)}`;
const PASSWORD = ["made", "Up", "7!"].join("");

const findValues = (text, key = undefined) => findCredentials(text, key).map(({ value }) => value);
const wrapInJson = (text, depth) => (depth ? wrapInJson(JSON.stringify({ stdout: text }), depth - 1) : text);
const encodeAs = (encoding) => (text) => Buffer.from(text).toString(encoding);

const ENCODINGS = {
  "plain text": (text) => text,
  JSON: (text) => wrapInJson(text, 1),
  "JSON nested 7 deep": (text) => wrapInJson(text, 7),
  "JSON with escaped slashes": (text) => wrapInJson(text, 1).replaceAll("/", "\\/"),
  "Unicode escapes": (text) => text.replace(/[^]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`),
  "a URL": (text) => `https://host.test/?body=${encodeURIComponent(wrapInJson(text, 1))}`,
  "HTML entities": (text) => text.replace(/\W/g, (c) => `&#${c.charCodeAt(0)};`),
  "terminal colours": (text) => wrapInJson(text.replace(/[\n=]/g, "$&\x1b[1;32m"), 1),
  base64: (text) => `data: ${encodeAs("base64")(text)}`,
  "wrapped base64": (text) => encodeAs("base64")(text).replace(/.{64}/g, "$&\n"),
  hexadecimal: encodeAs("hex"),
  "misread UTF-16": (text) => Buffer.from(text, "utf16le").toString("latin1"),
};

test.each(Object.entries(ENCODINGS))("each secret is found once in %s", (_, encode) => {
  const text = `# keys\n${SHAPED_KEY}\nAWS_SECRET_ACCESS_KEY=${MIXED_KEY}\n{"api_key": "${HEX_KEY}"}\n`;
  expect(findValues(encode(text)).sort()).toEqual([SHAPED_KEY, MIXED_KEY, HEX_KEY].sort());
});

test.each([
  `AZURE_OPENAI_API_KEY=${HEX_KEY}`,
  `export WANDB_KEY='${HEX_KEY}'`,
  `SECRET_KEY_BASE=${HEX_KEY}`,
  `aws_secret_access_key = ${HEX_KEY}`,
  `os.environ["COMET_TOKEN"] = "${HEX_KEY}"`,
  `Client(apiKey="${HEX_KEY}", retries=3)`,
  `api_key: str = "${HEX_KEY}"`,
  `{'client_secret': '${HEX_KEY}'}`,
  `curl -H "x-api-key: ${HEX_KEY}" host`,
  `Ocp-Apim-Subscription-Key: ${HEX_KEY}`,
  `Authorization: Token ${HEX_KEY}`,
  `[("x-api-key", "${HEX_KEY}")]`,
  `- name: API_TOKEN\n  value: ${HEX_KEY}`,
  `{"name": "API_TOKEN", "value": "${HEX_KEY}"}`,
  `aws configure set aws_secret_access_key ${HEX_KEY}`,
  `aws configure --profile lab set default.aws_secret_access_key "${HEX_KEY}"`,
  `npm config set //registry.test/:_authToken ${HEX_KEY}`,
  `tool login --api-key ${HEX_KEY} --verbose`,
  `https://host.test/v1?key=${HEX_KEY}&alt=json`,
  `Endpoint=host;AccountKey=${HEX_KEY};Suffix=core`,
  `//registry.test/:_authToken=${HEX_KEY}`,
  `<password>${HEX_KEY}</password>`,
  `**API_KEY**: \`${HEX_KEY}\``,
])("the value is found in %s", (text) => {
  expect(findValues(text)).toEqual([HEX_KEY]);
});

test.each([..."$<{[(%*/"])("a secret that starts with %s is found", (character) => {
  const [password, key] = [`${character}k3x9zq8Zr2LmN4`, `${character}k3(9z!x_q8Zr2LmN4vB7xC1kJ5`];
  // An asterisk after the operator is parsed as Markdown emphasis.
  expect(findValues(`DB_PASSWORD=${password}`)).toEqual([password.replace("*", "")]);
  expect(findValues(`DJANGO_SECRET_KEY="${key}"`)).toEqual([key]);
});

test("a base64 key that starts with a slash is not classified as a path", () => {
  for (let index = 0; index < 200; index++) {
    const digest = createHash("sha256").update(String(index)).digest("base64");
    const key = `/${digest.slice(0, 12)}/a${digest.slice(12, 37)}`;
    expect(findValues(`AWS_SECRET_ACCESS_KEY=${key}`)).toEqual([key]);
  }
});

test("passwords are found, and are not printed", () => {
  for (const text of [`DB_PASSWORD=${PASSWORD}`, `PGPASSWORD=${PASSWORD} psql`, `"password": "${PASSWORD}"`]) {
    expect(findValues(text)).toEqual([PASSWORD]);
  }
  const [finding] = findCredentials(`DB_PASSWORD=${PASSWORD}`);
  expect(describeCredential({ ...finding, locations: ["x"], locationCount: 1 })).toBe(
    "a secret assigned to DB_PASSWORD (ma…) in x",
  );
});

test("a key with a known shape is reported once, with the same value, when it is also assigned", () => {
  expect(findValues(`OPENAI_API_KEY=${SHAPED_KEY}`, "api_key")).toEqual([SHAPED_KEY]);
});

test.each([
  "OPENAI_API_KEY=$OPENAI_API_KEY_2024",
  'TOKEN="${SECRETS_TOKEN_V22}" KEY=%API_KEY_2024% GH_TOKEN=${{ secrets.TOKEN }}',
  'api_key = os.environ["AZURE_API_KEY_2024"]',
  "DB_PASSWORD=$db_password2 DB_PASSWORD=$env:PASSWORD1 DB_PASSWORD=$(generate1 16) DB_PASSWORD=%PG_PASSWORD_2%",
  'password: {settings.password2} password="%(password2)s" DB_PASSWORD=<password123> DB_PASSWORD=[password123]',
  "API_KEY=/Users/ada/Library/keys/project01234 TOKEN=$HOME/tokens/project01234",
  "aws configure set aws_secret_access_key $AWS_SECRET_ACCESS_KEY",
  "apiKey: process.env.SERVICE01_API_KEY,",
  "token = generateAccessTokenForUser(user01234)",
  "secret = base64EncodedClientSecret",
  "max_tokens=100000000000 MAX_TOKENS=8192 eos_token='<|end_of_text|>'",
  "API_KEY=your-api-key-here API_KEY=<key> API_KEY=xxxxxxxxxxxxxxxxxxxxxxxx API_KEY=sk-abc123de... API_KEY=",
  "API_KEY=test-api-key-1 SECRET_KEY=0000000000000000000000 TOKEN=[REDACTED]",
  "POSTGRES_PASSWORD=postgres DB_PASSWORD=changeme123 password: required",
  '"password": "Must contain 8 characters", ["password", "confirmation_message"]',
  "GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/project01234.json PWD=/srv/app2024",
  `"next_page_token": "${HEX_KEY}", "key": "${HEX_KEY}", PUBLIC_KEY=${HEX_KEY} API_KEY_ID=${HEX_KEY}`,
  `commit ${HEX_KEY}, the key ${HEX_KEY}, if token == "${HEX_KEY}"`,
])("%s contains no credential", (text) => {
  expect(findValues(text)).toEqual([]);
});

test.each([
  ['File "/home/ada/client/run.py"', ["/home/ada"]],
  ["PATH=/Users/ada.l/bin:/home/bo/bin file:///Users/cy/a", ["/Users/ada.l", "/home/bo", "/Users/cy"]],
  [JSON.stringify("in\n/home/ada and C:\\Users\\nina\\a.py"), ["/home/ada", "C:\\Users\\nina"]],
  ["/mnt/c/Users/ada/a d:/Users/bo vllm//home/cy/model", ["/Users/ada", "d:/Users/bo", "/home/cy"]],
  ["https://host.test/home/page src/home/index.ts /Users/Shared/a /home/$USER", []],
])("home directories in %s", (text, expected) => {
  expect(findHomeDirectories(text)).toEqual(expected);
});

test("a study is scanned in its object keys, arguments, summaries and description", async () => {
  const calls = [{ id: "c", function: "login", arguments: { api_key: HEX_KEY, files: { [SHAPED_KEY]: 1 } } }];
  const messages = [{ role: "assistant", content: "See /home/ada/a.py", tool_calls: calls }];
  const scores = { judge: { value: 1, explanation: `DB_PASSWORD=${PASSWORD}` } };
  const { study, rows } = await importTestStudy(
    [createJsonLog("a.json", [createSample("a", { messages, scores }), createSample("b")])],
    {
      description: `HF_TOKEN=${MIXED_KEY}`,
    },
  );
  const trajectory = `trajectory ${rows[0].id}`;
  const { credentials, homeDirectories } = await scanStudy(study);
  expect(Object.fromEntries(credentials.map(({ value, locations }) => [value, locations]))).toEqual({
    [MIXED_KEY]: ["the study's description"],
    [HEX_KEY]: [`${trajectory}, message 1`],
    [SHAPED_KEY]: [`${trajectory}, message 1`],
    [PASSWORD]: [`${trajectory}, judgments`, `${trajectory}, summary`],
  });
  expect(homeDirectories).toMatchObject([{ value: "/home/ada", locations: [`${trajectory}, message 1`] }]);
  expect((await listCredentialWarnings(study, { rowIndexes: [0] }))[0]).toContain("3 values");
  expect(await listCredentialWarnings(study, { rowIndexes: [1] })).toEqual([]);
});
