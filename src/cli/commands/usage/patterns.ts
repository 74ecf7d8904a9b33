import type { Command } from "commander";
import { addCommand } from "./options";

export function registerPatternsCommand(program: Command): void {
  addCommand(program, "patterns <study>", "find the tool names, commands and phrases that set two sets of runs apart")
    .option("--a <filter>", "the first set (default: the runs that the main metric flags)")
    .option("--b <filter>", "the second set (default: the rest)")
    .option("--where <filter>", "include only the trajectories that match this filter")
    .option("--all-statuses", "include failed and empty runs")
    .action(async (study, options) => (await import("../patterns")).runPatternsCommand(study, options));
}
