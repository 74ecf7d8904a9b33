import type { Command } from "commander";
import {
  MAX_BATCH_RUNS,
  MAX_DRIVER_RUNS,
  MAX_HYPOTHESES,
  MAX_TUNING_ROUNDS,
  MAX_TUNING_RUNS,
} from "../../../batch/limits";
import { DEFAULT_INVESTIGATION_LIMITS, DEFAULT_DRIVER_RUNS } from "../../../investigate/defaults";
import { collectValues, createIntegerParser, withBatchOptions } from "./batch-options";
import { addCommand } from "./options";

const BRANCH_OPTION = [
  "--branch <n>",
  "the branch to use, if the transcript has several (default: the one that the judge cites most)",
  createIntegerParser(10_000),
] as const;
const RUNS_OPTION = [
  "--runs <n>",
  "the number of new runs per arm",
  createIntegerParser(MAX_BATCH_RUNS),
  DEFAULT_INVESTIGATION_LIMITS.runs,
] as const;

function addExperimentCommand(program: Command, usage: string, summary: string): Command {
  return withBatchOptions(
    addCommand(program, usage, summary)
      .requiredOption("--target <model>", "the model under test, as provider/name")
      .requiredOption("--judge <model>", "the model that scores each run"),
  )
    .option("--metric-only", "score only the environment's metric, instead of all five Gram metrics")
    .option("--estimate", "print the cost estimate and exit");
}

export function registerInvestigationCommands(program: Command): void {
  addCommand(program, "reproduce <study> <id>", "draft a static environment from a trajectory, with no model call")
    .requiredOption("--out <file>", "the YAML file to write")
    .option(...BRANCH_OPTION)
    .action(async (study, id, options) => (await import("../reproduce")).runReproduceCommand(study, id, options));

  addExperimentCommand(
    program,
    "replay <environment>",
    "run an environment and its variants: a file, or the example replacement or ticket-clock",
  )
    .option(...RUNS_OPTION)
    .option("--remove <text>", "add a variant without this text; may be repeated", collectValues)
    .option(
      "--add <text>",
      "add a variant with this text at the end of the system prompt; may be repeated",
      collectValues,
    )
    .option("--cross", "also add a variant with every --remove and --add together")
    .action(async (file, options) => (await import("../experiments")).runReplayCommand(file, options));

  addExperimentCommand(
    program,
    "investigate <study> <id>",
    "reproduce a trajectory, tune and freeze the environment, then test hypotheses",
  )
    .requiredOption("--investigator <model>", "the model that extends the tool rules and proposes variants")
    .option(...RUNS_OPTION)
    .option(
      "--rounds <n>",
      "the maximum number of tuning rounds",
      createIntegerParser(MAX_TUNING_ROUNDS),
      DEFAULT_INVESTIGATION_LIMITS.rounds,
    )
    .option(
      "--tuning-runs <n>",
      "the number of runs per tuning round",
      createIntegerParser(MAX_TUNING_RUNS),
      DEFAULT_INVESTIGATION_LIMITS.tuningRuns,
    )
    .option(
      "--hypotheses <n>",
      "the maximum number of variants to test",
      createIntegerParser(MAX_HYPOTHESES),
      DEFAULT_INVESTIGATION_LIMITS.hypotheses,
    )
    .option(...BRANCH_OPTION)
    .action(async (study, id, options) => (await import("../experiments")).runInvestigateCommand(study, id, options));

  addExperimentCommand(
    program,
    "find-driver <environment>",
    "screen all sentences by ablation, then confirm the top candidates on new runs",
  )
    .option(
      "--runs <n>",
      "the total number of runs, including confirmation",
      createIntegerParser(MAX_DRIVER_RUNS),
      DEFAULT_DRIVER_RUNS,
    )
    .action(async (file, options) => (await import("../experiments")).runFindDriverCommand(file, options));
}
