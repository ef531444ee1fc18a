"""Lines that did not hold when they were written: copied from an older text, or always wrong."""

import pytest
from anchored_projects import PYPROJECT, TYPER, change, reported, start


def test_a_name_is_bound_when_it_was_first_written_even_in_another_file(folder):
    start(folder, "`price_cart` adds it up.", {"a.py": "def price_cart(): pass\n"})
    change(folder, {"a.py": "def total(): pass\n"})
    change(folder, {"CLAUDE.md": None, "AGENTS.md": "- The sum comes from\n  `price_cart`.\n"})
    assert [(item["path"], item["line"], item["level"]) for item in reported(folder)] == [
        ("AGENTS.md", 2, "dead")
    ]


def test_a_name_that_never_bound_is_only_missing(folder):
    start(folder, "`price_cart` adds it up.", {"a.py": "def total(): pass\n"})
    assert reported(folder) == []
    assert [item["level"] for item in reported(folder, "--all")] == ["missing"]


def test_a_skill_must_name_a_path_in_full(folder):
    start(folder, "Hello.", {"ui/src/App.tsx": "a", "tools/ship.sh": "b"})
    change(folder, {".claude/skills/a/SKILL.md": "Open `src/App.tsx`.\n\nRun `tools/ship.sh`.\n"})
    change(folder, {"ui/src/App.tsx": None, "tools/ship.sh": None})
    assert [item["level"] for item in reported(folder)] == ["suspect", "dead"]


NAMES = {"a.py": "def price_cart(): pass\ndef tax_cart(): pass\nclass SyncJob: pass\n"}
PROGRAM = {
    "pyproject.toml": PYPROJECT,
    "shop.py": TYPER % ("buy", "gift") + TYPER % ("sell", "fast"),
}
SCRIPTS = {
    "package.json": '{"scripts": {"lint": "x"}}',
    "web/package.json": '{"scripts": {"dev": "x"}}',
}
FOLDERS = {"src/cart/a.py": "a", "src/tax/b.py": "b", ".goreleaser.yaml": "a: 1"}

# Lines that were never true, the files, and what is dead in them.
NEVER_TRUE = [
    ("- `price_cart` adds\n- `tax_cart` taxes\n- `ship_cart` ships", NAMES, ["ship_cart"]),
    ("Call `price_cart`, `tax_cart` and `ship_cart`.", NAMES, ["ship_cart"]),
    ("- `ship_cart` ships\n- `bill_cart` bills\n- `price_cart` adds", NAMES, []),
    ("`SyncCartJob` runs hourly.", NAMES, ["SyncCartJob"]),
    ("Sums come from `ship_cart()` in `a.py`.", NAMES, ["ship_cart"]),
    (
        "- `SHOP_HOST` binds\n- `SHOP_PORT` listens\n- `SHOP_DEMO` pretends",
        {"a.go": 'SetEnvPrefix("shop")\nGet("SHOP_HOST", "SHOP_PORT")\nBind("demo")\n'},
        [],
    ),
    ("Add a new `ship_cart()` in `a.py`.", NAMES, []),
    ("```sh\nshop buy\nshop sell\nshop lend\n```", PROGRAM, ["shop lend"]),
    ("```sh\nshop buy --gift\nshop sell --fast --slow --help\n```", PROGRAM, ["--slow"]),
    ("```sh\nshop lend\nshop borrow\n```", PROGRAM, []),
    ("Run `cd web && pnpm test`.", SCRIPTS, ["pnpm test"]),
    ("Run `cd web && pnpm vitest`.", SCRIPTS, []),
    ("Run `cd ../other && pnpm test`.", SCRIPTS, []),
    ("Releases follow `.goreleaser.yml`.", FOLDERS, [".goreleaser.yml"]),
    ("Carts are in `src/carts/`.", FOLDERS, ["src/carts/"]),
    ("Shipping is in `src/ship/`.", FOLDERS, ["src/ship/"]),
    ("Posting is in `src/ship/post.py`.", FOLDERS, ["src/ship/post.py"]),
    ("Sums are in `src/cart/a.Line`.", FOLDERS, []),
    ("Run `pytest src/cart/file.py`.", FOLDERS, []),
    ("Call `registerYourTool` in `a.py`.", NAMES, []),
    ("Call `os.SyncCartJob()`.", NAMES, []),
    ("`KEEP_FILES` (default false)", {"a.py": 'KEEP_FILES = "keep-files"\n'}, []),
    ("`KEEP_FILES` (default false)", {"a.py": "KEEP_FILES = True\n"}, ["false"]),
    ("Create `src/ship/` for shipping.", FOLDERS, []),
    ("Run `pytest src/cart/test_sum.py`.", FOLDERS, ["src/cart/test_sum.py"]),
    ("Run `pytest src/cart/test_X.py`.", FOLDERS, []),
    (
        "## Project structure\n\n```\nsrc/\n├── pay.py\n└── ship.py\n```",
        FOLDERS,
        ["pay.py", "ship.py"],
    ),
    ("## One way to lay it out\n\n```\nsrc/\n├── pay.py\n└── ship.py\n```", FOLDERS, []),
    ("```sh\npython src/cart/seed.py\n```", FOLDERS, ["src/cart/seed.py"]),
    ("Run `Tools/ship.sh`.", {"tools/ship.sh": "a"}, ["Tools/ship.sh"]),
    ("See `docs/soecification/`.", {"docs/specification/a.md": "a"}, ["docs/soecification/"]),
    (
        "Set `SHOP_CART_SIZE` / `_CART_AGE` in `a.py`.",
        {"a.py": "SHOP_CART_SIZE = CART_AGE = 1\n"},
        [],
    ),
    ("Call `src/cart.Run()` or `src/cart.newLine`.", FOLDERS, []),
    ("Keep hooks in `src/hooks/`.", FOLDERS, []),
    ("Run `pytest src/cart/test_x.py`.", FOLDERS, []),
    ("Jobs are `ShipJob` or `SyncJob` from `a.py`.", NAMES, ["ShipJob"]),
]


@pytest.mark.parametrize(("line", "files", "dead"), NEVER_TRUE)
def test_what_never_bound_dies_only_where_the_project_is_plainly_meant(line, files, dead, folder):
    start(folder, line, files)
    assert [item["reference"] for item in reported(folder) if item["level"] == "dead"] == dead


def test_a_skill_may_name_what_was_gone_when_it_was_written(folder):
    start(folder, "Hello.", {"src/proxy.ts": "a", "src/index.ts": "b"})
    change(folder, {"src/proxy.ts": None})
    change(folder, {"other.txt": "later\n"})
    change(folder, {".claude/skills/a/SKILL.md": "Merging brings `src/proxy.ts`.\n"})
    assert [item["level"] for item in reported(folder)] == ["suspect"]


@pytest.mark.parametrize(
    ("line", "name", "text", "old", "new"),
    [
        ("Current version: 1.4.2", "package.json", '{"version": "%s"}', "1.4.2", "1.5.0"),
        ("The cart timeout is 40 seconds.", "a.py", "CART_TIMEOUT = %s\n", "40", "90"),
    ],
)
def test_a_value_that_was_copied_from_an_older_text_is_dead(line, name, text, old, new, folder):
    start(folder, "Hello.", {name: text % old})
    change(folder, {name: text % new})
    change(folder, {"other.txt": "later\n"})
    change(folder, {"CLAUDE.md": f"{line}\n"})
    assert [(item["level"], item["correction"]) for item in reported(folder)] == [("dead", new)]
