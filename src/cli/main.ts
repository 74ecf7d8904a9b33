#!/usr/bin/env node
import { Command } from "commander";
import { description, version } from "../../package.json";
import { registerAuditCommands } from "./commands/usage/audits";
import { registerCheckCommands } from "./commands/usage/checks";
import { registerDemoCommand } from "./commands/usage/demo";
import { registerInvestigationCommands } from "./commands/usage/investigations";
import { registerPatternsCommand } from "./commands/usage/patterns";
import { registerPublishCommand } from "./commands/usage/publish";
import { registerStudyCommands } from "./commands/usage/studies";

// Commands are imported lazily, so that --help and usage errors return quickly.
const program = new Command("gramscope").description(description).version(version);
registerStudyCommands(program);
registerCheckCommands(program);
registerPatternsCommand(program);
registerPublishCommand(program);
registerAuditCommands(program);
registerInvestigationCommands(program);
registerDemoCommand(program);

// `gramscope … | head` closes the pipe early, which is not an error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

program.parseAsync().catch(async (error: unknown) => (await import("./node/output")).reportFatalError(error));
