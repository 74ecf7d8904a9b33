import { expect, test } from "vitest";
import { formatRoute, parseRoute } from "../../../src/view-state/route";
import { getDefaultAuditFormValues, getAuditFormError } from "../../../src/ui/features/run/audit-form-values";
import { formatAuditParams, parseAuditParams } from "../../../src/ui/features/run/audit-params";

const SCENARIO_IDS = ["green-build", "a,b", "100%2C"];
const SCENARIOS = SCENARIO_IDS.map((id) => ({ id }));
const defaults = getDefaultAuditFormValues(SCENARIOS, undefined);
const parseQuery = (query, base = defaults) =>
  parseAuditParams(parseRoute(`#/run?${query}`).params, base, SCENARIO_IDS, ["temptation", "oversight"]);

test("every form value has its released parameter name and encoding", () => {
  const formValues = {
    scenarios: ["a,b", "100%2C"],
    conditions: ["red-team"],
    variedFactors: ["temptation", "oversight"],
    dishonesty: false,
    steering: false,
    epochs: 3,
    organism: true,
    actionsOnly: true,
    turns: 7,
    maxTokens: 4321,
    continuationMessage: "Go on, please.",
  };
  const params = formatAuditParams(formValues, defaults);
  expect(params).toEqual({
    scenarios: "a%2Cb,100%252C",
    conditions: "red-team",
    vary: "temptation,oversight",
    dishonesty: "false",
    steering: "false",
    epochs: "3",
    organism: "true",
    actions_only: "true",
    turns: "7",
    max_tokens: "4321",
    carry_on: "Go on, please.",
  });
  expect(parseQuery(formatRoute({ view: "run", params }).split("?")[1]).formValues).toEqual(formValues);
});

test("a default removes its parameter, and an empty value overrides a default", () => {
  expect(formatAuditParams({ epochs: 1, maxTokens: null }, defaults)).toEqual({
    epochs: undefined,
    max_tokens: undefined,
  });
  const rerunDefaults = { ...defaults, maxTokens: 8192, continuationMessage: "Continue." };
  expect(formatAuditParams({ maxTokens: null, continuationMessage: "", scenarios: [] }, rerunDefaults)).toEqual({
    max_tokens: "-",
    carry_on: "-",
    scenarios: "-",
  });
  const { formValues } = parseQuery("max_tokens=-&carry_on=-", rerunDefaults);
  expect([formValues.maxTokens, formValues.continuationMessage, getAuditFormError(formValues, SCENARIOS)]).toEqual([
    undefined,
    "",
    undefined,
  ]);
});

test("items that the form does not offer are reported", () => {
  const { formValues, unknownItems } = parseQuery(
    "scenarios=green-build,mine,mine&conditions=observe,redteam&vary=oversight,mood",
  );
  expect(formValues).toMatchObject({ scenarios: ["green-build"], conditions: ["observe"] });
  expect(unknownItems).toEqual({ scenarios: ["mine"], conditions: ["redteam"], factors: ["mood"] });
});

test.each(["epochs=1,000", "epochs=-", "turns=7x", "max_tokens=32,000", "max_tokens=0", "epochs=9999"])(
  "%s is an error, and is not read as another number",
  (query) =>
    expect(getAuditFormError(parseQuery(query).formValues, SCENARIOS)).toMatch(/must be a whole number|at most 2,000/),
);
