"""An ADK agent with tools and an output schema, so that its model answers by calling set_model_response."""
from google.adk.agents import Agent
from google.adk.models.lite_llm import LiteLlm
from google.adk.tools.set_model_response_tool import SetModelResponseTool
from pydantic import BaseModel

from shop import lookup_order


class Receipt(BaseModel):
    total: int


model = LiteLlm("openai/m", api_base="http://127.0.0.1:9100/v1", api_key="unused")
# ADK adds this tool by itself for a model that cannot have both tools and a schema.
root_agent = Agent(name="shop", model=model, tools=[lookup_order, SetModelResponseTool(Receipt)])
