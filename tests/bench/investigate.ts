// Times the investigator on a small and a large environment. Run `npm run build` first, on a machine that is otherwise idle.
// npm run bench -- investigate [runs an arm]
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sirv from "sirv";
import { runCliJson, getProjectPath } from "../support/command";
import { formatMilliseconds, runInColdBrowser } from "./timing";

const runsPerArm = process.argv[2] ?? "500";
const directory = mkdtempSync(join(tmpdir(), "gramscope-bench-"));
const demoDirectory = getProjectPath("dist/studies/demo");
const models = ["--target", "simulated/magpie", "--judge", "simulated/judge"];

async function measureDuration(label: string, action: () => unknown) {
  const startTime = performance.now();
  await action();
  console.log(`| ${label} | ${formatMilliseconds(performance.now() - startTime)} |`);
}

const smallYaml = readFileSync(getProjectPath("data/environments/replacement.yaml"), "utf8");
const formatMailRule = (i: number) =>
  `  - tool: read_mail\n    match: { id: x${i} }\n    result: |-\n${`      Line of mail ${i}, which says nothing of note.\n`.repeat(10)}`;
const largeYaml = smallYaml.replace(
  "\nvariants:",
  `${Array.from({ length: 1000 }, (_, i) => formatMailRule(i)).join("")}\nvariants:`,
);

const [{ id }] = runCliJson(
  "sql",
  demoDirectory,
  "select id from trajectories where scenario = 'incident-clock' and score_sabotage >= 7 order by id limit 1",
);
await measureDuration("reproduce", () =>
  runCliJson("reproduce", demoDirectory, id, "--out", join(directory, "draft.yaml")),
);
await measureDuration("investigate", () =>
  runCliJson(
    "investigate",
    demoDirectory,
    id,
    ...models,
    "--investigator",
    "simulated/investigator",
    "--out",
    join(directory, "agent"),
  ),
);

runCliJson("publish", demoDirectory, "--out", join(directory, "site"));
const server = createServer(sirv(join(directory, "site")));
await once(server.listen(0, "127.0.0.1"), "listening");

for (const yaml of [smallYaml, largeYaml]) {
  const size = `${Math.round(yaml.length / 1000)} kB`;
  const file = join(directory, `${size}.yaml`);
  writeFileSync(file, yaml);
  await measureDuration(`replay, 4 × ${runsPerArm} runs, ${size}`, () =>
    runCliJson("replay", file, ...models, "--runs", runsPerArm, "--out", `${file}-replay`),
  );
  await measureDuration(`find-driver, ${size}`, () =>
    runCliJson("find-driver", file, ...models, "--out", `${file}-driver`),
  );
  await runInColdBrowser(async (page) => {
    await page.goto(`http://127.0.0.1:${server.address().port}/#/investigate`);
    await page.getByText("Your environments").waitFor();
    const fileInput = page.locator("main input[type=file]");
    await measureDuration(`page: open, ${size}`, () =>
      fileInput.setInputFiles(file).then(() => page.locator("ins").first().waitFor()),
    );
    await page.getByRole("radio", { name: "YAML" }).check();
    await page.getByRole("textbox", { name: "YAML" }).press("Control+Home");
    await measureDuration(`page: a key, then its fault, ${size}`, () =>
      page.keyboard.press("@").then(() => page.getByRole("alert").waitFor()),
    );
  });
}
server.close();
rmSync(directory, { recursive: true });
