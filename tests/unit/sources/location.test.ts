import { expect, test } from "vitest";
import { formatSourceUrl, hasUrlCredential, parseSourceUrl } from "../../../src/sources/location";

const GITHUB = "https://github.com/lab/runs";
const HUB = "https://huggingface.co/datasets/lab/runs";

test.each([
  [" github.com/lab/runs/ ", GITHUB],
  ["https://www.github.com/lab/runs.git?tab=readme#top", GITHUB],
  ["git@github.com:lab/runs.git", GITHUB],
  [`${GITHUB}/blob/main/a%20b/100%25%23.json#L3`, `${GITHUB}/tree/main/a%20b/100%25%23.json`],
  [`${GITHUB}/tree/fix%2Fjudge/logs`, `${GITHUB}/tree/fix/judge/logs`],
  [`${GITHUB}/commit/abc1234`, `${GITHUB}/tree/abc1234`],
  [`${GITHUB}/archive/refs/tags/v1.0.zip`, `${GITHUB}/tree/v1.0`],
  ["https://raw.githubusercontent.com/lab/runs/refs/heads/main/a.csv?token=SECRET", `${GITHUB}/tree/main/a.csv`],
  [`${GITHUB}/releases/download/v1/logs.zip`, `${GITHUB}/releases/download/v1/logs.zip`],
  [`${HUB}/viewer/default/train?row=3`, HUB],
  ["hf.co/datasets/lab/runs/resolve/main/data/a.parquet?download=true", `${HUB}/tree/main/data/a.parquet`],
  [`${HUB}/tree/refs/convert/parquet/default`, `${HUB}/tree/refs%2Fconvert%2Fparquet/default`],
  ["https://huggingface.co/datasets/squad/tree/main", "https://huggingface.co/datasets/squad/tree/main"],
  ["hf://datasets/lab/runs", HUB],
  ["hf://datasets/lab/runs/data/train", `${HUB}/tree/main/data/train`],
  ["hf://datasets/lab/runs@refs/pr/3/a.json", `${HUB}/tree/refs%2Fpr%2F3/a.json`],
  ["hf://datasets/lab/runs@fix%2Fjudge", `${HUB}/tree/fix%2Fjudge`],
  ["http://localhost:8000/logs.zip#top", "http://localhost:8000/logs.zip"],
])("%s is the source %s", (input, expected) => {
  expect(formatSourceUrl(parseSourceUrl(input))).toBe(expected);
  expect(formatSourceUrl(parseSourceUrl(expected))).toBe(expected);
});

test.each([
  ["https://github.com/lab", /must name a repository/],
  [`${GITHUB}/issues/3`, /must name a repository/],
  [`${GITHUB}/tree/main/..%2F..%2Fuser`, /no "\." or "\.\." segment/],
  ["hf://datasets/lab/..", /must name a dataset/],
  ["hf://lab/model", /must name a dataset/],
  ["http://example.org/logs.zip", /needs an https URL/],
  ["file:///etc/hosts", /needs an https URL/],
  ["https://example.org/a.zip#sha256=abc", /64 hexadecimal digits/],
  ["https://user:SECRET@github.com/lab/runs", /^the source URL must contain no user name or password$/],
])("%s is rejected", (input, expected) => {
  expect(() => parseSourceUrl(input)).toThrow(expected);
});

test("a host that only resembles a service is a file URL, which is sent no token", () => {
  for (const url of ["https://github.com.example.org/lab/runs", "https://example.org/huggingface.co/datasets/a/b"])
    expect(parseSourceUrl(url).kind).toBe("file");
});

test("a presigned URL is detected by its parameter names", () => {
  const isSigned = (query) => hasUrlCredential(parseSourceUrl(`https://example.org/a.zip?${query}`));
  expect(["X-Amz-Signature=1", "sig=1", "access_token=1", "download=1"].map(isSigned)).toEqual([
    true,
    true,
    true,
    false,
  ]);
});
