import type { Manifest } from "../../../study/manifest";
import { commitStudy } from "../../services/storage/study-storage";
import type { StoredStudy } from "../../services/storage/study-record";
import type { Services } from "../../app/service-context";

export interface FileAddition {
  result: StoredStudy;
  baseManifest: Manifest;
  /** The version that `result` replaced. Absent when `result` is a copy. */
  replaced?: StoredStudy;
  /** Aborting it releases the files of `replaced`, after which the addition cannot be undone. */
  retention: AbortController;
}

/** The files that this tab last added to a study, for as long as their notice is shown. */
export class LastAddition {
  current = $state.raw<FileAddition>();

  constructor(private readonly services: Services) {}

  dismiss(): void {
    this.current?.retention.abort();
    this.current = undefined;
  }

  async undo({ result, replaced }: FileAddition): Promise<void> {
    const { library } = this.services;
    await commitStudy(replaced!, ({ storageId }) => storageId === result.storageId);
    await library.publishChange();
    library.reopenCount++;
  }
}
