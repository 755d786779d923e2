import * as core from "./core.js";
import { ReckonError } from "./error.js";

/** The core has the same limit and the same words, but would be reached only after a copy of the request. */
const MAX_REQUEST_BYTES = 256 << 20;
const TOO_LARGE = `{"error":{"code":"LimitExceeded","message":"has more than the limit of ${MAX_REQUEST_BYTES} bytes"}}`;

let isReady = false;
let loading: Promise<void> | undefined;
/** After a trap, the instance's memory may be in any state. */
let hasTrapped = false;

/**
 * Loads the WebAssembly module, by default from beside this file. A browser must await this once before the first
 * call. In Node, importing the package has done it. After a failure it may be tried again.
 *
 * @param source The module's address, a `Response` or a promise of one, its bytes, or a `WebAssembly.Module`.
 */
export function init(source?: string | object): Promise<void> {
  loading ??= core.default({ module_or_path: source }).then(
    () => {
      isReady = true;
    },
    (error: unknown) => {
      loading = undefined;
      throw error;
    },
  );
  return loading;
}

export function initFromBytes(module: Uint8Array): void {
  core.initSync({ module });
  isReady = true;
}

function use(op: string, work: () => string): string {
  if (!isReady) {
    throw new ReckonError(op, { code: "Internal", message: "reckon is not loaded yet: await init() first" });
  }
  try {
    if (hasTrapped) {
      core.__wbg_reset_state();
      hasTrapped = false;
    }
    return work();
  } catch (cause) {
    hasTrapped = true;
    const message = "the WebAssembly module stopped, probably for want of memory: send less in one request";
    throw new ReckonError(op, { code: "Internal", message }, { cause });
  }
}

/**
 * Runs an operation on JSON text, and returns the response as every other surface gives it: one line of JSON with
 * either `result` or `error`. It throws only when there is no response.
 */
export function callRaw(op: string, request: string): string {
  if (typeof op !== "string" || typeof request !== "string") {
    throw new TypeError("the operation's name and the raw request must be strings");
  }
  return use(op, () => (request.length > MAX_REQUEST_BYTES ? TOO_LARGE : core.call(op, request)));
}

/** The release of the core that answers calls, such as `0.1.0`. */
export function version(): string {
  return use("", core.version);
}
