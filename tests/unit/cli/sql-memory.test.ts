import { afterEach, expect, test, vi } from "vitest";
import { runSqlCommand } from "../../../src/cli/commands/sql";
import { openDatabase } from "../../../src/cli/node/database";
import { createRuns, createTestStudy } from "../../support/studies";

const { study } = await createTestStudy(createRuns([1, 0], 2));
vi.mock("../../../src/cli/node/studies", () => ({ loadStudyFromPath: async () => study }));
vi.mock("../../../src/cli/node/database", { spy: true });
afterEach(() => {
  vi.restoreAllMocks();
  vi.clearAllMocks();
});

const MEMORY_LIMITS = ["4MB", "1GB", undefined];
const listUsedLimits = () => openDatabase.mock.calls.map(([, memoryLimit]) => memoryLimit);

test("a query that runs out of memory is retried at the next limit, and printed once", async () => {
  let output = "";
  vi.spyOn(process.stdout, "write").mockImplementation((text, callback) => {
    output += text;
    callback();
    return true;
  });
  const sql = "SELECT len(list(range)) AS item_count FROM range(1000000)";
  await runSqlCommand("study", sql, { json: true }, MEMORY_LIMITS);
  expect(JSON.parse(output)).toEqual([{ item_count: 1_000_000 }]);
  expect(listUsedLimits()).toEqual(["4MB", "1GB"]);
});

test("another error is not retried", async () => {
  await expect(runSqlCommand("study", "SELECT error('invalid row')", {}, MEMORY_LIMITS)).rejects.toThrow("invalid row");
  expect(listUsedLimits()).toEqual(["4MB"]);
});
