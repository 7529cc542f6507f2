#!/usr/bin/env python3
"""Measure the peak memory of audition's commands on large work.

    memory.py [--audition BIN] [--only WORK,...] [--steps STEP,...] [--scale X] [--json]

results   80 conversations of 20 turns, each turn with a tool result of 40 KB
long      4 conversations of 300 turns, each turn with a tool result of 6 KB
many      100,000 conversations of one turn
sockets   1,000 WebSocket conversations open at once, of three turns in 50 frames
import    a sample of 100 from a log of 1 GiB

The first three have the steps run, resume, rescore, rescore-baseline, compare, show and export-FORMAT,
and the first also has rank. The judge is down during run, so resume makes up every verdict.
--scale multiplies the conversations, or the log's size. --steps keeps those steps, beside run and resume.

Without --audition it builds this checkout. Needs Linux, Go and GNU time (Debian: time).
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from pathlib import Path

sys.dont_write_bytecode = True
from run import TOOLS, build  # noqa: E402

# A step is its name, audition's arguments, and the exit code that shows it did its work.
Step = tuple[str, list[str], int]


def write_suite(folder: Path, scripts: int, turns: int, **keys) -> None:
    turn = {"reference_reply": "Booked."} if "judges" in keys else {}
    (folder / "scripts.json").write_text(json.dumps({"scripts": [
        {"id": f"s{s}", "interactions": [turn | {"user_message": f"a table for {t + 2}, booking {s}"} for t in range(turns)]}
        for s in range(scripts)]}))
    (folder / "suite.yaml").write_text(json.dumps({"name": "bench", "scripts": "scripts.json"} | keys))


def set_judge_down(url: str, down: str) -> None:
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/down?{down}", b"").close()


def session_steps(url: str) -> Iterator[Step]:
    set_judge_down(url, "yes")
    yield "run", ["run", "suite.yaml", "--name", "first"], 3
    set_judge_down(url, "no")
    yield "resume", ["resume", "first"], 0
    yield "rescore", ["rescore", "first", "--name", "second"], 0
    yield "rescore-baseline", ["rescore", "first", "--name", "second", "--baseline", "first"], 0
    yield "compare", ["compare", "first", "latest"], 0
    yield "show", ["show", "first"], 0
    for name in ("json", "junit", "markdown", "html", "csv", "levelapp"):
        yield f"export-{name}", ["export", "first", "--format", name], 0
    yield "export-traces", ["export", "first", "--format", "json", "--traces", "--suite"], 0


def readers(url: str, result_bytes: int, *names: str) -> list[dict]:
    tool = TOOLS[0] | {"url": f"{url}/records/{result_bytes}"}
    return [{"name": name, "model": "openai/reader", "base_url": f"{url}/reader", "tools": [tool]} for name in names]


def results(folder: Path, url: str, scale: float) -> Iterator[Step]:
    write_suite(folder, round(40 * scale), 20, judges=["openai/judge"], targets=readers(url, 40_000, "a", "b"))
    yield from session_steps(url)
    yield "rank", ["rank", "first", "--judge", "openai/judge"], 0


def long(folder: Path, url: str, scale: float) -> Iterator[Step]:
    write_suite(folder, round(4 * scale), 300, judges=["openai/judge"], targets=readers(url, 6_000, "a"))
    yield from session_steps(url)


def many(folder: Path, url: str, scale: float) -> Iterator[Step]:
    target = {"url": f"{url}/chat", "body": {"message": "{{user_message}}"}, "response": {"agent_reply": "reply"}}
    write_suite(folder, round(100_000 * scale), 1, judges=["openai/judge"], concurrency=32, targets=[target])
    yield from session_steps(url)


def sockets(folder: Path, url: str, scale: float) -> Iterator[Step]:
    crowd = round(1000 * scale)
    target = {"url": f"{url.replace('http', 'ws', 1)}/socket/{crowd}", "body": {"message": "{{user_message}}"},
              "until": {"type": "done"}, "response": {"agent_reply": {"path": "text", "where": {"type": "token"}}}}
    write_suite(folder, crowd, 3, concurrency=crowd, targets=[target], checks=[{"type": "contains", "value": "word49"}])
    yield "run", ["run", "suite.yaml"], 0


def import_log(folder: Path, _: str, scale: float) -> Iterator[Step]:
    with (folder / "log.jsonl").open("w") as log:
        number = 0
        while log.tell() < scale * 2**30:
            number += 1
            call = {"id": "c1", "type": "function", "function": {"name": "book_table", "arguments": f'{{"table": {number}}}'}}
            print(json.dumps({"id": f"c{number}", "messages": [
                {"role": "user", "content": f"Book table {number}."},
                {"role": "assistant", "content": None, "tool_calls": [call]},
                {"role": "tool", "tool_call_id": "c1", "content": f"table {number} is free. " * 500},
                {"role": "assistant", "content": f"Table {number} is booked."}]}), file=log)
    yield "import", ["import", "log.jsonl", "--sample", "100", "-o", "sample.yaml"], 0


WORK = {"results": results, "long": long, "many": many, "sockets": sockets, "import": import_log}


def measure(command: list[str], exit_code: int, folder: Path, url: str) -> dict[str, float]:
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "OPENAI_API_KEY": "unused", "OPENAI_BASE_URL": f"{url}/down"}
    done = subprocess.run(["/usr/bin/time", "-q", "-o", "usage", "-f", "%U %S %M", *command], cwd=folder, env=env,
                          stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode != exit_code:
        sys.exit(f"{' '.join(command)}: exit {done.returncode}, not {exit_code}: {done.stderr[-500:]}")
    user, system, peak = map(float, (folder / "usage").read_text().split())
    return {"rss_mib": peak / 1024, "cpu_s": user + system}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--audition", type=os.path.abspath)
    parser.add_argument("--only", default=",".join(WORK))
    parser.add_argument("--steps")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    wanted = args.steps and {"run", "resume", "import", *args.steps.split(",")}
    figures: dict[str, dict] = {}
    with tempfile.TemporaryDirectory() as scratch:
        build("./internal/bench/standin", f"{scratch}/standin")
        if not args.audition:
            args.audition = f"{scratch}/audition"
            build(".", args.audition)
        with subprocess.Popen([f"{scratch}/standin"], stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().strip()
                for name in args.only.split(","):
                    folder = Path(tempfile.mkdtemp(dir=scratch))
                    for step, arguments, exit_code in WORK[name](folder, url, args.scale):
                        if wanted and step not in wanted:
                            continue
                        measured = measure([args.audition, *arguments], exit_code, folder, url)
                        figures.setdefault(name, {})[step] = measured
                        if not args.json:
                            print(f"{name:8} {step:17}", "  ".join(f"{k} {v:7.1f}" for k, v in measured.items()), flush=True)
            finally:
                server.kill()
    if args.json:
        print(json.dumps(figures))


if __name__ == "__main__":
    main()
