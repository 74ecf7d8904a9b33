import { Agent, getGlobalDispatcher, setGlobalDispatcher, fetch as undiciFetch } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { modelFetch } from "../../../src/cli/node/model-fetch";
import { connectModel } from "../../../src/models/connect";
import { sendTestRequest, mock } from "./support";

test("the command line's fetch ignores the dispatcher's header and body timeouts", async () => {
  // Replaces the defaults of 300 s. Undici checks these timeouts about once a second.
  const defaultDispatcher = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ headersTimeout: 1, bodyTimeout: 1 }));
  onTestFinished(() => setGlobalDispatcher(defaultDispatcher));
  mock.fault = ({ parsedRequest }) => ({ [parsedRequest.model]: 2500 });

  const getOutcomes = async (fetch) => {
    const replies = ["delayMs", "bodyDelayMs"].map((name) =>
      sendTestRequest(connectModel({ name: `local/${name}`, baseUrl: mock.url }, {}, fetch)),
    );
    return (await Promise.allSettled(replies)).map(({ status }) => status);
  };
  expect(await Promise.all([getOutcomes(undiciFetch), getOutcomes(modelFetch)])).toEqual([
    ["rejected", "rejected"],
    ["fulfilled", "fulfilled"],
  ]);
});
