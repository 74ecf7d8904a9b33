import { computeShortId } from "./hash";

/** `crypto.randomUUID` is not available to a page that is served over plain HTTP. */
export function createRandomId(): string {
  return computeShortId(...crypto.getRandomValues(new Uint32Array(4)));
}
