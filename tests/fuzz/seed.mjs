// Usage: node seed.mjs TARGET FOLDER. Writes a fuzz target's first inputs, taken from the corpus and the examples.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { argv } from "node:process";
import { gunzipSync } from "node:zlib";

const cases = readdirSync("tests/corpus")
  .flatMap((file) => gunzipSync(readFileSync(`tests/corpus/${file}`)).toString().trim().split("\n"))
  .map((line) => JSON.parse(line));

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

const seeds = {
  call: () => cases.map(({ op, request }) => `${op}\n${JSON.stringify(request)}`).filter((seed) => seed.length < 8000),
  cron: () => cases.filter(({ request }) => request.cron).map(({ request: it }) => [it.cron, it.isoWeek, it.location].join("\n")),
  duration: () => stringsAt(/(timeout|delay|period|window)$/i),
  jq: () => ["true", ...stringsAt(/^podJQSelector$/)],
  quantity: () => stringsAt(/^(cpu|memory|pid|ephemeralStorage)$/),
  usage: () => [start("grafana.csv"), "sep=;\nZeit;CPU\n31.01.2027 20:00;1,5\n31.01.2027 20:01;250m", JSON.stringify({ status: "success", data: matrix })],
  version: () => stringsAt(/^(kubelet|kubernetesVersion|controlPlaneVersion)$/),
};

const [target, folder] = argv.slice(2);
[...new Set(seeds[target]())].forEach((seed, number) => writeFileSync(`${folder}/seed-${number}`, seed));
