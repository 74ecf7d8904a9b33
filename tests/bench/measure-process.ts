import { spawnSync } from "node:child_process";

// The operating system's resource usage for the whole process, measured identically for every tool.
const RESOURCE_USAGE_SCRIPT = `
import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps({"seconds": time.perf_counter() - start, "cpu": used.ru_utime + used.ru_stime, "megabytes": megabytes}))`;

export function measureProcess(command: string[]) {
  const { status, stdout, stderr } = spawnSync("python3", ["-c", RESOURCE_USAGE_SCRIPT, ...command], {
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

export function formatUsage({ seconds, megabytes }: Record<string, number>) {
  return `${seconds.toFixed(seconds < 1 ? 2 : 1)} s, ${Math.round(megabytes).toLocaleString("en-US")} MB`;
}
