import { afterEach, expect, test } from "vitest";
import { startMockGitHub } from "../../support/mock-sources/github";
import { TOKEN, createClient, createMemoryCache, downloadSource } from "./support";

const URL = "https://github.com/lab/runs";
const DATA_FILES = {
  "logs/a.json": "[1]",
  "logs/b #1%.json": "[2]",
  "logs/pilot/c.json": "[3]",
  "logs2/d.csv": "x\n1",
};
const FILES = { ...DATA_FILES, "src/main.py": "print()", ".github/ci.json": "{}" };
const LARGE_TEXT = JSON.stringify(Array.from({ length: 20_000 }, (_, index) => index));

let github;
async function startRepository(repository = {}, { clientOptions, ...options } = {}) {
  github = await startMockGitHub(
    { "lab/runs": { refs: { main: FILES }, ...repository } },
    { token: TOKEN, ...options },
  );
  return createClient(github.endpoints, clientOptions);
}
afterEach(() => github.stop());

test("a repository is pinned with two API requests, and only the selected data files are downloaded", async () => {
  const client = await startRepository();
  const { listing, texts } = await downloadSource(client, URL, { sources: [{ exclude: ["logs/pilot/**"] }] });
  expect(listing.url).toBe(`${URL}/tree/${github.getCommitId("lab/runs", "main")}`);
  expect(texts).toEqual({ "logs/a.json": "[1]", "logs/b #1%.json": "[2]", "logs2/d.csv": "x\n1" });
  expect([github.api.requests.length, github.raw.requests.length]).toEqual([2, 3]);
});

test("a directory or file URL gives relative paths, on a branch whose name has slashes", async () => {
  const client = await startRepository({ refs: { main: {}, "fix/judge/v2": FILES } });
  expect(Object.keys((await downloadSource(client, `${URL}/tree/fix/judge/v2/logs`)).texts)).toEqual([
    "a.json",
    "b #1%.json",
    "pilot/c.json",
  ]);
  expect((await downloadSource(client, `${URL}/blob/fix/judge/v2/logs/a.json`)).texts).toEqual({ "a.json": "[1]" });
});

test("a pinned source needs no second request, and a later commit downloads only what changed", async () => {
  const client = await startRepository({ refs: { main: FILES, next: { ...FILES, "logs/a.json": "[4]" } } });
  const { listing } = await downloadSource(client, URL);
  github.api.requests.length = github.raw.requests.length = 0;
  expect((await downloadSource(client, listing.url)).texts).toEqual(DATA_FILES);
  expect([...github.api.requests, ...github.raw.requests]).toEqual([]);
  expect((await downloadSource(client, `${URL}/tree/next`)).texts["logs/a.json"]).toBe("[4]");
  expect(github.raw.requests).toHaveLength(1);
});

test("a truncated tree is listed by subtree, and one that stays truncated is refused", async () => {
  expect((await downloadSource(await startRepository({}, { maxTreeEntries: 4 }), URL)).texts).toEqual(DATA_FILES);
  github.stop();
  await expect(downloadSource(await startRepository({}, { maxTreeEntries: 2 }), URL)).rejects.toThrow(
    /truncates the listing.*Clone/,
  );
});

test("a file in Git LFS is listed with its real size, and comes from the media host", async () => {
  const pointerSizedText = `"${"x".repeat(128)}"`;
  const files = { "large.json": LARGE_TEXT, "small.json": pointerSizedText };
  const { listing, texts } = await downloadSource(await startRepository({ refs: { main: files }, lfs: /large/ }), URL);
  expect(listing.files.map(({ size }) => size)).toEqual([LARGE_TEXT.length, 130]);
  expect(texts).toEqual(files);
});

test("a moved repository is pinned under its new name", async () => {
  const { listing, texts } = await downloadSource(
    await startRepository({ formerName: "old/name" }),
    "github.com/old/name",
  );
  expect(listing.url).toMatch(`${URL}/tree/`);
  expect(texts).toEqual(DATA_FILES);
});

test.each([
  [`${URL}/tree/missing/logs`, /has no branch, tag or commit "missing"/],
  [`${URL}/tree/main/log`, /has no files at "log"/],
  ["https://github.com/lab/other", /lab\/other was not found.*or is private.*give a token/],
])("%s gets a message with the next step", async (url, expected) => {
  await expect(downloadSource(await startRepository(), url)).rejects.toThrow(expected);
});

test("an exhausted rate limit reports when it resets, with no retry", async () => {
  const client = await startRepository();
  for (let index = 0; index < 60; index++) await (await fetch(`${github.api.url}/repos/lab/runs`)).text();
  await expect(downloadSource(client, URL)).rejects.toThrow(/rate limit.*Try again in 30 minutes, or give a token/);
  expect(github.api.requests).toHaveLength(61);
});

test("server errors and a short rate limit are retried", async () => {
  const client = await startRepository();
  const faults = [{ status: 502 }, { status: 403, headers: { "retry-after": "0" }, body: "secondary rate limit" }];
  github.api.intercept = () => faults.shift();
  expect((await downloadSource(client, URL)).texts).toEqual(DATA_FILES);
});

test("a lost connection continues with range requests, even in a later call", async () => {
  const client = await startRepository({ refs: { main: { "a.json": LARGE_TEXT } } });
  github.raw.intercept = () => ({ truncateAt: github.raw.requests.length === 1 ? 30_000 : 0 });
  await expect(downloadSource(client, URL)).rejects.toThrow(
    /connection.*was lost while downloading a\.json. Try again to resume/,
  );
  // More interruptions than there are retries: each attempt makes progress.
  github.raw.requests.length = 0;
  github.raw.intercept = (_, { body }) => (body.length > 10_000 ? { truncateAt: 10_000 } : {});
  expect((await downloadSource(client, URL)).texts).toEqual({ "a.json": LARGE_TEXT });
  expect(github.raw.requests[0].headers.range).toBe("bytes=30000-");
  expect([...client.options.cache.entries.keys()].filter((key) => key.endsWith(".part"))).toEqual([]);
});

test.each([
  ["another content", { body: "[9]" }, /logs\/a\.json does not match/],
  ["more bytes", { body: "[1] " }, /logs\/a\.json does not match/],
  ["HTTP 404", { status: 404 }, /HTTP 404 for logs\/a\.json/],
  ["a rate limit that no token raises", { status: 429 }, /Try again in a few minutes$/],
])("one file with %s fails the whole download", async (_, reply, expected) => {
  const client = await startRepository();
  github.raw.intercept = ({ path }) => (path.endsWith("/a.json") ? reply : {});
  await expect(downloadSource(client, URL)).rejects.toThrow(expected);
  github.raw.intercept = undefined;
  expect((await downloadSource(client, URL)).texts).toEqual(DATA_FILES);
});

test("concurrency is bounded, and cancelling stops the queue", async () => {
  const files = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`${index}.json`, `[${index}]`]));
  const controller = new AbortController();
  const client = await startRepository({ refs: { main: files } }, { clientOptions: { signal: controller.signal } });
  github.raw.intercept = () => {
    if (github.raw.requests.length === 5) setTimeout(() => controller.abort(), 20);
    return new Promise(() => {});
  };
  await expect(downloadSource(client, URL)).rejects.toMatchObject({ name: "AbortError" });
  expect(github.raw.requests).toHaveLength(5);
});

test.each([true, false])("a token goes only to the API, and is not cached (private: %s)", async (isPrivate) => {
  const cache = createMemoryCache();
  const tokens = { github: ` Bearer ${TOKEN}\n`, hub: "hf_other" };
  const client = await startRepository({ isPrivate }, { clientOptions: { cache, tokens } });
  expect((await downloadSource(client, URL)).texts).toEqual(DATA_FILES);
  expect(new Set(github.api.requests.map(({ headers }) => headers.authorization))).toEqual(
    new Set([`Bearer ${TOKEN}`]),
  );
  expect(JSON.stringify(github.raw.requests)).not.toContain(TOKEN);
  expect([...cache.entries.keys()] + (await new Blob([...cache.entries.values()]).text())).not.toContain(TOKEN);
});

test("a token is not forwarded on a redirect, or repeated in an error", async () => {
  const client = await startRepository({}, { clientOptions: { tokens: { github: TOKEN } } });
  github.api.intercept = () => ({ status: 302, headers: { location: `${github.raw.url}/elsewhere` } });
  github.raw.intercept = () => ({ status: 400, body: `echo ${TOKEN}` });
  await expect(downloadSource(client, URL)).rejects.toThrow(/^127\.0\.0\.1:\d+ returned HTTP 400 for lab\/runs$/);
  expect(github.raw.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  await expect(
    downloadSource(createClient(github.endpoints, { tokens: { github: `${TOKEN}\nx` } }), URL),
  ).rejects.toThrow(/^the token contains a space or a non-ASCII character\. Copy it again$/);
});

test("a private file in Git LFS is refused, and not imported as its pointer", async () => {
  const client = await startRepository(
    { isPrivate: true, lfs: /a\.json/ },
    { clientOptions: { tokens: { github: TOKEN } } },
  );
  await expect(downloadSource(client, URL)).rejects.toThrow(/logs\/a\.json is in Git LFS.*clone/);
});
