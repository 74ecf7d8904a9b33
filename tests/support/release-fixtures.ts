import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getProjectPath } from "./command";

export const RELEASE_FIXTURES = getProjectPath("tests/fixtures/release-v1");

export const getFixturePath = (path: string) => join(RELEASE_FIXTURES, path);

export const readFixtureJson = (path: string) => JSON.parse(readFileSync(getFixturePath(path), "utf8"));
