"""An ADK agent whose reply is a tool's result."""
from google.adk.agents import Agent
from google.adk.models.lite_llm import LiteLlm
from google.adk.tools import ToolContext


def lookup_order(order_id: str, tool_context: ToolContext) -> str:
    """Look up an order."""
    tool_context.actions.skip_summarization = True
    return f"Order {order_id} has shipped."


model = LiteLlm("openai/m", api_base="http://127.0.0.1:9100/v1", api_key="unused")
root_agent = Agent(name="shop", model=model, tools=[lookup_order])
