// The entry point for Node, which can load the module at once.

import { readFileSync } from "node:fs";

import { initFromBytes } from "./module.js";

initFromBytes(readFileSync(new URL("core_bg.wasm", import.meta.url)));

export * from "./index.js";
