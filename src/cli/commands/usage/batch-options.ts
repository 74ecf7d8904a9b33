import { type Command, InvalidArgumentError } from "commander";
import { DEFAULT_CONCURRENCY, MAX_CONCURRENCY, MAX_REPLY_TOKENS } from "../../../batch/limits";
import { EFFORTS } from "../../../models/capabilities";

/** Accepts 5000000, 5,000,000, 5_000_000 or $20. Rejects any other comma, which could be a decimal separator. */
function parsePositiveNumber(text: string): number {
  const digits = text.trim().replace(/^\$/, "");
  const value = Number(/^[1-9]\d{0,2}([,_]\d{3})+(\.\d+)?$/.test(digits) ? digits.replace(/[,_]/g, "") : digits);
  if (!(value > 0 && Number.isFinite(value))) throw new InvalidArgumentError("Expected a number greater than 0.");
  return value;
}

export function createIntegerParser(maxValue: number): (text: string) => number {
  return (text) => {
    if (!Number.isInteger(parsePositiveNumber(text)) || parsePositiveNumber(text) > maxValue)
      throw new InvalidArgumentError(`Expected an integer from 1 to ${maxValue}.`);
    return parsePositiveNumber(text);
  };
}

/** For a repeatable option whose values may contain commas. */
export function collectValues(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

/** The options of every command that calls models. */
export function withBatchOptions(command: Command): Command {
  return command
    .requiredOption("--out <directory>", "the output directory for the study; repeat the command to resume")
    .option("--name <text>", "the name of the batch and its study (default: a description and the date)")
    .option("--retry-failed", "also retry failed runs and judge calls, from their stored replies")
    .option("--base-url <url>", "the server URL for local/<name> models")
    .option("--effort <level>", `the reasoning effort of every model: ${EFFORTS.join(", ")}`)
    .option(
      "--reply-tokens <n>",
      "the maximum tokens per reply, including reasoning (default: by model, usually 32,000)",
      createIntegerParser(MAX_REPLY_TOKENS),
    )
    .option(
      "--price <model=input,output>",
      "a model's prices in US dollars per million tokens; may be repeated",
      collectValues,
    )
    .option(
      "--max-cost <usd>",
      "pause before the total cost, including earlier resumes, exceeds this (default: the batch's cap, or 10)",
      parsePositiveNumber,
    )
    .option(
      "--max-tokens <n>",
      "pause before the total token count exceeds this (default: the batch's cap, or 2,000,000 where a price is unknown)",
      parsePositiveNumber,
    )
    .option(
      "--concurrency <n>",
      "the maximum number of concurrent calls to one provider",
      createIntegerParser(MAX_CONCURRENCY),
      DEFAULT_CONCURRENCY,
    )
    .option(
      "--idle-timeout <seconds>",
      "retry a call that receives no data for this many seconds (default: 1,200)",
      parsePositiveNumber,
    );
}
