// Each reader has a limit on nesting, since an overflow of the worker's stack ends the engine. This runs the
// deepest text that each one takes. A program runs inside the deepest calls that the shell allows.
import { expect, test } from "./fixtures";

const nest = (depth: number, open: string, middle: string, shut = "") =>
  open.repeat(depth) + middle + shut.repeat(depth);
const yaml = (text: string) => `printf '%s\\n' '${text}' >c.yml; timeout 0.03 etcd --config-file c.yml`;

type Shape = [deepest: number, write: (depth: number) => string];

const programs: Record<string, Shape> = {
  "jq calls": [149, (n) => `jq -n '${nest(n, "first(", "1", ")")}'`],
  "jq objects": [49, (n) => `jq -cn '${nest(n, "{a:", "1", "}")}'`],
  "jq arrays": [149, (n) => `jq -cn '${nest(n, "[", "1", "]")}'`],
  "jq conditions": [149, (n) => `jq -n '${nest(n, "if 1 then ", "1", " else 0 end")}'`],
  "jq functions": [149, (n) => `jq -n '${nest(n, "def f: ", "1", "; f")}'`],
  "jq strings": [49, (n) => `jq -n '${nest(n, '"\\(', "1", ')"')}'`],
  "jq patterns": [147, (n) => `jq -n '. as ${nest(n, "{a:", "$x", "}")} | 1'`],
  "jq input": [256, (n) => `echo '${nest(n, '{"a":', "1", "}")}' | jq -c '. * . | walk(.)'`],
  "awk parentheses": [65, (n) => `awk 'BEGIN {print ${nest(n, "(", "1", ")")}}'`],
  "awk calls": [65, (n) => `awk 'BEGIN {print ${nest(n, "length(", "1", ")")}}'`],
  "awk blocks": [99, (n) => `awk 'BEGIN {${nest(n, "if (1) {", "print", "}")}}'`],
  "sed groups": [499, (n) => `echo 1 | sed -E 's/${nest(n, "(", "1", ")+")}/2/'`],
  "YAML lists": [200, (n) => yaml(`a: ${nest(n, "[", "1", "]")}`)],
  "YAML maps": [200, (n) => yaml(`a: ${nest(n, "{a: ", "1", "}")}`)],
  "YAML dashes and brackets": [99, (n) => yaml(`a:\n${nest(n, "- ", nest(2 * n, "[", "1", "]"))}`)],
};

const syntax: Record<string, Shape> = {
  substitutions: [48, (n) => `echo ${nest(n, "$(echo ", "1", ")")}`],
  conditions: [97, (n) => nest(n, "if true; then ", "echo", "; fi")],
  defaults: [97, (n) => `echo ${nest(n, "${a:-", "x", "}")}`],
  arithmetic: [76, (n) => `echo $((${nest(n, "(", "1", ")")}))`],
  recursion: [32, (n) => `h() { if (($1)); then h $(($1 - 1)); fi; }; h ${n}`],
};

const calls = "f() { if (($1)); then echo $(f $(($1 - 1))); else g; fi; }; f 23";

test("the deepest nesting that is allowed fits the worker's stack, and one level more is refused", async ({ site }) => {
  await site.open("playground=empty");
  for (const [name, [deepest, write]] of Object.entries({ ...programs, ...syntax })) {
    const commandAt = (depth: number) => {
      const command = name in programs ? `g() { ${write(depth)}; }; ${calls}` : write(depth);
      return `${command}; echo; echo ended`;
    };
    const refusal = /limit|too deep|nests too/;
    const printed = await site.run(commandAt(deepest));
    expect(printed, name).toMatch(/^ended$/m);
    expect(printed, name).not.toMatch(refusal);
    expect(await site.run(commandAt(deepest + 1)), name).toMatch(refusal);
  }
});
