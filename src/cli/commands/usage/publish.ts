import type { Command } from "commander";
import { collectValues } from "./batch-options";
import { addCommand } from "./options";

export function registerPublishCommand(program: Command): void {
  addCommand(program, "publish <studies...>", "write a static site, or one HTML file")
    .requiredOption("--out <path>", "a directory for a site, or a file name that ends in .html")
    .option(
      "--withhold <filter>",
      "publish only the scores of the scenarios that this matches, and of those with a similar seed; may be repeated",
      collectValues,
    )
    .option("--accept-credentials <code>", "publish despite suspected credentials; the error message prints the code")
    .action(async (studies, options) => (await import("../publish")).runPublishCommand(studies, options));
}
