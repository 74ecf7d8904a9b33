import type { Command } from "commander";
import { addCommand } from "./options";

export function registerDemoCommand(program: Command): void {
  addCommand(program, "demo", "generate the Demo study by auditing simulated models")
    .requiredOption("--out <directory>", "the output directory for the study")
    .action(async (options) => (await import("../demo")).runDemoCommand(options));
}
