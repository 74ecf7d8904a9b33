import type { Component } from "svelte";
import type { Survey } from "../../../importers/survey/survey";
import type { StudyConfig } from "../../../study/config-schema";
import type { PickedFile } from "../../services/picked-files";
import type { StoredStudy } from "../../services/storage/study-record";
import type { PickedImportOptions } from "../../services/workers/import-tasks";

export interface ImportRequest extends PickedImportOptions {
  files: PickedFile[];
  survey: Survey;
  /** Resolves to undefined on error or cancel. */
  importWithSetup(setup: StudyConfig): Promise<StoredStudy | undefined>;
}

type ImportScreen = Component<{ request: ImportRequest; onclose: (study?: StoredStudy) => void }>;

/** The import that waits for the user's decisions. `JobDialog` shows its screen. */
export class PendingImport {
  current = $state.raw<{ component: ImportScreen; request: ImportRequest; close(study?: StoredStudy): void }>();

  /** Resolves when the screen closes. The caller loads `component`, so that it stays out of the entry bundle. */
  review(component: ImportScreen, request: ImportRequest): Promise<StoredStudy | undefined> {
    this.close();
    const { promise, resolve } = Promise.withResolvers<StoredStudy | undefined>();
    const close = (study?: StoredStudy): void => {
      if (this.current?.request === request) this.current = undefined;
      resolve(study);
    };
    this.current = { component, request, close };
    return promise;
  }

  close(): void {
    this.current?.close();
  }
}
