import { adk } from "./adk";
import { agenticMisalignment } from "./agentic-misalignment";
import { claudeCode } from "./claude-code";
import { codex } from "./codex";
import { docent } from "./docent";
import { harbor } from "./harbor";
import type { Harness } from "./harness";
import { openHands } from "./openhands";
import { openTelemetry } from "./opentelemetry";
import { stepLog } from "./step-log";
import { miniSweAgent, sweAgent } from "./swe-agent";
import { tau2 } from "./tau2";

/** Harbor is first, since its trials hold the native logs of the others. */
export const HARNESSES: Harness[] = [
  harbor,
  claudeCode,
  codex,
  sweAgent,
  miniSweAgent,
  openHands,
  tau2,
  docent,
  adk,
  agenticMisalignment,
  openTelemetry,
  stepLog,
];
