// Reads the files embedded in a single HTML file.
import { fromBase85 } from "../../../publish/base85";
import { APP_SCRIPT_FILE, BUNDLE_MANIFEST_FILE, isCompressedFile } from "../../../publish/site-files";

export function isSingleFile(): boolean {
  return document.getElementById(APP_SCRIPT_FILE) !== null;
}

/** Undefined if no file is embedded at `path`. */
export async function readEmbeddedFile(path: string): Promise<Response | undefined> {
  await waitForElement(path);
  const element = findCompleteElement(path);
  if (!element) {
    // The bundle manifest is the last element of a complete HTML file.
    if (findCompleteElement(BUNDLE_MANIFEST_FILE)) return undefined;
    throw new Error(`this HTML file is truncated before the end of ${path}. Download or copy it again`);
  }
  const file = new Response(fromBase85(element.textContent.slice(0, -1)));
  return isCompressedFile(path) ? file : new Response(file.body!.pipeThrough(new DecompressionStream("gzip")));
}

/** An embedded file ends with its only line break. A next sibling proves nothing, since the app appends nodes too. */
function findCompleteElement(id: string): HTMLElement | undefined {
  const element = document.getElementById(id);
  return element?.lastChild?.nodeValue?.endsWith("\n") ? element : undefined;
}

/** The app starts while the browser is still parsing the HTML file. */
function waitForElement(id: string): Promise<void> {
  return new Promise((resolve) => {
    const resolveIfParsed = (): void => {
      if (document.readyState === "loading" && !findCompleteElement(id)) return;
      observer.disconnect();
      document.removeEventListener("readystatechange", resolveIfParsed);
      resolve();
    };
    const observer = new MutationObserver(resolveIfParsed);
    observer.observe(document.body, { childList: true });
    document.addEventListener("readystatechange", resolveIfParsed);
    resolveIfParsed();
  });
}
