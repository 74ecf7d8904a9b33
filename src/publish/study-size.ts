import { type Study, loadChecksums } from "../study/study";

export async function computeStudySize(study: Study): Promise<number> {
  return Object.values(await loadChecksums(study)).reduce((total, { bytes }) => total + bytes, 0);
}

export function formatMegabytes(bytes: number): string {
  return `${bytes < 9.95e6 ? (Math.ceil(bytes / 1e5) / 10).toFixed(1) : Math.round(bytes / 1e6)} MB`;
}
