"""doxa audit: references to paths, make targets and package scripts that are gone."""

import json
import subprocess

import pytest

BODY = "".join(f"print('line {number}')\n" for number in range(10))


def found(folder, *arguments, code=None):
    items = folder.items("audit", *arguments, code=code)
    return {(item["line"], item["reference"]): item["level"] for item in items}


def remove_after(project, note, *paths, name="CLAUDE.md"):
    """Commits the paths, then the note, then the paths' removal."""
    for path in paths:
        project.write(path, f"{BODY}{path}\n")
    project.commit()
    project.write(name, note)
    project.commit()
    project.git("rm", "-rq", *paths)
    project.commit("Remove")


def test_a_moved_file_is_followed_to_where_it_is_now(project):
    project.write("src/util/io.py", BODY)
    project.write("CLAUDE.md", "# Map\n\nReading is\nin `src/util/io.py:3`, under src/util/.\n")
    project.commit()
    project.git("mv", "src/util", "src/tools")
    project.write("src/tools/io.py", BODY + "print('more')\n")
    project.commit()
    moved = project.git("rev-parse", "HEAD").strip()
    project.git("mv", "src/tools", "lib")
    project.commit()
    before = project.snapshot()
    common = {"path": "CLAUDE.md", "line": 4, "level": "dead", "commit": moved}
    folder, file = project.items("audit", code=1)
    assert folder.items() >= {**common, "reference": "src/util/", "moved_to": "lib"}.items()
    assert (
        file.items() >= {**common, "reference": "src/util/io.py", "moved_to": "lib/io.py"}.items()
    )
    assert (file["kind"], file["correction"]) == ("path", "lib/io.py")
    assert (
        "CLAUDE.md:4: dead: src/util/io.py moved to lib/io.py"
        in project.run("audit", code=1).stdout
    )
    assert project.snapshot() == before
    assert not (project.path / ".doxa").exists()


def test_a_folder_that_was_moved_and_rearranged(project):
    remove_after(
        project, "Features go in `src/features/`.\n", "src/features/a.ts", "src/features/b.ts"
    )
    project.write("src/app/features/one/a.ts", "")
    project.write("src/app/features/two/b.ts", "")
    project.git("add", "--all")
    project.git("commit", "--quiet", "--amend", "--no-edit")
    assert project.items("audit", code=1)[0]["moved_to"] == "src/app/features"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_way_of_naming_a_path_is_read(project, newline):
    lines = [
        "\ufeff- Run `python tools/a.py --fast`.",
        "- [The guide](docs/my%20guide.md#start)",
        "- See @docs/rules.md for more.",
        "- Routes are in `app/[id]/page.tsx`.",
        "",
        "| What | Where |",
        "|---|---|",
        "| Settings | `./settings.toml` |",
    ]
    paths = [
        "tools/a.py",
        "docs/my guide.md",
        "docs/rules.md",
        "app/[id]/page.tsx",
        "settings.toml",
    ]
    remove_after(project, newline.join(lines), *paths)
    assert found(project, code=1) == {
        (1, "tools/a.py"): "dead",
        (2, "docs/my guide.md"): "dead",
        (3, "@docs/rules.md"): "dead",
        (4, "app/[id]/page.tsx"): "dead",
        (8, "./settings.toml"): "dead",
    }


def test_a_note_that_speaks_of_the_past_is_only_suspect(project):
    passages = [
        "`lib/a.py` was removed.",
        "Name them like `lib/a.py`.",
        "~~Use `lib/a.py`.~~",
        "- [ ] Split `lib/a.py`.",
        "On 2026-03-01 we touched `lib/a.py`.",
        "These were dropped:\n\n- `lib/a.py`",
        "## History\n\nIt lives in `lib/a.py`.",
        "## Plan for spring\n\nIt lives in `lib/a.py`.",
    ]
    remove_after(project, "\n\n".join(passages), "lib/a.py")
    assert list(found(project, code=0).values()) == ["suspect"] * len(passages)


def test_what_resolves_or_cannot_be_judged_is_passed_over(project):
    note = "Use `main.py`, `lib/util`, `out/app.js`, `shared/x.py`, `lib/*.py`, `lib/<name>.py`,\n"
    note += "`../other/a.py`, https://example.org/lib/a.py, `owner/repo` and `nowhere/never.py`.\n"
    remove_after(project, note, "main.py", "lib/util/a.py", "out/app.js", "shared/x.py", "lib/a.py")
    project.write("lib/util.ts", "")
    project.write(".gitignore", "out/\n")
    (project.path / "shared").symlink_to("/nonexistent")
    project.commit()
    assert found(project, code=0) == {}
    assert found(project, "--all", code=0) == {(2, "nowhere/never.py"): "missing"}


def test_a_short_name_must_have_existed_when_the_line_was_written(project):
    remove_after(project, "Start from `setup.py`.\n\nAttach a `later.txt`.\n", "setup.py")
    project.write("later.txt", "x")
    project.commit()
    project.git("rm", "-q", "later.txt")
    project.write("CLAUDE.md", project.read("CLAUDE.md") + "\nEach plugin has a `setup.py`.\n")
    project.commit()
    assert found(project) == {
        (1, "setup.py"): "dead",
        (3, "later.txt"): "suspect",
        (5, "setup.py"): "suspect",
    }


def test_the_end_of_a_path_counts_but_not_that_of_a_vendored_one(project):
    note = "Features go in `src/features/`.\n\nImport `example.org/x/ansi`.\n"
    remove_after(project, note, "packages/app/src/features/a.ts", "vendor/example.org/x/ansi/a.go")
    assert found(project) == {(1, "src/features/"): "dead", (3, "example.org/x/ansi"): "suspect"}


def test_targets_and_scripts(project):
    note = (
        "Run `make lint`, `make docs-html`, `make test`, `make sure`, `npm run e2e`, `yarn jest`.\n"
    )
    project.write("CLAUDE.md", note + "\n```sh\n$ make -j4 lint && pnpm e2e\n```\n")
    project.write("Makefile", "lint test:\n\ttrue\ndocs-html:\n\ttrue\n")
    project.write("package.json", json.dumps({"scripts": {"e2e": "x", "jest": "jest"}}))
    project.commit()
    project.write("Makefile", "test:\n\techo lint: no\ndocs-%:\n\ttrue\n")
    project.write("package.json", json.dumps({"devDependencies": {"jest": "1"}}))
    project.commit()
    assert found(project) == dict.fromkeys(
        [(1, "make lint"), (1, "npm run e2e"), (4, "make -j4 lint"), (4, "pnpm e2e")], "dead"
    )


def test_a_linked_file_is_reported_once_and_a_diary_is_only_suspect(project):
    project.write("memory/parser.md", "The parser is `lib/a.py`.\n")
    (project.path / "CLAUDE.md").symlink_to("docs/agents.md")
    remove_after(project, "The parser is `lib/a.py`.\n", "lib/a.py", name="docs/agents.md")
    assert [(item["path"], item["level"]) for item in project.items("audit", code=1)] == [
        ("docs/agents.md", "dead"),
        ("memory/parser.md", "suspect"),
    ]


def test_a_stamp_makes_a_claim_standing(project):
    project.write("CLAUDE.md", "Be brief.\n")
    remove_after(project, "The parser is `lib/a.py`.\n", "lib/a.py", name="memory/parser.md")
    project.run("init")
    assert found(project) == {(1, "lib/a.py"): "suspect"}
    project.run("stamp", "memory/parser.md:1", "claimed")
    assert found(project) == {(1, "lib/a.py"): "dead"}


def test_a_vault_is_held_against_its_root(vault, project):
    vault.add("The entry point is `src/main.py`.")
    project.git("rm", "-q", "src/main.py")
    project.commit()
    assert found(vault, code=0) == {}
    assert list(found(vault, "--root", f"app={project.path}", code=1).values()) == ["dead"]


def test_init_ends_with_the_audit(project):
    remove_after(project, "The parser is `lib/a.py`.\n", "lib/a.py")
    assert "CLAUDE.md:1: dead: lib/a.py" in project.run("init").stdout


def test_a_shallow_clone_says_that_it_cannot_tell(project, folder):
    remove_after(project, "The parser is `lib/a.py`.\n", "lib/a.py")
    folder.git("clone", "-q", "--depth=1", f"file://{project.path}", "copy")
    result = folder.run("audit", "copy", code=3)
    assert "shallow" in result.stderr
    assert "Not everything could be looked at" in result.stdout
    assert folder.json("audit", "copy", code=3)["shallow"]
    assert not folder.json("audit", "copy", "--since", "HEAD")["shallow"]


def test_a_manifest_that_does_not_parse_is_named_and_decides_nothing(project):
    project.write("package.json", json.dumps({"scripts": {"lint": "eslint ."}}))
    project.write("CLAUDE.md", "The linter is `npm run lint`.\n")
    project.commit()
    project.write("package.json", '{"scripts": {"lint": ')
    project.commit()
    report = project.json("audit")
    assert (report["items"], report["held"]) == ([], 0)
    assert "package.json" in report["unparsed"][0]
    assert "package.json" in project.run("audit").stderr


IGNORING = """\
- Reading is in `lib/a.py`. <!-- doxa ignore -->
<!-- doxa ignore: the build makes it -->
- Writing is in `lib/a.py`.
- Parsing is in `lib/a.py`.

<!-- doxa ignore -->

| Part | File |
|---|---|
| Reader | `lib/a.py` |
| Writer | `lib/a.py` |

Linting is in `lib/a.py`, and obeys `<!-- doxa ignore -->`.
"""


@pytest.mark.parametrize("header", ["", "---\ntitle: Map\n---\n"])
def test_the_ignore_comment_silences_its_line_or_the_next_block(project, header):
    remove_after(project, header + IGNORING, "lib/a.py")
    report = project.json("audit", code=1)
    assert [item["line"] - header.count("\n") for item in report["items"]] == [4, 13]
    assert report["ignored"] == 4


@pytest.mark.parametrize("flag", ["--object-format=sha256", "--ref-format=reftable"])
def test_it_reads_every_format_that_git_does(folder, flag):
    if flag.split("=")[0] not in subprocess.getoutput("git init -h"):
        pytest.skip("this git is too old")
    folder.git("init", "-q", flag)
    remove_after(folder, "The parser is `lib/a.py`.\n", "lib/a.py")
    assert found(folder, code=1) == {(1, "lib/a.py"): "dead"}


def test_bad_folders_are_named(folder):
    assert "not in a git repository" in folder.refuse("audit")
    assert "nowhere" in folder.refuse("audit", "nowhere")
    folder.git("init", "-q")
    assert "Nothing to audit" in folder.run("audit").stdout
    folder.write("CLAUDE.md", b"Some text, and then a \0.")
    assert "not audited: CLAUDE.md" in folder.run("audit", code=3).stderr


def test_one_file_may_be_named(project):
    project.write("AGENTS.md", "Linting is in `lib/a.py`.\n")
    remove_after(project, "The parser is `lib/a.py`.\n", "lib/a.py")
    assert [item["path"] for item in project.items("audit", "AGENTS.md", code=1)] == ["AGENTS.md"]
    assert "nothing was changed" in project.run("audit", "AGENTS.md", "--fix", code=1).stdout


def test_a_fix_keeps_a_column_straight(folder):
    folder.git("init", "-q")
    folder.write("src/executor.py", "def run():\n    pass\n")
    folder.write("src/cart.py", "")
    folder.write("CLAUDE.md", "```\nsrc/\n├── executor.py  # runs\n└── cart.py      # adds\n```\n")
    folder.commit()
    folder.git("mv", "src/executor.py", "src/run.py")
    folder.commit()
    folder.run("audit", "--fix")
    assert [line.find("#") for line in folder.read("CLAUDE.md").split("\n")[2:4]] == [17, 17]
