// node read.mjs CLIENT < streams: has a framework's own client read streams, and prints what it ends up with.
// The input is a JSON list of streams. The output has, for each, its texts and the names and arguments of its calls.
import { json } from 'node:stream/consumers';

const serving = (stream) => async () => new Response(stream, { headers: { 'content-type': 'text/event-stream' } });
const hello = { id: 'u', role: 'user', content: 'hi' };

async function agui(stream) {
  const { HttpAgent } = await import('@ag-ui/client');
  const agent = new HttpAgent({ url: 'http://127.0.0.1/unused', initialMessages: [hello], fetch: serving(stream) });
  await agent.runAgent();
  const said = agent.messages.filter((m) => m.role === 'assistant');
  return {
    texts: said.map((m) => m.content).filter(Boolean),
    calls: said.flatMap((m) => m.toolCalls ?? []).map((c) => c.function.name + c.function.arguments),
  };
}

const vercel = (from) => async (stream) => {
  const { DefaultChatTransport, getToolName, isToolUIPart, readUIMessageStream } = await import(from);
  const chunks = await new DefaultChatTransport({ fetch: serving(stream) }).sendMessages({ messages: [] });
  let parts = [];
  for await (const message of readUIMessageStream({ stream: chunks, terminateOnError: true })) parts = message.parts;
  return {
    texts: parts.filter((p) => p.type === 'text' && p.text).map((p) => p.text),
    calls: parts.filter(isToolUIPart).map((p) => getToolName(p) + JSON.stringify(p.input)),
  };
};

const read = { 'ag-ui': agui, 'vercel-6': vercel('../vercel/node_modules/ai/dist/index.mjs'), 'vercel-7': vercel('ai') }[process.argv[2]];
const all = [];
for (const stream of await json(process.stdin)) all.push(await read(stream));
console.log(JSON.stringify(all));
