import * as z from "zod/mini";
import { isHttpUrl, parseStudyDirectoryUrl } from "./site";

const STORAGE_KEY = "gramscope-remote-studies";
const directoryUrlsSchema = z.array(z.string());

function readStoredUrls(): string[] {
  try {
    return directoryUrlsSchema.parse(JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[]"));
  } catch {
    return [];
  }
}

/** The studies on other origins that the user has agreed to fetch. A link alone must not cause a request. */
export class RemoteStudyConsent {
  private directoryUrls = $state.raw(readStoredUrls());

  /** The study's directory, if opening `studyId` would send a request that the user has not agreed to. */
  findUnconfirmedUrl(studyId = ""): URL | undefined {
    if (!isHttpUrl(studyId)) return undefined;
    try {
      const url = parseStudyDirectoryUrl(studyId);
      return url.origin === location.origin || this.directoryUrls.includes(url.href) ? undefined : url;
    } catch {
      // Opening the study reports the invalid URL, without a request.
      return undefined;
    }
  }

  confirm({ href }: URL): void {
    this.directoryUrls = [...new Set([...readStoredUrls(), ...this.directoryUrls, href])];
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify(this.directoryUrls));
    } catch {
      // Where storage is denied, the consent lasts until a reload.
    }
  }
}
