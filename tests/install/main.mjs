import { readFileSync } from "node:fs";
import { argv } from "node:process";
import { plan } from "reckon";

const { steps } = plan(JSON.parse(readFileSync(argv[2], "utf8")));
console.log(JSON.stringify(steps.flatMap((step) => step.actions)));
