// The route behind useChat in version 7 of the Vercel AI SDK. It validates the history that it is sent.
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { convertToModelMessages, stepCountIs, streamText, tool, validateUIMessages } from 'ai';
import { z } from 'zod';

const model = createOpenAICompatible({ name: 'm', baseURL: 'http://127.0.0.1:9100/v1' })('m');
const tools = {
  lookup_order: tool({ inputSchema: z.object({ order_id: z.string() }), execute: async (order) => ({ ...order, total: 25 }) }),
  issue_refund: tool({ inputSchema: z.object({ order_id: z.string(), amount: z.number() }), execute: async () => ({ ok: true }) }),
};
const toolApproval = { issue_refund: ({ order_id }) => ({ 99: 'user-approval', 13: 'denied' })[order_id] ?? 'approved' };

http.createServer(async (request, response) => {
  try {
    const valid = await validateUIMessages({ messages: (await json(request)).messages, tools });
    const messages = await convertToModelMessages(valid);
    streamText({ model, tools, toolApproval, messages, stopWhen: stepCountIs(8) }).pipeUIMessageStreamToResponse(response);
  } catch (error) {
    response.writeHead(500).end(String(error));
  }
}).listen(9107, '127.0.0.1');
