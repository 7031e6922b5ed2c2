"""Everything that other programs can rely on, as a set of facts.

Run this file to add today's facts to surface.txt. A line is never removed from it.
"""

import dataclasses
import inspect
from pathlib import Path

import click

import git_lifeline
from git_lifeline.cli.main import cli

PINNED = Path(__file__).with_name("surface.txt")


def _parameters(name, function):
    """A new required parameter changes the `requires` fact, and so breaks the pin as it would a caller."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = [
        p.name for p in parameters if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    yield f"sdk {name} requires ({', '.join(required)})"
    for position, parameter in enumerate(parameters):
        yield f"sdk {name} takes {parameter.name}" + (
            "" if parameter.kind == parameter.KEYWORD_ONLY else f" at {position}"
        )


def sdk_facts():
    for name in git_lifeline.__all__:
        value = getattr(git_lifeline, name)
        yield f"sdk {name}"
        if inspect.isfunction(value) or name in (
            "Entry",
            "Stream",
            "GitEventStore",
            "StateEngine",
            "ContextAssembler",
        ):
            yield from _parameters(name, value)
        if inspect.isclass(value):
            ours = [base for base in value.__mro__ if base.__module__.startswith("git_lifeline")]
            fields = (
                [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
            )
            for member in {*fields, *(member for base in ours for member in vars(base) if member[0] != "_")}:
                yield f"sdk {name}.{member}"
                if inspect.isroutine(method := getattr(value, member, None)) and callable(method):
                    yield from _parameters(f"{name}.{member}", method)
            if issubclass(value, Exception):
                yield f"sdk {name}.code is {value.code}"


def cli_facts(command=cli, path="cli"):
    yield path
    for parameter in command.params:
        for flag in parameter.opts + parameter.secondary_opts:
            yield f"{path} {flag}"
            yield from (f"{path} {flag} {choice}" for choice in getattr(parameter.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from cli_facts(command.get_command(context, name), f"{path} {name}")


if __name__ == "__main__":
    known = PINNED.read_text().splitlines() if PINNED.exists() else []
    PINNED.write_text("".join(f"{fact}\n" for fact in sorted({*known, *sdk_facts(), *cli_facts()})))
