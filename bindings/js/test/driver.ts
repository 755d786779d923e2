// Speaks the line protocol over the package: {"op": …, "request": …} in, the response out, one line each.
//
// A line is only cut into its members, never parsed: JSON.parse rounds numbers, and judging the request is the core's job.

import { stdin, stdout } from "node:process";
import { createInterface } from "node:readline";

import { callRaw } from "../src/node.js";

function members(line: string): Map<string, string> {
  const found = new Map<string, string>();
  let [key, start, depth, isQuoted] = ["", 0, 0, false];
  for (let at = 0; at < line.length; at++) {
    const c = line[at];
    if (isQuoted && c === "\\") {
      at++;
    } else if (c === '"') {
      isQuoted = !isQuoted;
    } else if (!isQuoted) {
      if (depth === 0) {
        start = at + 1;
      } else if (depth === 1 && (c === ":" || c === "," || c === "}")) {
        const part = line.slice(start, at).trim();
        start = at + 1;
        if (c === ":") key = part;
        else found.set(key, part);
      }
      depth += Number(c === "{" || c === "[") - Number(c === "}" || c === "]");
    }
  }
  return found;
}

for await (const line of createInterface({ input: stdin, crlfDelay: Infinity })) {
  if (line.trim() !== "") {
    const found = members(line);
    stdout.write(`${callRaw(found.get('"op"')?.slice(1, -1) ?? "", found.get('"request"') ?? "")}\n`);
  }
}
