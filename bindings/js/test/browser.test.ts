// The entry point for browsers, in a process where nothing has loaded the module yet.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { init, workerDiskSize } from "../src/index.js";

test("calls wait for init, which can be tried again", async () => {
  assert.throws(() => workerDiskSize({ size: "50Gi" }), /await init\(\) first/);
  await assert.rejects(init(new Uint8Array([1, 2, 3])), WebAssembly.CompileError);

  const bytes = readFileSync(new URL("../src/core_bg.wasm", import.meta.url));
  const download = new Response(bytes, { headers: { "content-type": "application/wasm" } });
  await Promise.all([init(download), init(download)]);
  assert.deepEqual(workerDiskSize({ size: "50Gi" }), { value: 50 });
});
