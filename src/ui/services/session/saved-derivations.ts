// The derived columns that a reader saved on a study whose set-up the page cannot rewrite.
import * as z from "zod/mini";
import { validateSchema } from "../../../util/validate";
import { hasDraftNamed, readDrafts, writeDraft } from "../storage/draft-storage";
import type { Session } from "./session";

const DRAFT_NAME = "derived-columns";
const derivationsSchema = z.array(
  z.object({ section: z.enum(["metrics", "factors"]), name: z.string(), when: z.optional(z.string()) }),
);

export type SavedDerivation = z.infer<typeof derivationsSchema>[number];

/** Oldest first. */
export async function readSavedDerivations({ getIdentity }: Pick<Session, "getIdentity">): Promise<SavedDerivation[]> {
  // Resolving an identity can read the study's table.
  if (!(await hasDraftNamed(DRAFT_NAME))) return [];
  const json = (await readDrafts((await getIdentity()).hashes)).find(({ name }) => name === DRAFT_NAME)?.json;
  return json ? validateSchema(derivationsSchema, JSON.parse(json), "The saved metrics") : [];
}

/** Removes the derivations in `removedNames`, and then adds those of `added` whose names are unused. */
export async function updateSavedDerivations(
  session: Session,
  added: SavedDerivation[],
  removedNames: string[] = [],
): Promise<void> {
  const retained = (await readSavedDerivations(session)).filter(({ name }) => !removedNames.includes(name));
  const derivations = [...retained, ...added.filter(({ name }) => !retained.some((other) => other.name === name))];
  const json = JSON.stringify(z.parse(derivationsSchema, derivations));
  await writeDraft(session.versionKey, { name: DRAFT_NAME, json, updatedAt: Date.now() });
  // Registers this version, so that a republished one can be matched with it.
  void session.getIdentity().catch(() => {});
}
