import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import * as reckon from "../src/node.js";

test("a function takes and gives plain values", () => {
  const { zones }: reckon.Distribution = reckon.workerDistribute({ value: 5, zoneCount: 3 });
  assert.deepEqual(zones, [2, 2, 1]);
  assert.deepEqual(reckon.call("worker.diskSize", { size: "50Gi" }), { value: 50 });
});

test("a time may be a Date, and what is undefined or null gets its default", () => {
  const after = new Date(Date.UTC(2027, 0, 1));
  const { runs } = reckon.upgradeNextRuns({ cron: "0 22 * * 2", location: "Europe/Zurich", after, count: undefined });
  assert.deepEqual([runs.length, runs[0]], [10, "2027-01-05T21:00:00Z"]);
  assert.deepEqual(reckon.plan({ now: after, namespace: null }).steps, []);
});

test("a refusal is an Error with a code and a path", () => {
  const refused = (): unknown => reckon.workerDistribute({ value: 5, zoneCount: 0 });
  assert.throws(refused, reckon.ReckonError);
  assert.throws(refused, {
    name: "ReckonError",
    op: "worker.distribute",
    code: "InvalidRequest",
    path: "zoneCount",
    message: "zoneCount: must be at least 1, got 0",
  });
});

test("what the types forbid is refused at run time too", () => {
  // @ts-expect-error: there is no such operation
  assert.throws(() => reckon.call("worker.dance", {}), { code: "UnknownOperation", path: undefined });
  // @ts-expect-error: a misspelt setting
  assert.throws(() => reckon.plan({ now: new Date(), settings: { hpa: { redline: 1 } } }), /redline/);
  // @ts-expect-error: no such scheme
  assert.throws(() => reckon.workerPoolHash({ pool: {}, scheme: "v9" }), { path: "scheme" });
  // @ts-expect-error: no request
  assert.throws(() => reckon.plan(), { code: "InvalidRequest" });
  // @ts-expect-error: not text
  assert.throws(() => reckon.callRaw("plan", {}), TypeError);
});

test("a request that cannot be encoded is refused", () => {
  const cycle: { self?: object } = {};
  cycle.self = cycle;
  assert.throws(() => reckon.plan({ now: new Date(), objects: [cycle] }), { code: "InvalidRequest" });
});

test("the raw call gives the response as it is, and bad input leaves the module usable", () => {
  assert.match(reckon.callRaw("plan", "[".repeat(100_000)), /^\{"error":\{"code":"LimitExceeded"/);
  assert.match(reckon.callRaw("plan", "\ud800"), /^\{"error":\{"code":"InvalidJson"/);
  assert.equal(reckon.callRaw("worker.diskSize", '{"size": "9007199254740993"}'), '{"result":{"value":9007199254740993}}');
});

test("init is harmless in Node, and the package has the core's release", async () => {
  await reckon.init();
  assert.equal(reckon.version(), JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version);
});
