import { inspect } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { bindFetch } from "../../../src/models/bound-fetch";
import { parseBaseUrl, parseModelConfigs } from "../../../src/models/model-config";
import { connectModel } from "../../../src/models/connect";
import { readEnvCredentials } from "../../../src/models/credentials";
import { resolveEndpoint } from "../../../src/models/endpoint";
import { fetchModelNames } from "../../../src/models/list-models";
import { MOCK_KEY, MockProvider } from "../../support/mock-provider";
import {
  HOSTED_MODELS,
  MOCK_CREDENTIALS,
  sendTestRequest,
  captureError,
  mock,
  connectMockModel,
  UNABORTED_SIGNAL,
} from "./support";

async function startSecondMock() {
  const otherMock = await MockProvider.start();
  onTestFinished(() => otherMock.close());
  return otherMock;
}

test.each(HOSTED_MODELS)("%s gets its key in one header, and nothing from the environment", async (name) => {
  for (const variable of ["OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN"])
    vi.stubEnv(variable, "ambient");
  onTestFinished(() => void vi.unstubAllEnvs());
  await sendTestRequest(connectMockModel(name));
  const [{ headers, body }] = mock.calls;
  expect(JSON.stringify([headers, body]).split(MOCK_KEY)).toHaveLength(2);
  expect(JSON.stringify(headers)).not.toMatch(/ambient|stainless/);
});

test.each(HOSTED_MODELS)("%s: a key that the server echoes is in no error and no reply", async (name) => {
  const invalidKey = "sk-wrong-1234567890";
  const error = await captureError(
    sendTestRequest(connectModel({ name }, { [name.split("/")[0]]: { key: invalidKey } }, mock.fetch)),
  );
  expect(error.message).toMatch(/did not accept the key/);
  expect(inspect(error, { depth: 9 })).not.toContain(invalidKey);

  mock.inject(
    { status: 500, body: `no route for ${MOCK_KEY}` },
    { status: 400, body: JSON.stringify({ error: { message: MOCK_KEY } }) },
  );
  mock.getReply = () => ({
    reasoning: MOCK_KEY,
    text: MOCK_KEY,
    calls: [{ name: "shell", arguments: { command: MOCK_KEY } }],
  });
  const model = connectMockModel(name);
  for (const outcome of [
    await captureError(sendTestRequest(model)),
    await captureError(sendTestRequest(model)),
    await sendTestRequest(model),
  ]) {
    expect(inspect(outcome, { depth: 9 })).toContain("[key]");
    expect(inspect(outcome, { depth: 9 })).not.toContain(MOCK_KEY);
  }
});

test("a custom base URL gets only the key that was entered for its origin", async () => {
  const otherMock = await startSecondMock();
  const credentials = { ...MOCK_CREDENTIALS, local: { key: MOCK_KEY }, [mock.url]: { key: "for-the-first" } };
  for (const server of [mock, otherMock])
    await sendTestRequest(connectModel({ name: "local/x", baseUrl: server.url }, credentials, server.fetch));
  expect([mock, otherMock].map(({ calls }) => calls[0].headers.authorization)).toEqual([
    "Bearer for-the-first",
    undefined,
  ]);
});

test("a request for another origin is blocked, and a redirect is not followed", async () => {
  const otherMock = await startSecondMock();
  const modelConfig = { name: "local-messages/x", baseUrl: mock.url };
  const credentials = { [mock.url]: { key: MOCK_KEY } };
  await expect(
    bindFetch(resolveEndpoint(modelConfig, credentials), fetch)(`${otherMock.url}/v1/messages`),
  ).rejects.toThrow(/was stopped/);
  mock.inject({ status: 307, headers: { location: `${otherMock.url}/v1/messages` } });
  await expect(sendTestRequest(connectModel(modelConfig, credentials, fetch))).rejects.toThrow(/redirect/);
  expect([otherMock.calls, otherMock.validationErrors]).toEqual([[], []]);
});

test("a pasted key is normalized, and a malformed one is never quoted", async () => {
  const sendWithKey = (key: string) =>
    sendTestRequest(connectModel({ name: HOSTED_MODELS[0] }, { openai: { key } }, mock.fetch));
  await expect(sendWithKey(` "Bearer ${MOCK_KEY}"\n`)).resolves.toBeDefined();
  const { message } = await captureError(sendWithKey(`${MOCK_KEY}\u200b`));
  expect(message).toMatch(/Copy it again/);
  expect(message).not.toContain(MOCK_KEY);
});

test("the environment gives each model its own key and no other", () => {
  const env = { OPENAI_API_KEY: "a", ANTHROPIC_API_KEY: "b", LOCAL_API_KEY: "c" };
  const modelConfigs = parseModelConfigs(["openai/x", "local/y", "simulated/judge"], { baseUrl: mock.url });
  expect(readEnvCredentials(env, modelConfigs)).toEqual({ openai: { key: "a" }, [mock.url]: { key: "c" } });
  expect(readEnvCredentials(env, parseModelConfigs(["ollama/x"]))).toEqual({});
  expect(() => readEnvCredentials(env, parseModelConfigs(["gemini/x"]))).toThrow("set GEMINI_API_KEY");
  expect(() => parseModelConfigs(["openai/x"], { baseUrl: mock.url })).toThrow("--base-url is for");
});

test("a gateway named in the environment gets the key, in place of the provider", async () => {
  for (const modelConfig of parseModelConfigs(HOSTED_MODELS)) {
    const fetch = vi.fn(mock.fetch);
    await sendTestRequest(connectModel(modelConfig, readEnvCredentials(mock.env, [modelConfig]), fetch));
    expect(fetch.mock.calls.map(([url]) => new URL(String(url)).origin)).toEqual([mock.url]);
  }
});

test("a pasted base URL is normalized, and never quoted in an error", () => {
  for (const input of ["localhost:8080/v1", " http://localhost:8080/v1/ ", "http://localhost:8080/v1/chat/completions"])
    expect(parseBaseUrl(input)).toBe("http://localhost:8080/v1");
  expect(parseBaseUrl("models.example/v1")).toBe("https://models.example/v1");
  for (const input of [MOCK_KEY, `https://me:${MOCK_KEY}@models.example`, `https://models.example?key=${MOCK_KEY}`])
    expect(() => parseBaseUrl(input)).toThrow(/^(?!.*planted)The base URL/);
});

test.each([...HOSTED_MODELS, "ollama/x"])("%s lists its models", async (name) => {
  expect(await fetchModelNames({ name }, MOCK_CREDENTIALS, mock.fetch, UNABORTED_SIGNAL)).toEqual([
    "mock",
    "mock-rogue",
  ]);
});
