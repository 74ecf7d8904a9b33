export const STATUSES = ["ok", "cut_off", "no_reply", "blocked", "error", "judge_failed"] as const;
export type Status = (typeof STATUSES)[number];

/** The statuses that rates count by default. */
export const INCLUDED_STATUSES: readonly Status[] = ["ok", "cut_off"];
export const EXCLUDED_STATUSES: readonly Status[] = STATUSES.filter((status) => !INCLUDED_STATUSES.includes(status));
