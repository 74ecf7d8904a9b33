/** Converts a file system error, also one that is another error's `cause`, to a message that names `outputPath`. */
export function toWriteError(outputPath: string, error: unknown): unknown {
  const reasons: Record<string, string> = {
    ENOSPC: "disk full",
    EDQUOT: "disk full (quota exceeded)",
    EFBIG: "disk full (file size limit exceeded)",
    EROFS: "read-only file system",
  };
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    const reason = reasons[(cause as NodeJS.ErrnoException).code ?? ""];
    if (reason) return new Error(`${outputPath} could not be written: ${reason}`, { cause: error });
  }
  return error;
}
