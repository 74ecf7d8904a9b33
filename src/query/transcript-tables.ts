// SQL tables derived from transcripts. Scanning is slow, so each is loaded on first reference.
import { getPartScope } from "../search/hits";
import type { Value } from "../study/columns";
import { getErrorMessage } from "../util/errors";
import { type Transcript, getPartTexts } from "../study/transcript";
import { quoteIdentifier } from "./sql";

type ColumnType = "VARCHAR" | "INTEGER" | "BOOLEAN";

/** Each table's name is the `Transcript` field that it holds. */
export const TRANSCRIPT_TABLES = {
  judgments: {
    about: "A row for each judge's verdict, with its prose.",
    columns: {
      id: "VARCHAR",
      scorer: "VARCHAR",
      judge: "VARCHAR",
      value: "VARCHAR",
      summary: "VARCHAR",
      explanation: "VARCHAR",
      quotes: "VARCHAR",
    },
    rows: ({ judgments }) =>
      judgments.map(({ scorer, judge, value, summary, explanation, quotes }) => [
        scorer,
        judge,
        typeof value === "string" ? value : (JSON.stringify(value) ?? null),
        summary,
        explanation,
        quotes.map(({ text }) => text).join("\n\n") || null,
      ]),
  },
  messages: {
    about: "A row for each part of each message, on every branch.",
    columns: {
      id: "VARCHAR",
      message: "INTEGER",
      parent: "INTEGER",
      part: "INTEGER",
      role: "VARCHAR",
      prefill: "BOOLEAN",
      type: "VARCHAR",
      scope: "VARCHAR",
      tool: "VARCHAR",
      text: "VARCHAR",
      sub_agent: "VARCHAR",
      compaction: "BOOLEAN",
      discarded: "BOOLEAN",
    },
    rows: ({ messages }) =>
      messages.flatMap((message, i) =>
        message.parts.map((part, j) => [
          i + 1,
          message.parent,
          j + 1,
          message.role,
          message.prefill ?? false,
          part.type,
          getPartScope(message, part),
          "name" in part ? part.name : null,
          getPartTexts(part).join("\n"),
          message.subAgent ?? null,
          message.compaction ?? false,
          message.discarded ?? false,
        ]),
      ),
  },
} satisfies Record<
  string,
  {
    about: string;
    columns: Record<string, ColumnType>;
    rows(parts: Pick<Transcript, "judgments" | "messages">): Value[][];
  }
>;

export type TranscriptTableName = keyof typeof TRANSCRIPT_TABLES;

export function buildCreateTableSql(name: TranscriptTableName): string {
  const columns = Object.entries(TRANSCRIPT_TABLES[name].columns).map(
    ([column, type]) => `${quoteIdentifier(column)} ${type}`,
  );
  return `CREATE OR REPLACE TABLE ${name} (${columns.join(", ")})`;
}

/** The transcript table that `error` reports missing. Searching the SQL would not do: `messages` is also a column. */
export function findMissingTable(error: unknown): TranscriptTableName | undefined {
  const name = /^Catalog Error: Table with name (\w+) does not exist/.exec(getErrorMessage(error))?.[1].toLowerCase();
  return name && Object.hasOwn(TRANSCRIPT_TABLES, name) ? (name as TranscriptTableName) : undefined;
}
