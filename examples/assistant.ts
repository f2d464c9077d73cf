// An assistant that remembers one person between conversations. Start `retentio serve`, and then:
//
//     npm install && npm run build --workspace retentio && npx tsx examples/assistant.ts
//
// With AI_GATEWAY_API_KEY and MODEL set (such as openai/gpt-5-mini) a model answers; without, the prompt is printed.

import { gateway, generateText, wrapLanguageModel } from "ai";
import { Memory } from "retentio";
import { withMemory } from "retentio/ai";

const memory = new Memory({ url: process.env.RETENTIO_URL, apiKey: process.env.RETENTIO_API_KEY });
const sam = memory.entity("example-sam");

await sam.remember({
  session: "last month",
  episodes: [
    { external_id: "1", content: "I'm vegetarian, and I live in Bristol." },
    { external_id: "2", content: "The last restaurant you picked was far too noisy." },
  ],
  wait: "consolidated",
});

const prompt = "Pick a restaurant for Friday.";
if (process.env.MODEL) {
  const model = wrapLanguageModel({ model: gateway(process.env.MODEL), middleware: withMemory(sam) });
  console.log((await generateText({ model, prompt })).text);
} else {
  console.log(`${(await sam.context(prompt)).text}\n${prompt}`);
}
