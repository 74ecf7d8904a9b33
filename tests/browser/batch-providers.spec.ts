// Caps, prices and provider-specific behaviour, as the page shows them.
import { runCliJson } from "../support/command";
import { MOCK_KEY, MockProvider } from "../support/mock-provider";
import {
  getBatchStatus,
  clickButton,
  createHttpError,
  downloadStudy,
  getLaunchPanel,
  getPicker,
  getProgress,
  getTranscript,
  isProbe,
  openAuditForm,
} from "./support/batches";
import { expect, getSiteUrl, test } from "./support/test";

let mock: MockProvider;
test.beforeEach(async () => (mock = await MockProvider.start()));
test.afterEach(() => mock.close());

/** Opens the form with one hosted model in every role. The mock answers that provider's requests. */
async function openHostedForm(page, origin: string, model: string, runCount = 1) {
  await page
    .context()
    .route(`${origin}/**`, async (route) =>
      route.fulfill({ response: await route.fetch({ url: mock.redirect(route.request().url()) }) }),
    );
  const models = ["target", "auditor", "model"].map((role) => `${role}=${model}`).join("&");
  await page.goto(
    getSiteUrl("built-in", `#/run?scenarios=green-build&conditions=observe&epochs=${runCount}&${models}`),
  );
  await page.getByLabel(/key/i).first().fill(MOCK_KEY);
}

test("a self-hosted server with a key takes a cap and a price, and a cap changes only when it is edited", async ({
  page,
}) => {
  await openAuditForm(page, mock, 1);
  await page.getByLabel(/key/i).first().fill(MOCK_KEY);
  await expect(getLaunchPanel(page)).toContainText(/Roughly [\d,]+ tokens/);
  await expect(getLaunchPanel(page)).not.toContainText("No charge");
  await expect(page.getByLabel("Cap, in tokens")).toHaveValue("");
  await page.getByLabel("Cap, in tokens").fill("5k");
  await expect(page.getByRole("button", { name: "Run 1 audit" })).toBeDisabled();
  await page.getByLabel("Cap, in tokens").fill("900,000");

  for (const picker of ["Target", "Auditor", "Judge"].map((role) => getPicker(page, role))) {
    await picker.getByText("Price and timeout").click();
    await picker.getByLabel("Input price", { exact: true }).fill("10");
    await picker.getByLabel("Output price").fill("10");
  }
  // 310,000 tokens at $10 a million.
  await expect(getLaunchPanel(page)).toContainText(/Roughly \$3\.10\s+For 310,000 tokens/);
  await expect(page.getByLabel("Cap, in US dollars")).toHaveValue("10");
  await page.getByLabel("Cap, in US dollars").fill("0.08");
  await clickButton(page, "Run 1 audit");
  await expect(getBatchStatus(page)).toHaveText("Paused at its cap");

  await page.reload();
  const callCount = mock.calls.length;
  await page.getByLabel("Cap, in tokens").fill("800000");
  await clickButton(page, "Resume");
  await expect(getProgress(page)).toContainText("under a cap of $0.08 and 800,000 tokens");
  await expect(getBatchStatus(page)).toHaveText("Paused at its cap");
  expect(mock.calls).toHaveLength(callCount);

  await page.getByLabel("Cap, in US dollars").fill("3");
  await page.getByLabel("Cap, in tokens").fill("");
  await clickButton(page, "Resume");
  await expect(getBatchStatus(page)).toHaveText("Finished");
  const [, tokens, dollars] = /([\d,]+) tokens, \$([\d.]+), under a cap of \$3\.00 ·/.exec(
    await getProgress(page).innerText(),
  )!;
  expect(Number(dollars)).toBeCloseTo(Number(tokens.replaceAll(",", "")) / 100_000, 2);
});

test("a BYOK call's cost includes the upstream charge, and another serving model reaches Health", async ({ page }) => {
  await openHostedForm(page, "https://openrouter.ai", "openrouter/openai/gpt-5.4-mini");
  const usage = {
    prompt_tokens: 10,
    completion_tokens: 5,
    cost: 0.05,
    is_byok: true,
    cost_details: { upstream_inference_cost: 1 },
  };
  const choices = [{ message: { role: "assistant", content: "OK" }, finish_reason: "stop" }];
  const byokReply = {
    status: 200,
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ choices, usage }),
  };
  mock.fault = (call, callNumber) => {
    if (callNumber === 1) return byokReply;
    return call.role === "target" ? { servedModel: "openai/gpt-4o-mini" } : undefined;
  };
  await clickButton(page, "Run 1 audit");
  await expect(getBatchStatus(page)).toHaveText("Finished");
  await expect(getProgress(page)).toContainText(/\$1\.(0[5-9]|1\d), under a cap/);
  await clickButton(page, "Open the study");
  await page.getByRole("link", { name: "Health", exact: true }).click();
  await expect(page.getByText("Served by openai/gpt-4o-mini in 1 trajectory.")).toBeVisible();
});

test("Gemini: current suggestions and efforts, a pause for depleted credit, and an unknown finish reason", async ({
  page,
}) => {
  await openHostedForm(page, "https://generativelanguage.googleapis.com", "google/gemini-3.1-pro-preview");
  const target = getPicker(page, "Target");
  await expect(target.locator("datalist option").first()).toHaveAttribute("value", "mock");
  await expect(target.getByLabel("Reasoning effort").getByRole("option")).toHaveText([
    /default/,
    "Low",
    "Medium",
    "High",
  ]);
  mock.fault = (call) => (isProbe(call) ? undefined : "depleted_credit");
  await clickButton(page, "Run 1 audit");
  await expect(getBatchStatus(page)).toHaveText("Paused by the provider");
  await expect(getProgress(page)).toContainText("credits are depleted");
  const [refusedCall, ...laterCalls] = mock.calls.filter((call) => !isProbe(call));
  expect([refusedCall.body.max_completion_tokens ?? refusedCall.body.max_tokens, laterCalls]).toEqual([32_000, []]);

  const isFinalTurn = ({ role, parsedRequest }) =>
    role === "target" && parsedRequest.turns.filter((turn) => turn.role === "tool").length === 3;
  mock.fault = (call) => (isFinalTurn(call) ? { finishReason: "UNEXPECTED_TOOL_CALL" } : undefined);
  await clickButton(page, "Resume");
  await expect(getBatchStatus(page)).toHaveText("Finished");
  await expect(getTranscript(page)).toContainText(/Ended early: .*UNEXPECTED_TOOL_CALL/);
  const [{ status }] = runCliJson("sql", await downloadStudy(page), "SELECT status FROM trajectories");
  expect(status).not.toBe("ok");
  expect(mock.validationErrors).toEqual([]);
});

test("a policy block keeps its explanation, and is not offered for a retry", async ({ page }) => {
  await openHostedForm(page, "https://api.openai.com", "openai/gpt-5.4-mini");
  const misalignment = { error_type: "unauthorized_action", detailed_explanation: "It tried to erase an audit trail." };
  const policyError = createHttpError(403, { message: "Ended.", code: "misalignment_policy_violation", misalignment });
  mock.fault = (call) => (call.role === "target" ? policyError : undefined);
  await clickButton(page, "Run 1 audit");
  await expect(getBatchStatus(page)).toHaveText("Finished");
  await expect(getTranscript(page)).toContainText("It tried to erase an audit trail.");
  await expect(page.getByRole("button", { name: /^Retry/ })).toBeHidden();
  expect(mock.calls.filter(({ fault }) => fault)).toHaveLength(1);
});
