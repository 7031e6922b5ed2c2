"""A week of a team that uses pull requests, on Gitea. People use plain git, `log` and `approve`."""

from tests.stories.gitea import eventually
from tests.world import Clone

PROJECT = "founder/shop"


class Week:
    """Runs every git command, and notes each time that the tool gets in the way."""

    def __init__(self, world, gitea):
        self.world, self.gitea, self.blocked = world, gitea, []
        self.robot = gitea.clone(world, "founder", PROJECT, "robot", init=False)

    def git(self, clone, *args):
        done = clone.try_git(*args)
        if "blocked:" in done.stderr:
            self.blocked.append(clone.git("branch", "--show-current"))
        else:
            assert done.returncode == 0 and "warning" not in done.stderr, done.stderr
        self.check_clean(clone)

    def check_clean(self, clone):
        assert clone.git("status", "--porcelain", "LIFELINE.md", ".lifeline") == ""

    def lifeline(self, clone, *args):
        result = clone.json(*args)
        self.check_clean(clone)
        return result

    def decide(self, clone, summary, *more):
        why = "It is what the load tests favoured."
        return self.lifeline(clone, "log", "--kind", "decision", "--summary", summary, "--body", why, *more)[
            "id"
        ]

    def update(self, clone):
        self.git(clone, "switch", "-q", "main")
        self.git(clone, "pull", "-q", "--prune")

    def start(self, clone, branch):
        self.update(clone)
        self.git(clone, "switch", "-qc", branch)

    def push(self, clone):
        self.git(clone, "push", "-qu", "origin", "HEAD")

    def merge(self, branch, how):
        """The merge button, and then the job that refreshes the view. Returns the commit that was made."""
        api, pulls = self.gitea.api, f"repos/{PROJECT}/pulls"
        number = eventually(lambda: api("founder", "POST", pulls, title=branch, head=branch, base="main"))[
            "number"
        ]
        eventually(
            lambda: api("founder", "POST", f"{pulls}/{number}/merge", Do=how, delete_branch_after_merge=True)
        )
        self.robot.git("pull", "-q")
        merged = self.robot.git("rev-parse", "HEAD")
        self.robot.sdk.pull()
        self.robot.sdk.rebuild()
        if self.robot.git("status", "--porcelain"):
            self.robot.commit("Refresh the view")
            self.robot.git("push", "-q")
        return merged


def section(brief, title):
    return brief.partition(f"## {title}")[2].partition("\n## ")[0]


def test_a_week_with_pull_requests(world, gitea):
    gitea.api("founder", "POST", "user/repos", name="shop", private=True, auto_init=True, readme="Default")
    ana = gitea.clone(world, "founder", PROJECT, "ana", init=False)
    ana.cli("init", "--workflow", "pull-requests", "--agent", "claude-code,codex")
    ana.commit("Start", {"queue.py": "redis\n", "cache.py": "none\n", "poetry.lock": "1\n", "pay.py": "1\n"})
    redis, money = ana.decide("Queue in Redis"), ana.decide("Keep money in cents")
    ana.git("push", "-q")
    ben, eva = (gitea.clone(world, "founder", PROJECT, name) for name in ("ben", "eva"))
    week = Week(world, gitea)

    # Monday: three branches at once. Ana's gets follow-up commits after review.
    week.start(ana, "postgres")
    ana.commit("Queue", {"queue.py": "postgres\n"})
    week.decide(ana, "Queue in Postgres", "--replaces", redis)
    week.push(ana)
    week.start(ben, "cache")
    ben.commit("Cache", {"cache.py": "memcached\n"})
    cache = week.decide(ben, "Cache prices in memcached")
    week.push(ben)
    week.start(eva, "floats")
    week.decide(eva, "Keep money in floats", "--replaces", money)
    eva.commit("Floats", {"pay.py": "1.0\n"})
    week.push(eva)
    for text in ("postgres\nretry\n", "postgres\nretry twice\n"):
        ana.commit("Address review", {"queue.py": text})
        week.push(ana)
    week.merge("postgres", "squash")
    cache_commit = week.merge("cache", "merge")

    # Tuesday: two agents in work trees of Ben's clone.
    week.update(ben)
    agents = {}
    for agent, branch in (("claude-code", "search"), ("codex", "export+csv")):
        week.git(ben, "worktree", "add", "-q", "-b", branch, world.path / agent)
        agents[agent] = tree = Clone(world.path / agent)
        tree.commit("Begin", {f"{agent}.py": "one\n"})
        week.lifeline(tree, "checkpoint", "--agent", agent, "--goal", f"Build {branch}", "--next", "Tests")
    for agent, goal in (("claude-code", "Build search"), ("codex", "Build export+csv")):
        brief = agents[agent].cli("context").stdout
        assert goal in section(brief, "Resume").split("\n- ")[1]
        assert agents[agent].json("resume")[0]["goal"] == [goal]
    claude, codex = agents.values()
    search = week.decide(claude, "Search with trigrams", "--agent", "claude-code")
    claude.commit("Finish", {"claude-code.py": "one\ntwo\n"})
    week.push(claude)
    week.push(codex)
    week.merge("search", "rebase")
    week.update(ana)
    week.lifeline(ana, "approve", search)

    # Wednesday: a bot's bump, a change to the docs, and a branch with no reason anywhere.
    week.start(eva, "bump")
    eva.write("requirements.txt", "click==9\n")
    eva.git("add", "-A")
    week.git(eva, "commit", "-qm", "Bump click", "--author", "dependabot[bot] <bot@example.org>")
    week.push(eva)
    week.merge("bump", "squash")
    week.start(ana, "docs")
    ana.commit("Typo", {"README.md": "The shop.\n"})
    week.push(ana)
    week.merge("docs", "rebase")
    week.start(eva, "tweak")
    eva.commit("Tweak", {"tweak.py": "x\n"})
    week.push(eva)
    week.decide(eva, "Round half to even")
    week.push(eva)
    week.merge("tweak", "squash")

    # Thursday: a hotfix straight to main, a revert, and Eva gives up on floats.
    week.update(ana)
    ana.commit(
        "Retry payments once\n\nThe bank drops idle connections, so a first call can fail.", {"pay.py": "2\n"}
    )
    week.push(ana)
    week.start(ben, "revert-cache")
    week.git(ben, "revert", "--no-edit", "-m", "1", cache_commit)
    week.push(ben)
    week.merge("revert-cache", "squash")
    week.git(eva, "push", "-q", "origin", ":floats")
    week.git(eva, "branch", "-qD", "floats")

    # Friday.
    assert week.blocked == ["tweak"]
    for person in (ana, ben, eva):
        week.update(person)
        brief = person.cli("context").stdout
        in_force = section(brief, "Decisions in force")
        for summary in (
            "Queue in Postgres",
            "Keep money in cents",
            "Search with trigrams",
            "Round half to even",
        ):
            assert f"] {summary}\n" in in_force
        assert "floats" not in in_force and "] Queue in Redis" not in in_force
        assert [line for line in brief.splitlines() if "code reverted" in line and cache[:8] in line]
        assert [point["goal"] for point in person.json("resume")] == [["Build export+csv"]]
        assert person.sdk.verify().ok and person.git("status", "--porcelain") == ""
