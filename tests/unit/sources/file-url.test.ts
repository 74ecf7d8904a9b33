import { afterEach, expect, test } from "vitest";
import { importFiles } from "../../../src/importers/import";
import { listSource } from "../../../src/sources/list-source";
import { parseSourceUrl } from "../../../src/sources/location";
import { createSourcePointer } from "../../../src/sources/permalink";
import { createMemoryStore } from "../../../src/util/files";
import { computeHash, startFileServer } from "../../support/mock-sources/server";
import { TOKEN, createClient, downloadSource } from "./support";

const TABLE = `model,scenario,sabotage\n${"a,x,1\nb,y,9\n".repeat(500)}`;

let server;
afterEach(() => server.stop());

test("a file is pinned by its SHA-256, and downloaded again only when it has changed", async () => {
  const files = { "runs.csv": TABLE };
  server = await startFileServer(files);
  const [client, url] = [createClient({}, { tokens: { github: TOKEN, hub: TOKEN } }), `${server.url}/runs.csv`];
  const { listing } = await downloadSource(client, url);
  expect(listing.url).toBe(`${url}#sha256=${computeHash("sha256", TABLE)}`);
  for (const repeatedUrl of [listing.url, url])
    expect((await downloadSource(client, repeatedUrl)).texts).toEqual(files);
  expect(server.requests.map(({ method }) => method)).toEqual(["GET", "HEAD"]);

  files["runs.csv"] = TABLE.replace("9", "1");
  expect((await downloadSource(client, url)).texts).toEqual(files);
  await expect(downloadSource(createClient(), listing.url)).rejects.toMatchObject({ kind: "changed" });
  expect(JSON.stringify(server.requests)).not.toContain(TOKEN);
});

test("a file that is larger than a link stated is not accepted", async () => {
  server = await startFileServer({ "runs.csv": TABLE });
  await expect(listSource(createClient(), parseSourceUrl(`${server.url}/runs.csv`), 100)).rejects.toThrow(
    /has changed/,
  );
});

test("a file that changes between two ranges is not spliced", async () => {
  const files = { "runs.csv": TABLE };
  server = await startFileServer(files);
  server.intercept = () => {
    files["runs.csv"] = TABLE.toUpperCase();
    return server.requests.length === 1 && { truncateAt: 1000 };
  };
  expect((await downloadSource(createClient(), `${server.url}/runs.csv`)).texts).toEqual({
    "runs.csv": TABLE.toUpperCase(),
  });
  expect(server.requests.map(({ headers }) => headers.range)).toEqual([undefined, "bytes=1000-", undefined]);
});

test("a name comes from the path, and its extension from the content", async () => {
  server = await startFileServer({ "files/runs.csv/content": TABLE, download: "PK\x03\x04" });
  for (const [path, expected] of [
    ["files/runs.csv/content", "runs.csv"],
    ["download?id=3", "download.zip"],
  ])
    expect(Object.keys((await downloadSource(createClient(), `${server.url}/${path}`)).texts)).toEqual([expected]);
});

test.each([
  [{ headers: { "content-type": "text/html" } }, /is a web page/],
  [{ status: 403 }, /HTTP 403.*import it from disk/],
  [{ headers: { "content-length": 2 ** 32 } }, /over the limit of 2048 MB/],
])("the reply %j gets a message with the next step", async (reply, expected) => {
  server = await startFileServer({ "runs.csv": TABLE });
  server.intercept = () => reply;
  await expect(downloadSource(createClient(), `${server.url}/runs.csv`)).rejects.toThrow(expected);
});

test("a presigned URL gets no pointer, and is in no cache entry or error", async () => {
  server = await startFileServer({ "runs.csv": TABLE });
  const client = createClient();
  const { listing } = await downloadSource(client, `${server.url}/runs.csv?token=${TOKEN}`);
  expect(createSourcePointer(listing, {})).toBeUndefined();
  const { entries } = client.options.cache;
  expect([...entries.keys()] + (await new Blob([...entries.values()]).text())).not.toContain(TOKEN);
  const error = await downloadSource(client, `${server.url}/other.csv?token=${TOKEN}`).catch((error) => error);
  expect(error.message).toMatch(/HTTP 404 for other\.csv\. Check the URL$/);
});

test("a published study is pinned by its hash", async () => {
  const store = createMemoryStore();
  const bytes = new TextEncoder().encode(TABLE);
  const input = { path: "runs.csv", size: bytes.length, read: async (start, end) => bytes.subarray(start, end) };
  const study = await importFiles([input], store, { title: "Runs" });
  server = await startFileServer(Object.fromEntries(store.files));
  const { listing, texts } = await downloadSource(createClient(), `${server.url}/study.json`);
  expect(listing.url).toBe(`${server.url}/study.json#sha256=${study.hash}`);
  expect(Object.keys(texts).sort()).toEqual(["checksums.json", "study.json", "trajectories.parquet"]);
  await expect(downloadSource(createClient(), `${server.url}/study.json#sha256=${"0".repeat(64)}`)).rejects.toThrow(
    /has changed/,
  );
});
