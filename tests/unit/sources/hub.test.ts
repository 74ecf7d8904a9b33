import { afterEach, expect, test } from "vitest";
import { startMockHub } from "../../support/mock-sources/hub";
import { TOKEN, createClient, downloadSource } from "./support";

const URL = "https://huggingface.co/datasets/lab/runs";
const DATA_FILES = {
  "data/train-0.parquet": "PAR1a",
  "data/train-1.parquet": "PAR1b",
  "data/a b.csv": "x",
  "top.json": "[]",
};

let mock;
async function startDataset(dataset = {}, clientOptions = {}) {
  const refs = { main: { ...DATA_FILES, ".gitattributes": "*" }, "refs/pr/3": { "new.json": "[3]" } };
  mock = await startMockHub({ "lab/runs": { refs, ...dataset } }, { token: TOKEN, pageSize: 2 });
  return createClient(mock.endpoints, clientOptions);
}
afterEach(() => mock.stop());

test("a paged dataset is listed whole, and pinned under its current name", async () => {
  const { listing, texts } = await downloadSource(
    await startDataset({ formerName: "old/name" }),
    "hf://datasets/old/name",
  );
  expect(listing.url).toBe(`${URL}/tree/${mock.getCommitId("lab/runs", "main")}`);
  expect(texts).toEqual(DATA_FILES);
});

test.each([
  [`${URL}/tree/main/data`, ["train-0.parquet", "train-1.parquet", "a b.csv"]],
  [`${URL}/blob/main/data/train-1.parquet`, ["train-1.parquet"]],
  ["hf://datasets/lab/runs/top.json", ["top.json"]],
  ["hf://datasets/lab/runs@refs/pr/3", ["new.json"]],
])("%s gives %j, and so does its pinned URL", async (url, expected) => {
  const { listing, texts } = await downloadSource(await startDataset(), url);
  expect(Object.keys(texts)).toEqual(expected);
  expect((await downloadSource(createClient(mock.endpoints), listing.url)).texts).toEqual(texts);
});

test("a failed page fails the listing, and a rate limit reports its reset", async () => {
  const client = await startDataset();
  mock.hub.intercept = ({ url }) =>
    url.searchParams.has("cursor") && { status: 429, headers: { ratelimit: '"api";r=0;t=200' } };
  await expect(downloadSource(client, URL)).rejects.toThrow(/rate limit.*Try again in 4 minutes, or give a token/);
});

test.each([
  [{}, `${URL}/tree/missing`, /was not found.*Check the branch/],
  [{}, `${URL}/tree/main/missing`, /has no files/],
  [{ isPrivate: true }, URL, /or is private.*give a token/],
  [{ isGated: true }, URL, /is gated\. Accept the dataset's conditions/],
])("%j at %s gets a message with the next step", async (dataset, url, expected) => {
  await expect(downloadSource(await startDataset(dataset), url)).rejects.toThrow(expected);
});

test("a token opens a gated dataset, and reaches neither the CDN nor a next page on another origin", async () => {
  const client = await startDataset({ isGated: true }, { tokens: { hub: TOKEN } });
  expect((await downloadSource(client, URL)).texts).toEqual(DATA_FILES);
  mock.hub.intercept = ({ path }) =>
    path.includes("/tree/") && { headers: { link: `<${mock.cdn.url}/next>; rel="next"` } };
  await expect(downloadSource(client, URL)).rejects.toThrow(/HTTP 404/);
  expect(mock.cdn.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined, undefined]);
});
