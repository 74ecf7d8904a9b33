// The IndexedDB database `gramscope-scenarios`.
import type { DBSchema } from "idb";
import { type Scenario, formatScenario, parseScenario } from "../../../audit/scenario";
import { createDatabaseOpener } from "./indexed-db";

interface Schema extends DBSchema {
  /** By id, the text of the scenario's file, which includes its format version. */
  scenarios: { key: string; value: string };
}

const openDatabase = createDatabaseOpener<Schema>("gramscope-scenarios", 1, (database) => {
  database.createObjectStore("scenarios");
});

const parseRecord = (text: string): Scenario => parseScenario(text, "a stored scenario");

export function isSameScenario(a: Scenario, b: Scenario): boolean {
  return formatScenario(a) === formatScenario(b);
}

/** Never rejects. A record that cannot be parsed is reported in `errors` and stays in storage. */
export async function readScenarios(): Promise<{ scenarios: Scenario[]; errors: unknown[] }> {
  const [scenarios, errors]: [Scenario[], unknown[]] = [[], []];
  const texts = await openDatabase()
    .then((database) => database.getAll("scenarios"))
    .catch((error) => void errors.push(error));
  for (const text of texts ?? []) {
    try {
      scenarios.push(parseRecord(text));
    } catch (error) {
      errors.push(error);
    }
  }
  return { scenarios, errors };
}

/**
 * Adds `scenarios` and deletes `replaced` in one transaction. Rejects if an id is in use, or if the stored version of
 * `replaced` differs: a tab can miss another tab's broadcast.
 */
export async function writeScenarios(scenarios: Scenario[], replaced?: Scenario): Promise<void> {
  const { store, done } = (await openDatabase()).transaction("scenarios", "readwrite");
  async function writeRecords(): Promise<void> {
    const [storedIds, storedText] = await Promise.all([store.getAllKeys(), replaced && store.get(replaced.id)]);
    if (replaced && storedText && !isSameScenario(parseRecord(storedText), replaced))
      throw new Error(`another tab has changed the scenario "${replaced.id}", so nothing was saved or removed`);
    const duplicate = scenarios.find(({ id }) => id !== replaced?.id && storedIds.includes(id));
    if (duplicate) throw new Error(`another scenario has the id "${duplicate.id}"`);
    await Promise.all([
      replaced && store.delete(replaced.id),
      ...scenarios.map((scenario) => store.add(formatScenario(scenario), scenario.id)),
    ]);
  }
  await Promise.all([writeRecords(), done]);
}
