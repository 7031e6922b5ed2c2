import json
import random
import re

import pytest

from git_lifeline.checks.matching import File, Matcher, Rule
from git_lifeline.model import globs
from tests.world import run

ID = "ab12" * 16


def hits(pattern, *files, scope=()):
    """Each file is its path, its old text and its new text."""
    changes = [(File(path, old), File(path, new)) for path, old, new in files]
    return Matcher([Rule("forbid", pattern, scope, ID)]).hits(changes)


def lines(path, text, pattern="redis"):
    return [hit.line for hit in hits(pattern, (path, "", text))]


@pytest.mark.parametrize(
    ("path", "text", "fired"),
    [
        ("a.py", "# redis\nx = 1  # redis\nredis.get()  # why\n", [3]),
        ("a.py", 'def f():\n    """No\n    redis.\n    """\n    return "redis"\n', [5]),
        ("a.py", 'run(\n    """\n    redis\n    """\n)\nQ = """\nredis\n"""\n', [3, 7]),
        ("a.py", 'url = "http://x/#redis"\nglob = "src/*"\nredis = 1\nend = "*/"\n', [1, 3]),
        ("a.js", "/*\n * redis\n */\nconst a = '//redis' // redis\n/* a */ redis()\n", [4, 5]),
        ("a.tsx", "// redis\nconst A = () => <a>{/* redis */}</a>\nredis()\n", [3]),
        ("a.c", "#include <redis.h>\n/* redis */\nint a; // redis\n", [1]),
        ("a.h", "// redis\n#define A redis\n", [2]),
        ("a.rs", "/// redis\n//! redis\n#[redis]\nuse redis;\n", [3, 4]),
        ("A.java", "/** redis\n */\nimport redis.Client;\n", [3]),
        ("a.go", '// redis\nimport "redis"\n', [2]),
        ("a.rb", "=begin\nredis\n=end\n# redis\nredis\n", [5]),
        ("a.php", "// redis\n# redis\nredis();\n", [3]),
        ("a.sql", "-- redis\nselect redis;\n", [2]),
        ("a.sh", "# redis\nrun --redis $# redis\n", [2]),
        ("a.yml", "# redis\nimage: redis # pinned\nother: x # redis\n", [2]),
        ("a.xml", "<!--\nredis\n-->\n<redis/>\n", [4]),
        ("a.vue", "<!-- redis -->\n<a>//x redis</a>\n<script>\n// redis\nredis()\n</script>\n", [2, 5]),
        ("a.html", "<!--\nredis\n-->\n<script>\n/* redis\n*/\nredis() // why\n</script>\n", [7]),
        ("Dockerfile", "# redis\nFROM redis\n", [2]),
        ("requirements.txt", "# redis\nredis==5\n", [2]),
        ("a.unknown-language", "# redis\n", [1]),
        ("a.py", "\ufeffx\r\nredis\r\n", [2]),
    ],
)
def test_comments_and_docstrings_do_not_count(path, text, fired):
    assert lines(path, text) == fired


@pytest.mark.parametrize("pattern", ["# noqa", r"#\s*noqa", r"\s*\# noqa", r"(?i)(#|//) NOQA"])
def test_a_pattern_about_comments_sees_them(pattern):
    assert lines("a.py", "x = 1  # noqa\n", pattern) == [1]


@pytest.mark.parametrize("pattern", ["^b$", r"\Ab\z", r"(?-m)^b$", r"^[^ac]$"])
def test_a_pattern_is_matched_against_one_line(pattern):
    assert lines("a.py", "a\nb\nc\n", pattern) == [2]


@pytest.mark.parametrize(
    ("files", "fired"),
    [
        ([("a.py", "redis(1)\n", "x\nredis(1)\n")], []),
        ([("a.py", "redis(1)\n", "redis(2)\n")], []),
        ([("a.py", "redis(1)\nredis(2)\n", "redis(1)\n")], []),
        ([("a.py", "redis(1)\n", "if x:\n    redis(1)\n    redis(2)\n")], [("a.py", 3)]),
        ([("a.py", "a\nredis\nb\nc\n", "redis\nz\na\nredis\nb\nc\n")], [("a.py", 1)]),
        ([("a.py", "# redis\n", "redis\n")], [("a.py", 1)]),
        ([("a.py", "redis(1)\n", ""), ("b.py", "", "  redis(1)\n")], []),
        ([("a.py", "redis(1)\n", ""), ("b.py", "", "redis(2)\n")], [("b.py", 1)]),
        ([("a.py", "redis(1)\n", ""), ("b.py", "", "redis(1)\n"), ("c.py", "", "redis(1)\n")], [("c.py", 1)]),
        ([("a.py", "redis(1)\n", "redis(3)\n"), ("b.py", "", "redis(1)\n")], [("b.py", 1)]),
        ([("a.md", "redis(1)\n", ""), ("b.py", "", "redis(1)\n")], [("b.py", 1)]),
    ],
)
def test_only_a_rise_in_matching_lines_fires(files, fired):
    assert [(hit.path, hit.line) for hit in hits("redis", *files)] == fired


@pytest.mark.parametrize("seed", range(20))
def test_one_file_fires_just_when_its_count_rises(seed):
    rng = random.Random(seed)
    for _ in range(30):
        old, new = (rng.choices(["redis", " redis", "redis(1)", "# redis", "x", ""], k=6) for _ in "ab")
        was, now = (sum("redis" in line and "#" not in line for line in side) for side in (old, new))
        found = hits("redis", ("a.py", "\n".join(old), "\n".join(new)))
        assert bool(found) == (now > was) and len(found) >= now - was
        assert all(re.match(" ?redis", new[hit.line - 1]) for hit in found)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("redis // lifeline-allow ab12ab12: sessions only", "sessions only"),
        ("/* lifeline-allow [AB12AB12]: a cache */\nredis", "a cache"),
        ("// lifeline-allow org:ab12ab12: theirs\nredis", "theirs"),
        ("redis // lifeline-allow 0000: other lifeline-allow ab12: ours", "ours"),
        ("redis // lifeline-allow ab12ab12", None),
        ("redis /* lifeline-allow ab12ab12: */", None),
        ("redis // lifeline-allow ab12ab12: REASON", None),
        ("redis // lifeline-allow ffffffff: another's", None),
        ("// lifeline-allow ab12ab12: too far\n\nredis", None),
        ("redis(1) // lifeline-allow ab12ab12: its own\nredis", None),
    ],
)
def test_waivers(text, reason):
    assert hits("redis", ("a.js", "", text))[-1].waived == reason


@pytest.mark.parametrize(
    ("source", "indent", "line"),
    [(["x\n", "import redis"], 1, 19), ("x\nimport redis", 1, 17), ("import redis", None, 1)],
)
def test_a_notebook_is_checked_by_its_code_cells(source, indent, line):
    markdown = {"cell_type": "markdown", "source": ["import redis"]}
    code = {"cell_type": "code", "metadata": {}, "outputs": [{"text": "import redis"}], "source": source}
    assert lines("a.ipynb", json.dumps({"cells": [markdown, code]}, indent=indent), "^import redis$") == [
        line
    ]
    assert lines("a.ipynb", '{"cells": [7', "cells") == []


def test_no_pattern_or_glob_takes_long_on_a_hostile_file():
    text = "/* " * 50_000 + "\n" + "a" * 500_000 + "\n" + "a # b\n" * 3000
    assert not hits("(a+)+b$", ("a" * 200 + ".py", "", text), scope=["*a" * 50 + "*.py", "**/" * 50 + "x"])


FILES = [
    "a.py",
    "src/a.py",
    "src/b.js",
    "src/x/a.py",
    "src/x/y/c.py",
    "srcs/a.py",
    "app/[id].tsx",
    "app/i.tsx",
]


def test_globs_agree_with_git(solo):
    solo.commit("Files", dict.fromkeys(FILES, "x"))
    for (
        glob
    ) in "src src/** src/*.py src/**/*.py **/a.py src/?.* */*.py src/[ab].js src/x app/[id].tsx".split():  # noqa: SIM905
        theirs = run(["git", "ls-files", f":(glob){glob}"], solo.path).stdout.split()
        assert sorted(filter(lambda path: globs.matches(glob, path), FILES)) == theirs, glob


@pytest.mark.parametrize(
    ("scope", "inside", "outside"),
    [
        ([], ["a.py", "requirements.txt"], ["README", "docs/a.MD", "LICENSE.txt"]),
        (["*.py"], ["a.py", "src/x/a.py"], ["a.js"]),
        ([":!tests"], ["a.py"], ["tests/a.py", "a.md"]),
        (["docs", ":!docs/old/**"], ["docs/a.md"], ["docs/old/a.md", "a.py"]),
        (["packages/*/src"], ["packages/a/src/x/b.ts"], ["packages/a/test/b.ts"]),
    ],
)
def test_scopes(scope, inside, outside):
    assert [path for path in inside + outside if globs.in_scope(scope, path)] == inside
