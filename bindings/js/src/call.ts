import { ReckonError, type Refusal } from "./error.js";
import { callRaw } from "./module.js";
import type { Operations } from "./types.gen.js";

/**
 * Runs an operation by its name, such as `worker.reconcile`, and returns its result.
 *
 * @throws {ReckonError} if the request is refused.
 */
export function call<Op extends keyof Operations>(op: Op, request: Operations[Op]["request"]): Operations[Op]["result"] {
  const response: { result: Operations[Op]["result"] } | { error: Refusal } = JSON.parse(callRaw(op, encode(op, request)));
  if ("error" in response) {
    throw new ReckonError(op, response.error);
  }
  return response.result;
}

function encode(op: string, request: unknown): string {
  try {
    return JSON.stringify(request) ?? "null";
  } catch (cause) {
    throw new ReckonError(op, { code: "InvalidRequest", message: `cannot encode the request: ${cause}` }, { cause });
  }
}
