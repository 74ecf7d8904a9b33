import { type Command, Option } from "commander";
import { UNPOOLED_FACTORS } from "../../../query/pooling";
import { addCommand, parseListOption, parseNumberOption } from "./options";

export const POOL_HELP = `pool these factors instead of splitting on them: ${UNPOOLED_FACTORS.join(", ")}`;

export function registerStudyCommands(program: Command): void {
  addCommand(
    program,
    "open [paths...]",
    "serve the explorer on localhost, with the given studies, logs or source URLs (default: the built-in studies)",
  )
    .option("--config <file>", "a YAML set-up for the logs")
    .option(
      "--port <number>",
      "the port to listen on; browser storage is separate for each port",
      parseNumberOption,
      4726,
    )
    .option("--no-browser", "print the URL without opening a browser")
    .action(async (paths, options) => (await import("../open")).runOpenCommand(paths, options));

  addCommand(
    program,
    "build [paths...]",
    "import logs, conversations and tables into a study; a path may be a GitHub, Hugging Face or file URL",
  )
    .option("--out <directory>", "the output directory for the study; required without --dry-run")
    .option("--config <file>", "a YAML set-up: title, sources, factors, metrics, tables, claims and views")
    .option("--dry-run", "write nothing; print what each file is read as, and a proposed set-up")
    .action(async (paths, options) => (await import("../build")).runBuildCommand(paths, options));

  addCommand(program, "rates <study>", "print a metric's rate or mean, with 95% CIs")
    .requiredOption("--metric <name>", "the metric to report")
    .addOption(
      new Option("--threshold <score>", "flag scores greater than or equal to this")
        .argParser(parseNumberOption)
        .conflicts("mean"),
    )
    .option("--mean", "report the mean score instead of a rate")
    .option("--by <factors>", "the factors to group by, separated by commas", parseListOption)
    .option("--where <filter>", "include only the trajectories that match this filter")
    .option("--all-statuses", "include the scores of failed and empty runs")
    .option("--pool <factors>", POOL_HELP, parseListOption)
    .action(async (study, options) => (await import("../rates")).runRatesCommand(study, options));

  addCommand(program, "export <study>", "write trajectories in another tool's format")
    .addOption(
      new Option("--format <format>", "an Inspect log, scores, or conversations")
        .choices(["eval", "csv", "jsonl"])
        .makeOptionMandatory(),
    )
    .requiredOption("--out <path>", "the file to write")
    .option("--where <filter>", "include only the trajectories that match this filter")
    .option("--force", "replace the file if it exists")
    .action(async (study, options) => (await import("../export")).runExportCommand(study, options));

  addCommand(program, "sql <study> <select>", "run one SELECT on trajectories, judgments and messages").action(
    async (study, select, options) => (await import("../sql")).runSqlCommand(study, select, options),
  );
}
