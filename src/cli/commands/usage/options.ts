import { type Command, InvalidArgumentError } from "commander";

export function addCommand(program: Command, usage: string, summary: string): Command {
  return program.command(usage).description(summary).option("--json", "print only JSON on standard output");
}

export function parseNumberOption(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("Expected a number.");
  return Number(text);
}

export function parseListOption(text: string, previous: string[] = []): string[] {
  return [...previous, ...text.split(",").map((item) => item.trim())].filter(Boolean);
}
