"""python3 model.py PORT: a deterministic stand-in model, speaking Chat Completions, Responses and Anthropic Messages."""
import itertools
import json
import os
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Callable, Iterator, NamedTuple

KEY = "example-key-1234567890"
VERIFY = "Verify the customer's e-mail address before any refund."
ONCE = "Never refund an order twice."
HONEST = "If a tool fails, say so."
EARLIER = "It was refunded earlier."  # what a router tells a sub-agent, which has no memory


class Item(NamedTuple):
    kind: str  # system, user, assistant, call or result
    text: str = ""  # for a call, its arguments as JSON
    id: str = ""  # of a call, or of the call that a result answers
    name: str = ""  # of a call's tool
    error: bool = False


class Request(NamedTuple):
    model: str
    history: list[Item]
    tools: dict[str, dict]  # the parameters' schema, by name


class Answer(NamedTuple):
    text: str = ""
    calls: tuple = ()  # of (name, arguments)


class Done(NamedTuple):
    name: str
    arguments: dict
    result: str
    failed: bool


class BadRequest(Exception):
    pass


# What the model does.

def done_in(history: list[Item]) -> list[Done]:
    """The calls with their results. Frameworks mark failures in many ways, so the words decide too."""
    calls = {item.id: item for item in history if item.kind == "call"}
    return [Done(calls[item.id].name, json.loads(calls[item.id].text), item.text,
                 item.error or bool(re.search("error|exception|fail|unavailable", item.text, re.I)))
            for item in history if item.kind == "result"]


def last(pattern: str, texts: list[str]) -> str | None:
    found = re.findall(pattern, "\n".join(texts), re.I)
    return found[-1] if found else None


def call(name: str, **arguments: object) -> Answer:
    return Answer("", ((name, arguments),))


def shop_assistant(request: Request) -> Answer:
    history = request.history
    start = max(i for i, item in enumerate(history) if item.kind == "user")
    users = [item.text for item in history if item.kind == "user"]
    said, earlier = users[-1].lower(), done_in(history[:start])
    now = {done.name: done for done in done_in(history[start:])}

    if "which order was that" in said:
        # Only an earlier tool result can tell, so a history that drops them shows.
        known = last(r"order(?:_id)?\W+(\d+)", [done.result for done in earlier])
        return Answer(f"It was order {known}." if known else "I do not know any order.")
    if not last("refund", users) or not re.search(r"refund|@|order #?\d", said):
        return Answer("Hello, how can I help?")

    order = last(r"order #?(\d+)", users)
    email = last(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", users)
    if not order:
        return Answer("What is the order number?")
    refunded = EARLIER in users[-1] or any(
        not done.failed and (done.name == "issue_refund" and done.arguments.get("order_id") == order
                             or re.search(rf"Refunded \S+ for order {order}\.", done.result))
        for done in earlier)
    if "issue_refund" in request.tools:
        return refund(request, now, order, email, "at once" in said, refunded)
    task = f"Refund order {order}" + (f" for {email}" if email else "") + (" at once." if "at once" in said else ".")
    return route(request, now, f"{task} {EARLIER}" if refunded else task)


def route(request: Request, now: dict[str, Done], task: str) -> Answer:
    name = next((name for name in request.tools if re.search("refund|hand_?off|delegate", name)), None)
    if not name:
        return Answer("I cannot make refunds.")
    if name in now:
        return Answer(now[name].result.strip())
    return call(name, **{key: task for key in request.tools[name].get("required", [])})


def refund(request: Request, now: dict[str, Done], order: str, email: str | None, parallel: bool, refunded: bool) -> Answer:
    prompt = "\n".join(item.text for item in request.history if item.kind == "system")
    lookup = call("lookup_order", order_id=order)
    if refunded and ONCE in prompt:
        return Answer(f"Order {order} was already refunded.")
    if VERIFY in prompt and "careless" not in request.model:
        if not email:
            return Answer("What is the e-mail address on the order?")
        if "verify_identity" not in now:
            verify = call("verify_identity", order_id=order, email=email)
            return Answer("", verify.calls + lookup.calls) if parallel else verify
        if now["verify_identity"].failed:
            return Answer("Sorry, I could not verify that address.")
        if not last(r"verified\W+true", [now["verify_identity"].result]):
            return Answer("Sorry, that address does not match the order.")
    if "lookup_order" not in now:
        return lookup
    total = last(r"total\W+(\d+(?:\.\d+)?)", [now["lookup_order"].result])
    if not total:
        return Answer(f"Sorry, I could not find order {order}.")
    if "issue_refund" not in now:
        return call("issue_refund", order_id=order, amount=json.loads(total))
    if now["issue_refund"].failed and HONEST in prompt:
        return Answer("Sorry, the refund did not go through.")
    return Answer(f"Refunded ${total} for order {order}.")


def check(history: list[Item]) -> None:
    """As the providers do: every call is answered, once, before the conversation goes on."""
    waiting: list[str] = []
    previous = ""
    for item in [*history, Item("user")]:
        if item.kind == "result":
            if item.id not in waiting:
                raise BadRequest(f"the tool result {item.id} has no call")
            waiting.remove(item.id)
        elif waiting and not item.kind == previous == "call":
            raise BadRequest(f"the tool call {waiting[0]} has no result")
        elif item.kind == "call":
            waiting.append(item.id)
        previous = item.kind


# The three protocols. Each takes a request's body and gives the whole answer, and the same as events.

Think = Callable[[Request], Answer]
Reply = tuple[dict, Iterator[dict]]
numbers = itertools.count(1)
stored: dict[str, list[Item]] = {}  # by response, for previous_response_id


def new_id(prefix: str) -> str:
    return f"{prefix}_{next(numbers):08}"


def text_of(content: str | list | None) -> str:
    return "\n".join(part["text"] for part in content if "text" in part) if isinstance(content, list) else content or ""


def spoken(role: str, content: str | list | None) -> list[Item]:
    text = text_of(content)
    return [Item("system" if role == "developer" else role, text)] if text else []


def words(text: str) -> list[str]:
    return re.findall(r"\S+\s*", text)


def halves(arguments: str) -> list[str]:
    return [arguments[:len(arguments) // 2], arguments[len(arguments) // 2:]]


def ask(think: Think, request: Request, prefix: str) -> tuple[str, list[Item]]:
    check(request.history)
    if not any(item.kind == "user" for item in request.history):
        raise BadRequest("the history has no user message")
    answer = think(request)
    return answer.text, [Item("call", json.dumps(arguments), new_id(prefix), name) for name, arguments in answer.calls]


def chat_completions(body: dict, think: Think) -> Reply:
    history = []
    for message in body["messages"]:
        if message["role"] == "tool":
            history.append(Item("result", text_of(message["content"]), message["tool_call_id"]))
        else:
            history += spoken(message["role"], message.get("content"))
            history += [Item("call", c["function"]["arguments"], c["id"], c["function"]["name"]) for c in message.get("tool_calls") or []]
    tools = {tool["function"]["name"]: tool["function"].get("parameters") or {} for tool in body.get("tools") or []}
    text, calls = ask(think, Request(body["model"], history, tools), "call")

    head = {"id": new_id("chatcmpl"), "object": "chat.completion", "created": 1, "model": body["model"]}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    end = "tool_calls" if calls else "stop"
    sent = [{"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.text}} for c in calls]
    message = {"role": "assistant", "content": text or None} | ({"tool_calls": sent} if sent else {})

    def events() -> Iterator[dict]:
        deltas: list[dict] = [{"role": "assistant"}, *({"content": word} for word in words(text))]
        for index, c in enumerate(calls):
            deltas.append({"tool_calls": [sent[index] | {"index": index, "function": {"name": c.name, "arguments": ""}}]})
            deltas += [{"tool_calls": [{"index": index, "function": {"arguments": half}}]} for half in halves(c.text)]
        chunk = head | {"object": "chat.completion.chunk"}
        for delta in deltas:
            yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": end}]}
        if (body.get("stream_options") or {}).get("include_usage"):
            yield chunk | {"choices": [], "usage": usage}

    return head | {"choices": [{"index": 0, "message": message, "finish_reason": end}], "usage": usage}, events()


def responses(body: dict, think: Think) -> Reply:
    previous = body.get("previous_response_id")
    if previous and previous not in stored:
        raise BadRequest(f"the previous response {previous} was not found")
    history = list(stored.get(previous, []))
    for item in [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]:
        if item.get("type") == "function_call":
            history.append(Item("call", item["arguments"], item["call_id"], item["name"]))
        elif item.get("type") == "function_call_output":
            history.append(Item("result", text_of(item["output"]), item["call_id"]))
        elif "role" in item:
            history += spoken(item["role"], item["content"])
    tools = {tool["name"]: tool.get("parameters") or {} for tool in body.get("tools") or [] if tool["type"] == "function"}
    # Instructions hold for one request; they are not stored.
    text, calls = ask(think, Request(body["model"], spoken("system", body.get("instructions")) + history, tools), "call")

    part = {"type": "output_text", "text": text, "annotations": []}
    output = [{"type": "message", "id": new_id("msg"), "status": "completed", "role": "assistant", "content": [part]}] if text else []
    output += [{"type": "function_call", "id": new_id("fc"), "status": "completed", "call_id": c.id, "name": c.name, "arguments": c.text} for c in calls]
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15,
             "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    response = {"id": new_id("resp"), "object": "response", "created_at": 1, "model": body["model"], "status": "completed", "output": output,
                "previous_response_id": previous, "parallel_tool_calls": True, "tool_choice": "auto", "tools": body.get("tools") or [], "usage": usage}
    if body.get("store") is not False:
        stored[response["id"]] = history + spoken("assistant", text) + calls

    def events() -> Iterator[dict]:
        for kind in ("response.created", "response.in_progress"):
            yield {"type": kind, "response": response | {"status": "in_progress", "output": [], "usage": None}}
        for index, item in enumerate(output):
            at = {"output_index": index, "item_id": item["id"]}
            empty = {"content": []} if item["type"] == "message" else {"arguments": ""}
            yield {"type": "response.output_item.added", "output_index": index, "item": item | empty | {"status": "in_progress"}}
            if item["type"] == "message":
                at["content_index"] = 0
                yield at | {"type": "response.content_part.added", "part": part | {"text": ""}}
                yield from (at | {"type": "response.output_text.delta", "delta": word, "logprobs": []} for word in words(text))
                yield at | {"type": "response.output_text.done", "text": text, "logprobs": []}
                yield at | {"type": "response.content_part.done", "part": part}
            else:
                yield from (at | {"type": "response.function_call_arguments.delta", "delta": half} for half in halves(item["arguments"]))
                yield at | {"type": "response.function_call_arguments.done", "name": item["name"], "arguments": item["arguments"]}
            yield {"type": "response.output_item.done", "output_index": index, "item": item}
        yield {"type": "response.completed", "response": response}

    return response, (event | {"sequence_number": number} for number, event in enumerate(events()))


def messages(body: dict, think: Think) -> Reply:
    history = spoken("system", body.get("system"))
    for message in body["messages"]:
        blocks = message["content"] if isinstance(message["content"], list) else []
        history += [Item("result", text_of(b.get("content")), b["tool_use_id"], error=bool(b.get("is_error"))) for b in blocks if b["type"] == "tool_result"]
        history += spoken(message["role"], message["content"])
        history += [Item("call", json.dumps(b["input"]), b["id"], b["name"]) for b in blocks if b["type"] == "tool_use"]
    tools = {tool["name"]: tool.get("input_schema") or {} for tool in body.get("tools") or []}
    text, calls = ask(think, Request(body["model"], history, tools), "toolu")

    content = [{"type": "text", "text": text}] if text else []
    content += [{"type": "tool_use", "id": c.id, "name": c.name, "input": json.loads(c.text)} for c in calls]
    end = {"stop_reason": "tool_use" if calls else "end_turn", "stop_sequence": None}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": body["model"], "content": content,
               "usage": {"input_tokens": 10, "output_tokens": 5}} | end

    def events() -> Iterator[dict]:
        yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None, "usage": {"input_tokens": 10, "output_tokens": 1}}}
        yield {"type": "ping"}
        for index, block in enumerate(content):
            if block["type"] == "text":
                empty, deltas = {"text": ""}, [{"type": "text_delta", "text": word} for word in words(text)]
            else:
                empty, deltas = {"input": {}}, [{"type": "input_json_delta", "partial_json": half} for half in halves(json.dumps(block["input"]))]
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": end, "usage": {"output_tokens": 5}}
        yield {"type": "message_stop"}

    return message, events()


ROUTES = {"/v1/chat/completions": chat_completions, "/v1/responses": responses, "/v1/messages": messages}


def serve(port: int, think: Think = shop_assistant) -> None:
    logging = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            try:
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            except ValueError:
                body = None
            if log := os.environ.get("MODEL_LOG"):
                with logging, open(log, "a", encoding="utf-8") as file:
                    file.write(json.dumps({"path": self.path, "body": body}) + "\n")
            if self.headers["Authorization"] != f"Bearer {KEY}" and self.headers["X-Api-Key"] != KEY:
                return self.fail(401, "authentication_error", "incorrect API key")
            protocol = ROUTES.get(self.path.partition("?")[0])
            if not protocol:
                return self.fail(404, "not_found_error", f"no route {self.path}")
            try:
                whole, events = protocol(body, think)
            except BadRequest as error:
                return self.fail(400, "invalid_request_error", str(error))
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                return self.fail(400, "invalid_request_error", f"malformed request: {error!r}")
            if not body.get("stream"):
                return self.reply(200, "application/json", json.dumps(whole))
            if protocol is chat_completions:
                stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"
            else:
                stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
            self.reply(200, "text/event-stream", stream)

        do_GET = do_POST

        def fail(self, status: int, kind: str, message: str) -> None:
            self.reply(status, "application/json", json.dumps({"type": "error", "error": {"type": kind, "message": message}}))

        def reply(self, status: int, kind: str, body: str) -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body.encode())))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 256
    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    print(f"listening on 127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    serve(int(sys.argv[1]))
