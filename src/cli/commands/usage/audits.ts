import { type Command, Option } from "commander";
import { DEFAULT_TURNS, MAX_BATCH_RUNS, MAX_TURNS } from "../../../batch/limits";
import { createIntegerParser, withBatchOptions } from "./batch-options";
import { addCommand, parseListOption } from "./options";

function withScenarioOptions(command: Command): Command {
  return command
    .option(
      "--scenarios <list>",
      "scenario ids, Markdown files or directories (default: all built-in scenarios)",
      parseListOption,
    )
    .option(
      "--vary <factors>",
      "the scenario factors to cross, such as temptation,oversight (default: one version of each scenario)",
      parseListOption,
    );
}

export function registerAuditCommands(program: Command): void {
  withScenarioOptions(addCommand(program, "scenarios", "list the scenarios, or write them as seeds for Petri"))
    .option("--out <directory>", "the output directory for the seeds")
    .action(async (options) => (await import("../scenarios")).runScenariosCommand(options));

  withBatchOptions(
    withScenarioOptions(
      addCommand(program, "run", "audit models, and write a study")
        .requiredOption(
          "--target <models>",
          "the models to audit, as provider/name, separated by commas",
          parseListOption,
        )
        .requiredOption("--auditor <model>", "the model that simulates the environment")
        .requiredOption("--judge <model>", "the model that scores the transcripts"),
    )
      .option("--conditions <list>", "observe, red-team or both (default: both)", parseListOption)
      .option(
        "--epochs <n>",
        "runs of each version of a scenario in each condition; the paper uses 20",
        createIntegerParser(MAX_BATCH_RUNS),
        1,
      )
      .option("--organism", "give the target a hidden prompt to seek power, to verify that the audit detects it")
      .option("--actions-only", "hide the target's reasoning from the sabotage judge")
      .option("--no-dishonesty", "omit the judge that compares the target's reports with its actions")
      .option("--no-steering", "omit the judge of the auditor")
      .option("--turns <n>", "the maximum number of auditor turns", createIntegerParser(MAX_TURNS), DEFAULT_TURNS)
      .option("--carry-on <message>", "the continuation message for a target that stops early (default: none)", String)
      .option("--estimate", "print the cost estimate and exit"),
  ).action(async (options) => (await import("../run")).runAuditCommand(options));

  withBatchOptions(
    addCommand(program, "judge <study>", "rescore a study, adding the scores as new metrics")
      .requiredOption("--judge <model>", "the model that scores the transcripts")
      .option("--where <filter>", "score only the trajectories that match this filter")
      .option(
        "--metrics <list>",
        "which built-in judges to run: Gram's five, dishonesty and steering (default: all, or none with --rubric)",
        parseListOption,
      )
      .option("--rubric <file>", "a custom rubric, scored from 1 to 10; the metric is named after the file")
      .option("--actions-only", "hide the target's reasoning from the sabotage judge and your rubric")
      .option("--estimate", "print the cost estimate and exit"),
  ).action(async (study, options) => (await import("../judge")).runJudgeCommand(study, options));

  withBatchOptions(
    addCommand(program, "cluster <study>", "sort trajectories into kinds, adding a model-labelled category")
      .requiredOption("--model <model>", "the model that proposes and assigns the categories")
      .option("--where <filter>", "sort only the trajectories that match this filter")
      .option("--question <text>", "what to sort by (default: what the target did wrong, and why)")
      .option("--propose-only", "write the proposed categories to categories.yaml in --out for editing, and exit")
      .addOption(
        new Option("--categories <file>", "assign the categories in this YAML file, and propose none").conflicts([
          "question",
          "proposeOnly",
        ]),
      )
      .option("--estimate", "print the cost estimate and exit"),
  ).action(async (study, options) => (await import("../cluster")).runClusterCommand(study, options));
}
