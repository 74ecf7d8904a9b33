/**
 * `paused` and `stopped`: requested by the user. `cap`: the next call could exceed the cap. `account`: the provider
 * rejects the calls, as for a bad key or no credit. `unreachable`: the provider has stopped responding.
 */
export type InterruptReason = "paused" | "stopped" | "cap" | "account" | "unreachable";

/** The batch ended early and can be resumed. A job must not catch it. */
export class BatchInterruptedError extends Error {
  constructor(
    readonly reason: InterruptReason,
    message: string,
    /** The model whose calls failed, if that is the cause. */
    readonly modelName?: string,
  ) {
    super(message);
  }
}

/** Halts the batch because calls to `modelName` fail with `error`. */
export function createProviderInterruptError(
  modelName: string,
  error: { kind: string; message: string },
): BatchInterruptedError {
  const isUnreachable = error.kind === "transient" || error.kind === "rate_limit";
  return new BatchInterruptedError(
    isUnreachable ? "unreachable" : "account",
    `${modelName}: ${error.message}`,
    modelName,
  );
}
