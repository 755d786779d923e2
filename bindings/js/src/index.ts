export { call } from "./call.js";
export { ReckonError, type ErrorCode } from "./error.js";
export { callRaw, init, version } from "./module.js";
export * from "./operations.gen.js";
export type * from "./types.gen.js";
