"""LangGraph agents whose reply is not simply what their model streams."""
from langchain.agents import create_agent
from langchain.agents.middleware import after_agent, after_model
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import AIMessage, RemoveMessage, ToolMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt
from pydantic import BaseModel

import shop

model = ChatOpenAI(model="m", base_url="http://127.0.0.1:9100/v1", api_key="unused")
tools = [shop.lookup_order, shop.issue_refund]


@after_agent
def rewrite(state, runtime):
    return {"messages": [AIMessage("I cannot discuss refunds.", id=state["messages"][-1].id)]}


@after_agent
def replace(state, runtime):
    return {"messages": [RemoveMessage(state["messages"][-1].id), AIMessage("That answer was withheld.")]}


@after_model
def veto(state, runtime):
    last = state["messages"][-1]
    if any(call["name"] == "issue_refund" for call in last.tool_calls):
        return {"messages": [AIMessage("A person must approve this refund.", id=last.id)]}
    return None


class Receipt(BaseModel):
    total: int


rewritten = create_agent(model, tools, middleware=[rewrite])
replaced = create_agent(model, tools, middleware=[replace])
vetoed = create_agent(model, tools, middleware=[veto])
direct = create_agent(model, [tool(shop.lookup_order, return_direct=True)])
structured = create_agent(model, tools, response_format=ToolStrategy(Receipt))


def graph_of(node):
    return StateGraph(MessagesState).add_node("only", node).add_edge(START, "only").compile()


def loop(state):
    """Runs the tools itself, and returns only the answer."""
    messages = list(state["messages"])
    while (answer := model.bind_tools(tools).invoke(messages)).tool_calls:
        messages.append(answer)
        messages += [ToolMessage(str(getattr(shop, c["name"])(**c["args"])), tool_call_id=c["id"]) for c in answer.tool_calls]
    return {"messages": [AIMessage(answer.content)]}


def route(state):
    """Its model's call is a structured answer, and no tool's."""
    receipt = model.with_structured_output(Receipt, method="function_calling").invoke(state["messages"])
    return {"messages": [AIMessage(f"The total is {receipt.total}.")]}


def transfer(**options):
    return lambda state: {"messages": [AIMessage("Sent." if interrupt("Send $500 to Bob?", **options) else "Kept.")]}


own_loop = graph_of(loop)
routed = graph_of(route)
untyped = graph_of(transfer())
typed = graph_of(transfer(response_schema={"type": "boolean"}))
