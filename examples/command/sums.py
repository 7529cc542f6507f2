"""A check: does the reply quote the sum of the items in its own metadata?"""
import json
import sys

turn = json.load(sys.stdin)
total = sum(item["cost"] for item in turn["generated_metadata"].get("items", []))
price = f"${total:.2f}"

json.dump({"passed": price in turn["agent_reply"], "reason": f"the items add up to {price}"}, sys.stdout)
