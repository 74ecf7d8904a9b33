import { expect, test } from "vitest";
import { parseExactJson } from "../../../src/util/exact-json";

test("an unsafe integer stays exact at every offset, beside other runs of digits", () => {
  for (let length = 0; length < 40; length++) {
    const digits = "1".repeat(length);
    expect(parseExactJson(`["${digits}",9007199254740993]`)).toEqual([digits, "9007199254740993"]);
    expect(parseExactJson(`{"${digits}": -9007199254740993 }`)).toEqual({ [digits]: "-9007199254740993" });
  }
});
