// A process whose WebAssembly memories end at 32 MiB, so that running out is quick.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";

setFlagsFromString("--wasm-max-mem-pages=512");
const reckon = await import("../src/node.js");

test("running out of memory costs only that call", () => {
  const usage = { start: "2027-01-05T21:00:00Z", step: "1s", values: Array.from({ length: 2_500_000 }, () => 1) };
  const whileCopying = (): unknown => reckon.callRaw("hpa.simulate", " ".repeat(40 << 20));
  const whileWorking = (): unknown => reckon.hpaSimulate({ usage, lag: "1m", podCpu: 1, min: 1, max: 9, target: 50 });
  for (const tooMuch of [whileCopying, whileWorking, whileWorking]) {
    assert.throws(tooMuch, { name: "ReckonError", op: "hpa.simulate", code: "Internal", message: /for want of memory/ });
    assert.deepEqual(reckon.workerDiskSize({ size: "50Gi" }), { value: 50 });
  }
});
