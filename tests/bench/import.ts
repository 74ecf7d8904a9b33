// Importing logs, beside Inspect's own reader: npm run bench -- import [trajectories…]
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { median } from "d3-array";
import { PYTHON_PATH, installPythonPackages } from "../interop/python";
import { CLI_PATH } from "../support/command";
import { BENCHMARK_DIRECTORY, ensureBenchmarkLogs, getRequestedSizes } from "./inputs";
import { measureProcess } from "./measure-process";

const RUN_COUNT = Number(process.env.RUNS ?? 3);
const READ_LOGS_SCRIPT = `
import sys
from inspect_ai.log import read_eval_log
print(sum(len(read_eval_log(path).samples) for path in sys.argv[1:]))`;

installPythonPackages();
const outputDirectory = join(BENCHMARK_DIRECTORY, "imported");
const rows = [];
for (const size of getRequestedSizes()) {
  const logs = await ensureBenchmarkLogs(size);
  const commands = {
    read_eval_log: [PYTHON_PATH, "-c", READ_LOGS_SCRIPT, ...readdirSync(logs).map((name) => join(logs, name))],
    "gramscope build": [process.execPath, CLI_PATH, "build", logs, "--out", outputDirectory],
  };
  // Interleaved, so that background load affects both equally.
  const runs = Array.from({ length: RUN_COUNT }, () => {
    rmSync(outputDirectory, { recursive: true, force: true });
    return Object.values(commands).map(measureProcess);
  });
  for (const [i, tool] of Object.keys(commands).entries()) {
    const getMedian = (key: string, toolIndex = i) => median(runs, (run) => run[toolIndex][key])!;
    rows.push({
      trajectories: size,
      tool,
      seconds: +getMedian("seconds").toFixed(1),
      "CPU seconds": +getMedian("cpu").toFixed(1),
      "peak MB": Math.round(getMedian("megabytes")),
      "times faster": +(getMedian("seconds", 0) / getMedian("seconds")).toFixed(1),
      "by CPU": +(getMedian("cpu", 0) / getMedian("cpu")).toFixed(1),
    });
  }
}
console.table(rows);
