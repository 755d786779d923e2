/** The class of an error, for programs. A later release may add more. */
export type ErrorCode = "InvalidJson" | "InvalidRequest" | "UnknownOperation" | "LimitExceeded" | "Internal";

/** An error as a response holds it. */
export interface Refusal {
  code: ErrorCode;
  message: string;
  path?: string;
}

/** Why a request could not be answered. A check that says no is a result, not an error. */
export class ReckonError extends Error {
  override readonly name = "ReckonError";
  /** The operation that was called. */
  readonly op: string;
  /** The class of the error. */
  readonly code: ErrorCode;
  /** The place in the request, such as `objects[2].spec.pools[0].minimum`, if there is one. */
  readonly path: string | undefined;

  constructor(op: string, refusal: Refusal, options?: ErrorOptions) {
    super(refusal.message, options);
    this.op = op;
    this.code = refusal.code;
    this.path = refusal.path;
  }
}
