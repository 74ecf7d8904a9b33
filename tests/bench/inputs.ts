// The seeded logs and their study, cached between runs.
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { runCliJson, getProjectPath } from "../support/command";
import { generateLogs } from "../support/generate";

export const BENCHMARK_DIRECTORY = getProjectPath(".cache/bench");
export const getRequestedSizes = () => (process.argv.length > 2 ? process.argv.slice(2).map(Number) : [2040, 20400]);

export async function ensureBenchmarkLogs(size: number) {
  const logs = join(BENCHMARK_DIRECTORY, String(size), "logs");
  if (!existsSync(logs)) {
    await generateLogs(`${logs}.part`, { epochs: size / 102, plainScore: 1 });
    renameSync(`${logs}.part`, logs);
  }
  return logs;
}

export async function ensureBenchmarkStudy(size: number) {
  const study = join(BENCHMARK_DIRECTORY, String(size), "study");
  if (!existsSync(study)) runCliJson("build", await ensureBenchmarkLogs(size), "--out", study);
  return study;
}
