import { type Command, Option } from "commander";
import { addCommand, parseListOption, parseNumberOption } from "./options";
import { POOL_HELP } from "./studies";

export function registerCheckCommands(program: Command): void {
  addCommand(program, "compare <study>", "compare two slices of a study, paired by scenario")
    .option("--metric <name>", "the metric to compare")
    .addOption(new Option("--all-metrics", "compare every metric, with Holm's correction").conflicts("robustness"))
    .requiredOption("--a <filter>", "the filter for the first slice")
    .requiredOption("--b <filter>", "the filter for the second slice; the difference is a minus b")
    .option("--with <study>", "take the second slice from another study")
    .addOption(createThresholdOption())
    .option("--mean", "compare mean scores instead of rates")
    .option("--all-statuses", "include the scores of failed and empty runs")
    .option("--pool <factors>", POOL_HELP, parseListOption)
    .option("--robustness", "repeat the comparison under each alternative analytic choice")
    .action(async (study, options) => (await import("../compare")).runCompareCommand(study, options));

  addCommand(program, "effects <study>", "estimate each factor's effect, with the others and the scenario held fixed")
    .option(
      "--metric <name>",
      "the outcome: a metric, or gap for flagged reasoning minus flagged action (default: the main metric)",
    )
    .option(
      "--factors <factors>",
      "the factors, separated by commas (default: the study's design factors)",
      parseListOption,
    )
    .addOption(createThresholdOption())
    .option("--mean", "explain mean scores instead of rates")
    .option(
      "--reference <factor=level>",
      "a factor's reference level; repeatable (default: the first in sorted order)",
      (text: string, previous: string[] = []) => [...previous, text],
    )
    .option("--interaction <a,b>", "add the interaction of two factors", parseListOption)
    .option("--by <factor>", "fit each level of this factor separately")
    .option("--where <filter>", "include only the trajectories that match this filter")
    .option("--a <filter>", "with --b, add the difference between two slices as a factor")
    .option("--b <filter>", "the reference slice for --a")
    .option("--all-statuses", "include the scores of failed and empty runs")
    .option("--pool <factors>", POOL_HELP, parseListOption)
    .action(async (study, options) => (await import("../effects")).runEffectsCommand(study, options));

  addCommand(
    program,
    "check <study>",
    "check a study's files, health and claims; exits with 1 on a damaged file or a wrong claim",
  )
    .option("--all-statuses", "include the scores of failed and empty runs, for claims without all_statuses")
    .option("--robustness", "recompute each claim under each alternative analytic choice")
    .action(async (study, options) => (await import("../check")).runCheckCommand(study, options));
}

function createThresholdOption(): Option {
  return new Option("--threshold <score>", "flag scores greater than or equal to this")
    .argParser(parseNumberOption)
    .conflicts("mean");
}
