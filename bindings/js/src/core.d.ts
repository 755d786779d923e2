// What we use of the glue that wasm-bindgen writes for wasm/js. Declared here, so that no check needs a build.

export function call(op: string, request: string): string;
export function version(): string;
/** Replaces the instance with a new one of the same module. */
export function __wbg_reset_state(): void;
export function initSync(options: { module: Uint8Array }): unknown;
export default function init(options: { module_or_path: unknown }): Promise<unknown>;
