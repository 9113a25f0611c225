// The same as python_agents.py, for Vercel's AI SDK. The first argument is the folder that has it.
const { writeFileSync } = require("node:fs");
const load = (name) => import(require.resolve(name, { paths: [process.argv[2]] }));

async function main() {
  const [{ generateText, jsonSchema, stepCountIs }, { MockLanguageModelV4 }] = [await load("ai"), await load("ai/test")];
  const call = (toolName, input) => ({ type: "tool-call", toolCallId: JSON.stringify(input), toolName, input: JSON.stringify(input) });
  const answers = [
    [call("price", { item: "tea" }), call("price", { item: "pot" })],
    [call("add", { a: 3, b: 12 })],
    [{ type: "text", text: "Together 15." }],
  ];
  const model = new MockLanguageModelV4({
    doGenerate: async () => ({
      content: answers.shift(),
      finishReason: { unified: answers.length ? "tool-calls" : "stop" },
      usage: { inputTokens: { total: 10 }, outputTokens: { total: 2 } },
      warnings: [],
    }),
  });
  const tool = (execute) => ({ inputSchema: jsonSchema({ type: "object" }), execute });
  const tools = { price: tool(({ item }) => ({ tea: "3", pot: "12" })[item]), add: tool(({ a, b }) => `${a + b}`) };
  const messages = [{ role: "user", content: "What do tea and a pot cost?" }];
  const result = await generateText({ model, tools, messages, stopWhen: stepCountIs(5) });
  process.argv.slice(3).forEach((expression, number) => writeFileSync(`${number}.json`, eval(expression)));
}

main();
