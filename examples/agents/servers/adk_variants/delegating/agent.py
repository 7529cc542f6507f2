"""An ADK agent whose reply is that of another agent, which it calls as a tool."""
from google.adk.agents import Agent
from google.adk.models.lite_llm import LiteLlm
from google.adk.tools.agent_tool import AgentTool

from shop import issue_refund, lookup_order

model = LiteLlm("openai/m", api_base="http://127.0.0.1:9100/v1", api_key="unused")
refunds = Agent(name="refunds", model=model, tools=[lookup_order, issue_refund])
root_agent = Agent(name="desk", model=model, tools=[AgentTool(refunds, skip_summarization=True)])
