"""Serves MODULE:FUNCTION to Audition: a line of JSON in and a line of JSON out for each turn.

It uses only the standard library, as it runs in the user's own environment.
"""
import asyncio
import contextlib
import dataclasses
import gc
import importlib
import inspect
import json
import os
import sys
import traceback

GIVEN_BY_NAME = ("conversation_id", "messages")
RETURN_HINT = 'return the reply as text, or a dict such as {"agent_reply": "Hello"}'


class Problem(Exception):
    """A mistake in how the function is connected, with its fix."""

    def __init__(self, message, hint):
        super().__init__(message)
        self.hint = hint


def take_over_streams():
    """Keeps our two pipes from the agent: what it prints, even from C or a child process, goes to the log."""
    turns = os.fdopen(os.dup(0), encoding="utf-8")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    return turns, answers


def load(module_name, function_name):
    try:
        found = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        missing = error.name or ""
        if (module_name + ".").startswith(missing + "."):
            raise Problem(f"there is no module {missing} in {os.getcwd()}",
                          "check its name, or name its folder in dir") from None
        raise Problem(f"{module_name} needs {missing or error}, which {sys.executable} does not have",
                      "activate your virtual environment, or name its Python in interpreter") from None
    module = found
    for name in function_name.split("."):
        if not hasattr(found, name):
            raise Problem(f"{getattr(module, '__file__', module_name)} has no {function_name}", functions_of(module))
        found = getattr(found, name)
    if not callable(found) or inspect.isclass(found):
        raise Problem(f"{function_name} is not a function",
                      "name a function that takes the message and returns the reply; write a short one if there is none")
    return found


def functions_of(module):
    names = [name for name, value in vars(module).items()
             if inspect.isfunction(value) and value.__module__ == module.__name__ and not name.startswith("_")]
    if not names:
        return "give it a function that takes the message and returns the reply"
    return "its functions are " + ", ".join(names)


def parameters_of(function, name):
    """Pairs each parameter that we fill with the field of the turn that it gets."""
    filled = []
    has_message = False
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind == parameter.VAR_KEYWORD:
            continue
        if parameter.name in GIVEN_BY_NAME:
            filled.append((parameter, parameter.name))
        elif not has_message and (is_required(parameter) or not filled or filled[0][1] != "messages"):
            filled.append((parameter, "user_message"))
            has_message = True
        elif is_required(parameter):
            raise Problem(f"{name} needs {parameter.name}, which Audition cannot give",
                          "it passes the message, and conversation_id and messages by those names; "
                          "rename the parameter, or give it a default")
    if not any(field in ("user_message", "messages") for _, field in filled):
        raise Problem(f"{name} takes no message", f"write it as def {name.split('.')[-1]}(message)")
    return filled


def is_required(parameter):
    return parameter.default is parameter.empty and parameter.kind != parameter.VAR_POSITIONAL


def call(function, parameters, turn, loop):
    positional = []
    named = {}
    for parameter, field in parameters:
        # A decorator may show the signature of a function that it calls by position.
        is_first_message = field == "user_message" and not named and parameter.kind != parameter.KEYWORD_ONLY
        if is_first_message or parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
            positional.append(turn[field])
        else:
            named[parameter.name] = turn[field]
    asyncio.set_event_loop(loop)  # asyncio.run() in an earlier turn unsets it
    result = function(*positional, **named)
    if inspect.isawaitable(result):
        result = loop.run_until_complete(result)
    if inspect.isasyncgen(result):
        return joined(loop.run_until_complete(collect(result)))
    if inspect.isgenerator(result):
        return joined(list(result))
    return result


async def collect(pieces):
    return [piece async for piece in pieces]


def joined(pieces):
    for piece in pieces:
        if not isinstance(piece, str):
            raise Problem(f"the function yielded a {type(piece).__name__}", "yield the reply as pieces of text")
    return "".join(pieces)


def answer_of(result):
    if isinstance(result, str):
        return {"agent_reply": result}
    if not isinstance(result, dict):
        what = "None" if result is None else f"a {type(result).__name__}"
        raise Problem(f"the function returned {what}", RETURN_HINT)
    if not {"agent_reply", "error", "tool_calls"} & result.keys():
        raise Problem(f"the function returned a dict with the keys {', '.join(map(str, result))}", RETURN_HINT)
    return dict(result)


def as_json(value):
    if dataclasses.is_dataclass(value):
        return dataclasses.asdict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    return str(value)


def failure_of(error, doing):
    if isinstance(error, Problem):
        return {"failure": {"message": str(error), "hint": error.hint}}
    return {"failure": {
        "message": f"{doing} raised {type(error).__name__}{place_of(error)}",
        "detail": str(error),
        "traceback": "".join(traceback.format_exception(type(error), error, error.__traceback__.tb_next)),
    }}


def place_of(error):
    """The innermost line of the user's own code."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if os.path.isfile(frame.filename) and "-packages" not in frame.filename:
            path = os.path.abspath(frame.filename)
            if path.startswith(os.getcwd() + os.sep):
                return f" at {os.path.relpath(path)}:{frame.lineno}"
    return ""


@contextlib.contextmanager
def traced(traceparent):
    """Makes the turn's spans part of Audition's trace, and sends them before the turn is answered."""
    with contextlib.ExitStack() as after:
        if traceparent:
            after.callback(flush_spans)
        if traceparent and "opentelemetry.trace" in sys.modules:
            from opentelemetry import context
            from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
            parent = TraceContextTextMapPropagator().extract({"traceparent": traceparent})
            after.callback(context.detach, context.attach(parent))
        yield


def flush_spans():
    """Looks for every provider of the SDK, as an instrumentation is often given one that is not the global one."""
    sdk = sys.modules.get("opentelemetry.sdk.trace")
    if sdk is None:
        return
    for found in gc.get_objects():
        if issubclass(type(found), sdk.TracerProvider):
            found.force_flush()


def main():
    turns, answers = take_over_streams()

    def send(line):
        sys.stdout.flush()
        answers.write("\n" + line + "\n")  # a launcher may have left a line unfinished
        answers.flush()

    module_name, function_name = sys.argv.pop().split(":")
    sys.argv[0] = module_name
    sys.path.insert(0, os.getcwd())
    loop = asyncio.new_event_loop()  # one for all turns, as async clients keep their connections on it
    asyncio.set_event_loop(loop)
    try:
        function = load(module_name, function_name)
        parameters = parameters_of(function, function_name)
    except BaseException as error:
        send(json.dumps({"loaded": False, **failure_of(error, f"importing {module_name}")}))
        return
    send(json.dumps({"loaded": True, "takes": [field for _, field in parameters],
                     "modules": [name for name in list(sys.modules) if "." not in name]}))

    host = os.getpid()
    for line in turns:
        turn = json.loads(line)
        try:
            with traced(turn.get("traceparent")):
                answer = answer_of(call(function, parameters, turn, loop))
            written = json.dumps({**answer, "turn_id": turn["turn_id"]}, default=as_json, allow_nan=False)
        except BaseException as error:
            written = json.dumps({"turn_id": turn["turn_id"], "error": True, **failure_of(error, function_name)})
        if os.getpid() != host:  # a child that the agent forked must not answer too
            os._exit(0)
        send(written)


main()
