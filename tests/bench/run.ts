// npm run bench runs the benchmarks below. npm run bench -- <name> [argument…] runs any one script in this directory.
import { execFileSync } from "node:child_process";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";

const DEFAULT_BENCHMARKS = ["viewers", "import", "large-import", "large-study", "import-routes", "features"];

const [requestedName, ...args] = process.argv.slice(2);
for (const name of requestedName ? [requestedName] : DEFAULT_BENCHMARKS) {
  console.log(`\n## ${name} (${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)})\n`);
  execFileSync(process.execPath, ["--import", "tsx", join(import.meta.dirname, `${name}.ts`), ...args], {
    stdio: "inherit",
  });
}
