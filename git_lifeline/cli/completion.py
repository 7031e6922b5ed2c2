"""Shell completion. The scripts are tables, so that pressing Tab starts no Python."""

from collections.abc import Iterator

import click

from git_lifeline.model.entry import KINDS

_BASH = """\
# Completion for `git lifeline`. git's own completion calls _git_lifeline.
_git_lifeline() {{
    local word command= offer=
    local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD - 1}}"; do
        case " {commands} " in *" $word "*) command=${{command:-$word}} ;; esac
    done
    case "$command $previous $current" in
{cases}
    esac
    COMPREPLY=($(compgen -W "$offer" -- "$current"))
    COMPREPLY=("${{COMPREPLY[@]/%/ }}")
}}
complete -o default -o nospace -F _git_lifeline git-lifeline
"""
_ZSH = """\
#compdef git-lifeline
# Completion for `git lifeline`. zsh's completion for git calls _git-lifeline.
_git-lifeline() {{
    local word command= offer=
    for word in "${{(@)words[2,CURRENT-1]}}"; do
        case " {commands} " in *" $word "*) command=${{command:-$word}} ;; esac
    done
    case "$command $words[CURRENT-1] $words[CURRENT]" in
{cases}
    esac
    compadd -- ${{=offer}} || _files
}}
if [[ $funcstack[1] = _git-lifeline ]]; then _git-lifeline; else compdef _git-lifeline git-lifeline; fi
"""


def _tables(root: click.Context) -> Iterator[tuple[str, list[click.Option], list[str]]]:
    """Each command with its options and subcommands."""
    group = root.command
    assert isinstance(group, click.Group)
    for name in group.list_commands(root):
        if command := group.get_command(root, name):
            below = command.commands if isinstance(command, click.Group) else {}
            params = [param for each in (command, *below.values()) for param in each.params]
            options = {param.opts[0]: param for param in params if isinstance(param, click.Option)}
            yield name, list(options.values()), list(below)


def _values(command: str, option: click.Option) -> str:
    if isinstance(option.type, click.Choice):
        return " ".join(option.type.choices)
    return " ".join(KINDS) if option.name == "kind" and command != "stream" else ""


def _cases(root: click.Context) -> Iterator[str]:
    for name, options, below in _tables(root):
        for option in options:
            if values := _values(name, option):
                yield f'"{name} {option.opts[0]} "*) offer="{values}" ;;'
        flags = " ".join(flag for option in options for flag in option.opts + option.secondary_opts)
        yield f'"{name} "*" -"*) offer="{flags} --help" ;;'
        if below:
            yield f'"{name} {name} "*) offer="{" ".join(below)}" ;;'


def _fish(root: click.Context) -> Iterator[str]:
    """For the executable. Whether `git lifeline` gets them too depends on the version of fish."""
    for name, options, below in _tables(root):
        yield f"complete -c git-lifeline -f -n __fish_use_subcommand -a {name}"
        start = f"complete -c git-lifeline -n '__fish_seen_subcommand_from {name}'"
        if below:
            yield f"{start} -f -a '{' '.join(below)}'"
        for option in options:
            values = _values(name, option)
            takes = f" -x -a '{values}'" if values else "" if option.is_flag else " -r"
            for flag in option.opts + option.secondary_opts:
                yield f"{start} -{'l' if flag.startswith('--') else 's'} {flag.lstrip('-')}{takes}"


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print a completion script for bash, zsh or fish.

    Save it as ~/.local/share/bash-completion/completions/git-lifeline, as _git-lifeline in a folder of
    zsh's $fpath, or as ~/.config/fish/completions/git-lifeline.fish.
    """
    root = ctx.find_root()
    if shell == "fish":
        click.echo("\n".join(_fish(root)))
        return
    commands = " ".join(name for name, _, _ in _tables(root))
    cases = "\n".join(
        f"        {case}" for case in [*_cases(root), f'" "*) offer="{commands} --line --version" ;;']
    )
    click.echo((_BASH if shell == "bash" else _ZSH).format(commands=commands, cases=cases), nl=False)
