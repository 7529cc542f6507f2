"""A target: reads one turn as JSON and prints the reply as JSON."""
import json
import re
import sys

PRICES = {"tea": 3.0, "coffee": 4.0, "scone": 2.5}
COUNTS = {"one": 1, "two": 2, "three": 3}

turn = json.load(sys.stdin)
said = " ".join(m["content"] for m in turn["messages"] if m["role"] == "user").lower()
order = re.findall(r"(one|two|three) (tea|coffee|scone)", said)
items = [{"name": name, "cost": COUNTS[count] * PRICES[name]} for count, name in order]
total = sum(item["cost"] for item in items)

json.dump({"agent_reply": f"That comes to ${total:.2f}.", "generated_metadata": {"items": items, "total": total}}, sys.stdout)
