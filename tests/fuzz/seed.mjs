// Usage: node seed.mjs TARGET FOLDER. Writes a fuzz target's first inputs, taken from the corpus and the examples.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { argv } from "node:process";
import { gunzipSync } from "node:zlib";

const recorded = readdirSync("tests/corpus")
  .flatMap((file) => gunzipSync(readFileSync(`tests/corpus/${file}`)).toString().trim().split("\n"))
  .map((line) => JSON.parse(line));
const written = readdirSync("tests/cases").flatMap((file) => JSON.parse(readFileSync(`tests/cases/${file}`, "utf8")));
const cases = [...recorded, ...written];

/** The strings in the requests that stand under a key like this. */
function stringsAt(key) {
  const found = [];
  JSON.stringify(cases, (name, value) => {
    if (typeof value === "string" && key.test(name)) found.push(value);
    return value;
  });
  return found;
}

const start = (file) => readFileSync(`examples/usage/${file}`, "utf8").split("\n").slice(0, 12).join("\n");
const matrix = { resultType: "matrix", result: [{ metric: { pod: "a" }, values: [[30, "1.5"], [60, "NaN"], [90, "2"]] }] };

const examples = readdirSync("examples", { recursive: true })
  .filter((file) => file.endsWith(".yaml"))
  .map((file) => readFileSync(`examples/${file}`, "utf8"));
const lists = [
  "apiVersion: v1\nitems:\n- &a\n  apiVersion: v1\n  kind: Pod\n  metadata: {name: a}\n- <<: *a\n  metadata:\n    name: |\n      b\nkind: List\n",
  JSON.stringify({ apiVersion: "v1", kind: "PodList", items: [{ metadata: { name: "a" } }, { metadata: { name: "b" } }] }, null, 4),
];

const seeds = {
  call: () => cases.map(({ op, request }) => `${op}\n${JSON.stringify(request)}`).filter((seed) => seed.length < 8000),
  cron: () => cases.filter(({ request }) => request.cron).map(({ request: it }) => [it.cron, it.isoWeek, it.location].join("\n")),
  duration: () => stringsAt(/(timeout|delay|period|window)$/i),
  jq: () => ["true", ...stringsAt(/^podJQSelector$/)],
  manifests: () => [...examples, ...lists],
  prometheus: () => [JSON.stringify({ status: "success", data: matrix })],
  quantity: () => stringsAt(/^(cpu|memory|pid|ephemeralStorage)$/),
  shoot: () => [">= 1.33", ...stringsAt(/^kubeletVersionConstraint$/)].map((range) => `${range}\n220000+0100\n230000+0100`),
  usage: () => [start("grafana.csv"), "sep=;\nZeit;CPU\n31.01.2027 20:00;1,5\n31.01.2027 20:01;250m", JSON.stringify({ status: "success", data: matrix })],
  version: () => stringsAt(/^(kubelet|kubernetesVersion|controlPlaneVersion)$/),
};

const [target, folder] = argv.slice(2);
[...new Set(seeds[target]())].forEach((seed, number) => writeFileSync(`${folder}/seed-${number}`, seed));
