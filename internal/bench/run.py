#!/usr/bin/env python3
"""Time audition, promptfoo and a bare HTTP client on the same work, in one run.

    run.py [--audition BIN] [--promptfoo BIN] [--runs N] [--only NAME,...] [--scripts N] [--json]

Without --audition it builds this checkout. Without --promptfoo it leaves promptfoo out.

promptfoo (npm, 0.123.1; Node 22.22 or newer on PATH) calls its makers by default.
This script turns that off and, as a second guard, wants a loopback-only network:

    unshare -n sh -c 'ip link set lo up && internal/bench/run.py --audition BIN --promptfoo BIN'

A run counts only if the stand-in saw one reply and one verdict for each turn.
Needs Linux, Go and GNU time (Debian: time).
"""
import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import NamedTuple


class Work(NamedTuple):
    scripts: int
    turns: int
    concurrency: int
    delay_ms: int
    peer: bool
    agent: bool = False

    @property
    def ideal_s(self) -> float:
        """Every slot always waits on the bot; only the last verdict is not overlapped."""
        return (-(-self.scripts // self.concurrency) * self.turns + 1) * self.delay_ms / 1000


WORK = {
    "overhead": Work(2000, 1, 32, 0, True),
    "tenfold": Work(20000, 1, 32, 0, False),
    "conversations": Work(500, 4, 100, 200, True),
    "agent": Work(500, 4, 32, 0, False, agent=True),
}

# The stand-in's agent calls these one after another in each turn.
TOOLS = [{"name": name, "parameters": {"type": "object", "properties": {"day": {"type": "string"}}}}
         for name in ("find_table", "hold_table", "confirm_booking")]
RESULTS = [{"when": {"day": "Monday"}, "result": {"table": 12, "place": "by the window"}}]

# promptfoo plays conversations in parallel only through a custom provider.
DRIVER = """module.exports = class {
  constructor(options) { this.url = options.config.url; }
  id() { return 'driver'; }
  async callApi(_, context) {
    const output = [];
    for (const message of context.vars.script.turns) {
      const response = await fetch(this.url, {method: 'POST', body: JSON.stringify({message})});
      output.push((await response.json()).reply);
    }
    return {output};
  }
};"""


def messages(work: Work, script: int) -> list[str]:
    return [f"a table for {turn + 2} on Monday, booking {script}" for turn in range(work.turns)]


def audition(binary: str, work: Work, url: str, folder: Path) -> list[str]:
    scripts = [{"id": f"s{s}", "interactions": [
        {"user_message": m, "reference_reply": f"Booked: {m}"} for m in messages(work, s)]}
        for s in range(work.scripts)]
    (folder / "scripts.json").write_text(json.dumps({"scripts": scripts}))
    if work.agent:
        target = {"model": "openai/agent", "base_url": f"{url}/agent",
                  "tools": [tool | {"results": RESULTS} for tool in TOOLS]}
    else:
        target = {"url": f"{url}/chat", "body": {"message": "{{user_message}}"}, "response": {"agent_reply": "reply"}}
    (folder / "suite.yaml").write_text(json.dumps({
        "name": "bench", "judges": ["openai/judge"], "concurrency": work.concurrency,
        "scripts": "scripts.json", "targets": [{"name": "bot"} | target]}))
    return [binary, "run", "suite.yaml", "--plain"]


def promptfoo(binary: str, work: Work, url: str, folder: Path) -> list[str]:
    if work.turns == 1:
        provider = {"id": "http", "config": {"url": f"{url}/chat", "method": "POST",
                    "headers": {"Content-Type": "application/json"},
                    "body": {"message": "{{prompt}}"}, "transformResponse": "json.reply"}}
        tests = [{"vars": {"message": m}, "assert": [{"type": "llm-rubric", "value": f"Booked: {m}"}]}
                 for s in range(work.scripts) for m in messages(work, s)]
    else:
        (folder / "driver.js").write_text(DRIVER)
        provider = {"id": "file://driver.js", "config": {"url": f"{url}/chat"}}
        tests = [{"vars": {"message": "-", "script": {"turns": messages(work, s)}}, "assert": [
            {"type": "llm-rubric", "value": f"Booked: {m}", "transform": f"output[{t}]"}
            for t, m in enumerate(messages(work, s))]} for s in range(work.scripts)]
    judge = {"id": "openai:chat:judge", "config": {"apiBaseUrl": f"{url}/v1", "apiKey": "unused"}}
    (folder / "peer.json").write_text(json.dumps({
        "prompts": ["{{message}}"], "providers": [provider], "tests": tests,
        "defaultTest": {"options": {"provider": judge}}}))
    return [binary, "eval", "-c", "peer.json", "-j", str(work.concurrency),
            "--no-cache", "--no-table", "--no-progress-bar"]


def bare(binary: str, work: Work, url: str, _: Path) -> list[str]:
    tools = json.dumps([{"type": "function", "function": tool} for tool in TOOLS]) if work.agent else ""
    return [binary, "-bare", url, "-scripts", str(work.scripts), "-turns", str(work.turns),
            "-workers", str(work.concurrency), "-tools", tools]


def children_cpu() -> float:
    """GNU time cuts seconds off at two places, which is a tenth of the bare client's shortest run."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], work: Work, url: str, folder: Path) -> dict[str, float]:
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "OPENAI_API_KEY": "unused",
           "OPENAI_BASE_URL": f"{url}/v1", "PROMPTFOO_CONFIG_DIR": str(folder / "peer")}
    env |= {f"PROMPTFOO_DISABLE_{n}": "1" for n in ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")}
    start, cpu_before = time.monotonic(), children_cpu()
    # GNU time, because a child forked from Python would inherit Python's peak memory.
    done = subprocess.run(["/usr/bin/time", "-o", "usage", "-f", "%M", *command], cwd=folder, env=env,
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=500)
    wall, cpu = time.monotonic() - start, children_cpu() - cpu_before
    seen = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/count").read().split()
    if done.returncode or [int(n) for n in seen] != [work.scripts * work.turns] * 2:
        sys.exit(f"{command[0]}: exit {done.returncode}, calls {seen}: {(done.stdout + done.stderr)[-300:]}")
    return {"cpu_s": cpu, "wall_s": wall, "rss_mib": float((folder / "usage").read_text()) / 1024}


def build(package: str, binary: str) -> None:
    subprocess.run(["go", "build", "-o", binary, package], cwd=Path(__file__).resolve().parents[2], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--audition", type=os.path.abspath)
    parser.add_argument("--promptfoo", type=os.path.abspath)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default=",".join(WORK))
    parser.add_argument("--scripts", type=int, help="this many scripts in each workload")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    if args.promptfoo and any(Path("/proc/net/route").read_text().splitlines()[1:]):
        parser.error("run promptfoo in a loopback-only network namespace")
    results: dict[str, dict] = {}
    with tempfile.TemporaryDirectory() as scratch:
        standin = f"{scratch}/standin"
        build("./internal/bench/standin", standin)
        if not args.audition:
            args.audition = f"{scratch}/audition"
            build(".", args.audition)
        for name in args.only.split(","):
            work = WORK[name]._replace(scripts=args.scripts or WORK[name].scripts)
            tools = {audition: args.audition, promptfoo: work.peer and args.promptfoo,
                     bare: not work.delay_ms and standin}
            samples: dict[str, list] = {tool.__name__: [] for tool, binary in tools.items() if binary}
            with subprocess.Popen([standin, "-delay", f"{work.delay_ms}ms"], stdout=subprocess.PIPE, text=True) as server:
                try:
                    url = server.stdout.readline().strip()
                    for _ in range(args.runs):
                        for tool, binary in tools.items():
                            if binary:
                                folder = Path(tempfile.mkdtemp(dir=scratch))
                                samples[tool.__name__].append(measure(tool(binary, work, url, folder), work, url, folder))
                finally:
                    server.kill()
            results[name] = {tool: {k: statistics.median(r[k] for r in runs) for k in runs[0]}
                             for tool, runs in samples.items()}
            if work.delay_ms:
                results[name]["ideal"] = {"wall_s": work.ideal_s}
    if args.json:
        print(json.dumps(results))
        return
    for name, tools in results.items():
        for tool, figures in tools.items():
            print(f"{name:14} {tool:10}", "  ".join(f"{k} {v:8.3f}" for k, v in figures.items()))


if __name__ == "__main__":
    main()
