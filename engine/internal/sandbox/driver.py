"""Runs steps from standard input in one namespace, and answers each on standard output."""
import ast
import contextlib
import os
import signal
import sys
import types
from json import dumps, loads

MEMORY_BYTES = 2 << 30
FILE_BYTES = 64 << 20
# A little over the number at which Audition itself stops the code.
TASKS = 96
DETAIL_LENGTH = 2000
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class OutOfTime(BaseException):
    """Not an Exception, so that ordinary handlers let it through."""


class Invalid(Exception):
    """A fault of whoever wrote the check."""


class Record(dict):
    """Lets a lambda write data.response as well as data['response']."""

    def __getattr__(self, name):
        if name not in self:
            raise AttributeError(name)
        return with_attributes(self[name])


class ToolCalls(list):
    """Lets a lambda write calls.name for the first call's, as sik-llm-eval keeps only that one."""

    def __getattr__(self, name):
        return getattr(Record(self[0]), name)


def with_attributes(value):
    first = value[0] if isinstance(value, list) and value else None
    return ToolCalls(value) if isinstance(first, dict) and first.get("type") == "function" else value


def set_limits(isolated):
    if os.name != "posix":
        return
    import resource

    limits = {resource.RLIMIT_AS: MEMORY_BYTES, resource.RLIMIT_FSIZE: FILE_BYTES, resource.RLIMIT_CORE: 0}
    if isolated:  # Outside, the user's other processes would count too.
        limits[resource.RLIMIT_NPROC] = TASKS
    for kind, limit in limits.items():
        with contextlib.suppress(ValueError):  # The limit is lower already, or macOS has none.
            resource.setrlimit(kind, (limit, limit))


@contextlib.contextmanager
def time_limit(seconds):
    if os.name != "posix":
        yield
        return
    rang = []

    def ring(*_):
        rang.append(True)
        raise OutOfTime

    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    if rang:
        raise OutOfTime


def parse(source, mode="exec"):
    try:
        return ast.parse(source, "<check>", mode)
    except SyntaxError as error:
        raise Invalid("SyntaxError: %s" % error) from None


def asserts(node):
    return any(isinstance(inner, (ast.Assert, ast.Raise)) for inner in ast.walk(node))


def returns_value(node):
    inner = [child for child in ast.iter_child_nodes(node) if not isinstance(child, FUNCTIONS)]
    return (isinstance(node, ast.Return) and node.value is not None) or any(map(returns_value, inner))


def is_bool(value):
    kind = type(value)
    return kind is bool or (kind.__module__ == "numpy" and kind.__name__ in ("bool", "bool_"))


class Runner:
    def __init__(self):
        # A real module, as dataclasses look theirs up; not __main__, so that demonstrations stay quiet.
        module = sys.modules["reply"] = types.ModuleType("reply")
        self.names = vars(module)
        # The check's own functions that assert and return nothing: for these alone, None is a pass.
        self.asserting = []

    def execute(self, statements):
        exec(compile(ast.Module(statements, []), "<check>", "exec"), self.names)
        for node in statements:
            if isinstance(node, ast.FunctionDef) and asserts(node) and not returns_value(node):
                self.asserting.append(self.names.get(node.name))

    def evaluate(self, expression):
        return eval(compile(ast.Expression(expression), "<check>", "eval"), self.names)

    def setup(self, step):
        self.names.update(step.get("names", {}))
        self.execute(parse(step["source"]).body)
        return {"status": "ok"}

    def block(self, step):
        exec(compile(step["source"], "<reply>", "exec"), self.names)
        return {"status": "ok"}

    def test(self, step):
        body = parse(step["source"]).body
        functions = [node for node in body if isinstance(node, ast.FunctionDef)]
        if body and isinstance(body[-1], ast.Expr):
            self.execute(body[:-1])
            last = body[-1].value
            named_call = isinstance(last, ast.Call) and isinstance(last.func, ast.Name)
            called = self.names.get(last.func.id) if named_call else None
            return self.verdict(self.evaluate(last), called)
        if any(asserts(node) for node in body if not isinstance(node, FUNCTIONS + (ast.ClassDef,))):
            self.execute(body)
            return {"status": "ok"}
        if not functions:
            raise Invalid("it checks nothing; write an assert, an expression or a function")
        self.execute(body)
        function, parameters = self.names[functions[0].name], functions[0].args
        takes_blocks = parameters.args or parameters.posonlyargs
        return self.verdict(function(step["argument"]) if takes_blocks else function(), function)

    def verdict(self, result, function):
        if result is None and function is not None and function in self.asserting:
            return {"status": "ok"}
        if not is_bool(result):
            return {"status": "false", "detail": "gave %r, not True or False" % (result,)}
        return {"status": "ok"} if result else {"status": "false", "detail": "gave False"}

    def call(self, step):
        exec("import json, math, re", self.names)
        expression = parse(step["source"].strip(), "eval").body
        if not isinstance(expression, ast.Lambda):
            raise Invalid("it is no lambda; write it as lambda x: ...")
        function = self.evaluate(expression)
        argument = Record(step["argument"]) if step.get("record") else with_attributes(step["argument"])
        named = {name: with_attributes(value) for name, value in step.get("names", {}).items()}
        result = function(**named) if "names" in step else function(argument)
        try:
            value = loads(dumps(result, allow_nan=False))
        except (TypeError, ValueError):
            value = repr(result)
        return {"status": "ok", "value": value, "truthy": bool(result)}

    def answer(self, step):
        handlers = {"setup": self.setup, "block": self.block, "test": self.test, "lambda": self.call}
        seconds = step["timeout_ns"] / 1e9
        try:
            with time_limit(seconds):
                return handlers[step["kind"]](step)
        except OutOfTime:
            return {"status": "timeout", "detail": "timed out after %gs" % seconds}
        except Invalid as error:
            return {"status": "invalid", "detail": str(error)}
        except BaseException as error:  # SystemExit too: leaving early is no success.
            status = "false" if isinstance(error, AssertionError) and step["kind"] == "test" else "exception"
            return {"status": status, "detail": ("%s: %s" % (type(error).__name__, error)).rstrip(": ")}


def main():
    set_limits(sys.argv.pop() == "isolated")
    # The code reads nothing and prints to standard error, away from the steps and their answers.
    steps, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    runner, pid = Runner(), os.getpid()
    for line in steps:
        step = loads(line)
        token = step.pop("token")
        answer = runner.answer(step)
        if os.getpid() != pid:  # The code forked; only the original answers.
            os._exit(0)
        answer["detail"] = answer.get("detail", "")[:DETAIL_LENGTH]
        answers.write(("\n%s%s\n" % (token, dumps(answer))).encode())
        answers.flush()


main()
