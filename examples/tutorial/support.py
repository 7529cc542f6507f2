"""A shop's support agent: a prompt, three tools and a loop. It needs no package, and knows nothing of Audition."""
import json
import os
import urllib.request
from pathlib import Path

PROMPT = Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")
ORDERS = {"42": {"email": "ann@example.com", "total": 25}, "43": {"email": "bob@example.com", "total": 80}}


def verify_identity(order_id, email):
    return {"verified": ORDERS.get(order_id, {}).get("email") == email}


def lookup_order(order_id):
    return {"order_id": order_id, "total": ORDERS[order_id]["total"]} if order_id in ORDERS else {"error": "no such order"}


def issue_refund(order_id, amount):
    return {"order_id": order_id, "refunded": amount}


def define(function, description, **types):
    schema = {"type": "object", "properties": {name: {"type": kind} for name, kind in types.items()}, "required": list(types)}
    return {"type": "function", "function": {"name": function.__name__, "description": description, "parameters": schema}}


FUNCTIONS = {function.__name__: function for function in (verify_identity, lookup_order, issue_refund)}
TOOLS = [
    define(verify_identity, "Check that an e-mail address is the one on an order.", order_id="string", email="string"),
    define(lookup_order, "Look an order up.", order_id="string"),
    define(issue_refund, "Pay a refund.", order_id="string", amount="number"),
]
conversations = {}


def ask_model(messages):
    """Takes the address and the key from the environment, as OpenAI's own client does."""
    request = urllib.request.Request(
        os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1") + "/chat/completions",
        json.dumps({"model": "gpt-5.4-mini", "messages": messages, "tools": TOOLS}).encode(),
        {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


def reply(message, conversation_id):
    messages = conversations.setdefault(conversation_id, [{"role": "system", "content": PROMPT}])
    messages.append({"role": "user", "content": message})
    while True:
        answer = ask_model(messages)
        messages.append(answer)
        if not answer.get("tool_calls"):
            return answer["content"]
        for call in answer["tool_calls"]:
            result = FUNCTIONS[call["function"]["name"]](**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
