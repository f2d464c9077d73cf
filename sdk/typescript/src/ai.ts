// Middleware for the Vercel AI SDK. Only its types are imported.

import type { LanguageModelMiddleware } from "ai";

import type { Entity, Turn } from "./index.js";

type Call = Parameters<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>[0];
type Params = Call["params"];
type Message = Params["prompt"][number];
type PromptPart = Exclude<Message["content"], string>[number];
type ReplyPart = Awaited<ReturnType<Call["doGenerate"]>>["content"][number];
type Finish = Awaited<ReturnType<Call["doGenerate"]>>["finishReason"];
type Block = Record<string, unknown>;

const DEFAULT_BUDGET = 2000;

/**
 * Gives a model memory: each call is primed with a context, and both sides of the conversation are stored, once.
 *
 *     const model = wrapLanguageModel({ model: openai("gpt-5"), middleware: withMemory(memory.entity("ana")) });
 */
export function withMemory(entity: Entity, options: Omit<Turn, "messages"> = {}): LanguageModelMiddleware {
  async function begin(params: Params): Promise<[Params, (reply: ReplyPart[], finish: Finish) => Promise<unknown>]> {
    const request = { ...options, context: { budget: DEFAULT_BUDGET, ...options.context } };
    const turn = await entity.beginTurn(
      { ...request, messages: params.prompt.map(toMessage) },
      { signal: params.abortSignal },
    );
    if (turn.quarantined)
      console.warn("retentio: a message tries to instruct the agent, and is held back until it is released");
    const end = (reply: ReplyPart[], finish: Finish): Promise<unknown> => {
      // A stream that breaks off with no error ends with the reason "other".
      const status = ["stop", "tool-calls"].includes(finish.unified) ? "completed" : "incomplete";
      const messages = [{ role: "assistant", status, content: reply.flatMap(toBlocks) }];
      return entity.endTurn({ messages, session: turn.session, after: turn.after, agent: options.agent });
    };
    if (!turn.context.text) return [params, end];
    // After the application's own instructions, which stay a prefix that providers can cache.
    const prompt = [...params.prompt];
    const place = prompt.findIndex((message) => message.role !== "system");
    prompt.splice(place < 0 ? prompt.length : place, 0, { role: "system", content: turn.context.text });
    return [{ ...params, prompt }, end];
  }

  return {
    specificationVersion: "v3",

    async wrapGenerate({ model, params }) {
      const [primed, end] = await begin(params);
      const result = await model.doGenerate(primed);
      await end(result.content, result.finishReason);
      return result;
    },

    async wrapStream({ model, params }) {
      const [primed, end] = await begin(params);
      const result = await model.doStream(primed);
      const reply: ReplyPart[] = [];
      const recorded = result.stream.pipeThrough(
        new TransformStream({
          async transform(part, stream) {
            const last = reply.at(-1);
            if (part.type === "text-start") reply.push({ type: "text", text: "" });
            else if (part.type === "text-delta" && last?.type === "text") last.text += part.delta;
            else if (part.type === "text-delta") reply.push({ type: "text", text: part.delta });
            else if (part.type === "tool-call") reply.push(part);
            else if (part.type === "finish") await end(reply, part.finishReason);
            stream.enqueue(part);
          },
        }),
      );
      return { ...result, stream: recorded };
    },
  };
}

/** In Anthropic's shape, which the server reads. */
function toMessage({ role, content }: Message): Block {
  return { role, content: typeof content === "string" ? content : content.flatMap(toBlocks) };
}

function toBlocks(part: PromptPart | ReplyPart): Block[] {
  switch (part.type) {
    case "text":
      return [{ type: "text", text: part.text }];
    case "tool-call":
      return [{ type: "tool_use", id: part.toolCallId, name: part.toolName, input: parsed(part.input) }];
    case "tool-result": {
      if (!("output" in part && "value" in part.output)) return [];
      const { type, value } = part.output;
      const content = typeof value === "string" || type === "content" ? value : JSON.stringify(value);
      return [{ type: "tool_result", tool_use_id: part.toolCallId, content, is_error: type.startsWith("error") }];
    }
    default:
      return [];
  }
}

/** A reply has a tool's input as text, and the next prompt has it parsed. Both must be stored alike. */
function parsed(input: unknown): unknown {
  try {
    return typeof input === "string" ? JSON.parse(input || "{}") : input;
  } catch {
    return input;
  }
}
