"""Changes that leave a line true, however much they look like those that kill one."""

import pytest
from anchored_projects import CARGO, change, reported, start

HARMLESS = {
    "a symbol moves": (
        "`price_cart` adds it up.",
        {"a.py": "def price_cart(): pass\n"},
        {"a.py": None, "b.py": "\ndef price_cart(x):\n    pass\n"},
    ),
    "a library's name falls out of use": (
        "Prefer `useMemo` for sums.",
        {"a.js": "const x = useMemo(f)\n"},
        {"a.js": "const x = f()\n"},
    ),
    "a value is spelled anew": (
        "`MAX_BYTES` is 10KB.",
        {"a.py": "MAX_BYTES = 10240\n"},
        {"a.py": "MAX_BYTES: int = 10 * 1024\n"},
    ),
    "two places disagree": (
        "`MAX_ITEMS` is 50.",
        {"a.py": "MAX_ITEMS = 50\n"},
        {"a.py": None, "b.py": "import b\nMAX_ITEMS = 6\n", "c.py": "import c\nMAX_ITEMS = 7\n"},
    ),
    "a patch release": (
        "Built with React 19.",
        {"package.json": '{"dependencies": {"react": "19.0.0"}}'},
        {"package.json": '{"dependencies": {"react": "19.2.1"}}'},
    ),
    "at least": (
        "TypeScript 5.0+",
        {"package.json": '{"devDependencies": {"typescript": "5.0.4"}}'},
        {"package.json": '{"devDependencies": {"typescript": "5.6.0"}}'},
    ),
    "another program's flag": (
        "Run `git commit --amend`.",
        {"a.py": 'run(["git", "commit", "--amend"])\n'},
        {"a.py": ""},
    ),
    "a file made at run time": (
        "Results go to `out/run.json`.",
        {"out/run.json": "{}"},
        {"out/run.json": None, ".gitignore": "out/\n"},
    ),
    "a variable that was only passed on": (
        "Set `UV_CACHE_DIR` first.",
        {"Makefile": "all:\n\tUV_CACHE_DIR=x uv sync\n"},
        {"Makefile": "all:\n\tuv sync\n"},
    ),
    "a flag is declared another way": (
        "Pass `--stdio` to serve.",
        {"a.js": 'const on = argv.includes("--stdio")\n'},
        {"a.js": "const flags = {\n  stdio: {\n    type: Boolean,\n  },\n}\n"},
    ),
    "a condition": (
        "If `old/lock.pid` exists, delete it.",
        {"old/lock.pid": ""},
        {"old/lock.pid": None},
    ),
    "the past": (
        "`price_cart` was replaced by a service.",
        {"a.py": "def price_cart(): pass\n"},
        {"a.py": ""},
    ),
    "a sample of the old way": (
        '**Before** (by role):\n```json\n{"role": "TextField"}\n```',
        {"a.py": 'ROLES = ["TextField"]\n'},
        {"a.py": ""},
    ),
    "a sample of what not to write": (
        "### Prohibited patterns\n\n```python\nreturn price_cart() or 0\n```",
        {"a.py": "def price_cart(): pass\n"},
        {"a.py": ""},
    ),
    "a path that shows a convention": (
        "Tests mirror the source: `src/cart.py` has `tests/test_cart.py`.",
        {"src/cart.py": "a = 1\n", "tests/test_tax.py": ""},
        {"src/cart.py": "a = 2\n"},
    ),
    "a manifest that does not parse": (
        "Run `npm run lint`.",
        {"package.json": '{"scripts": {"lint": "x"}}'},
        {"package.json": '{"scripts": {'},
    ),
    "an argument of another program": (
        "Run `claude --output-format stream-json`.",
        {"a.ts": 'run(["--output-format", "stream-json"])\n'},
        {"a.ts": "ask()\n"},
    ),
    "a figure that another line still gives": (
        "CI runs Shoplint 2.4.0.",
        {"a.yml": "shoplint: 2.4.0\n", "b.yml": "shoplint: 2.4.0\n"},
        {"a.yml": "shoplint: 2.9.1\n"},
    ),
    "a small number beside a common word": (
        "Create 2 branches.",
        {"a.yml": "create-release: 2\n"},
        {"a.yml": "create-release: 3\n"},
    ),
    "npm runs the scripts of any manager": (
        "Run `npm run lint`.",
        {"package-lock.json": "{}", "package.json": '{"scripts": {"lint": "x"}}'},
        {"package-lock.json": None, "pnpm-lock.yaml": "b: 1"},
    ),
    "a word that is also a package": (
        "Guard clauses come first.",
        {"Gemfile": "gem 'guard'\n"},
        {"Gemfile": ""},
    ),
    "what must not come back": (
        "Do not recreate a global `src/services/` layer.",
        {"src/services/a.go": "a", "src/b.go": "b"},
        {"src/services/a.go": None},
    ),
    "the version that brought a feature": (
        "Range over functions (Go 1.23+)",
        {"go.mod": "module shop\ngo 1.23\n"},
        {"go.mod": "module shop\ngo 1.26\n"},
    ),
    "what a copy makes": (
        "```sh\ncp a/x.ts b/x.ts\n```",
        {"a/x.ts": "a", "b/x.ts": "b", "b/y.ts": "c"},
        {"b/x.ts": None},
    ),
    "an example of a name": (
        "- Family chat → `chat_family-group`",
        {"a.ts": 'const example = "chat_family-group"\n'},
        {"a.ts": ""},
    ),
    "a short name in passing": (
        "The logger adds a requestId to each line.",
        {"a.ts": "export const requestId = 1\n"},
        {"a.ts": ""},
    ),
    "a default is read the shell's way": (
        "`MAX_TRIES` is 2.",
        {"a.sh": "MAX_TRIES=2\n"},
        {"a.sh": "MAX_TRIES=${MAX_TRIES:-2}\n"},
    ),
    "a variable comes to name a key": (
        "`MAX_TRIES` is 7.",
        {"a.py": "MAX_TRIES = 7\n"},
        {"a.py": 'KEYS = {\n    "MAX_TRIES": "tries",\n}\n'},
    ),
    "an input that shows how": (
        "```sh\n./shop plan.md\n```",
        {"plan.md": "a", "shop": "b"},
        {"plan.md": None},
    ),
    "a command becomes a class": (
        "Run `shop show`.",
        {"package.json": '{"bin": {"shop": "a.js"}}', "a.js": "program.command('show')\n"},
        {
            "a.js": "",
            "b.ts": "class Show extends Command {\n  constructor() { super('show') }\n}\n",
        },
    ),
    "a heading that starts like a package": (
        "## Common Workflows",
        {"go.mod": "module shop\nrequire github.com/prometheus/common v0.1.0\n"},
        {"go.mod": "module shop\n"},
    ),
    "a file grows a little": (
        "`a.py` (100 lines) starts it.",
        {"a.py": "x\n" * 100},
        {"a.py": "x\n" * 108},
    ),
    "a file imports what it once defined": (
        "`price_cart` is in `a.py`.",
        {"a.py": "def price_cart(): pass\n"},
        {"a.py": "from b import *\n", "b.py": "def price_cart(): pass\n"},
    ),
    "a function comes to take anything": (
        "`price_cart(cart, coupon)` adds it up.",
        {"a.py": "def price_cart(cart, coupon): pass\n"},
        {"a.py": "def price_cart(cart, **options): pass\n"},
    ),
    "a default changes that the reader is to override": (
        "To be strict, set `LAX_CART=false`.",
        {"a.py": "LAX_CART = False\n"},
        {"a.py": "LAX_CART = True\n"},
    ),
    "a glob stands in a directive": (
        "`priceCart` adds it up.",
        {"a.go": "func priceCart() {\n}\n"},
        {"a.go": "//go:embed web/*\nfunc priceCart() {\n}\n"},
    ),
    "a script is no longer executable": (
        "`price_cart` adds it up.",
        {"a.sh": "price_cart() {\n}\n"},
        {"a.sh": None, "bin/shop": "#!/bin/sh\nprice_cart() {\n}\n"},
    ),
    "a tool's templates go": (
        "Name it `cart_line_item`.",
        {".tool/templates/a.py": "def cart_line_item(): pass\n"},
        {".tool/templates/a.py": None},
    ),
    "a version says since when": (
        "\n" * 10 + "Carts take coupons (v1.4.2).",
        {"package.json": '{"version": "1.4.2"}'},
        {"package.json": '{"version": "1.5.0"}'},
    ),
    "a file comes to be generated": (
        "See `src/a.py`.",
        {"src/a.py": "a", "src/b.py": "b"},
        {"src/a.py": None, ".gitignore": "a.py\n"},
    ),
    "a target goes to an included file": (
        "Run `make ship`.",
        {"Makefile": "ship:\n\ttrue\n"},
        {"Makefile": "-include vendor/ci/tasks\n"},
    ),
    "a name given as an example": (
        "Objects are in camel case (e.g., `cartOptions`).",
        {"a.ts": "export const cartOptions = {}\n"},
        {"a.ts": "let x;\n"},
    ),
    "a variable that is now joined from parts": (
        "`SHOP_LOG_LEVEL` sets it.",
        {"a.swift": 'env("SHOP_LOG_LEVEL")\n'},
        {"a.swift": 'register(domain: "Shop")\nenv("LOG_LEVEL")\n'},
    ),
    "a version that the named file gives": (
        "`.rubocop.yml` targets Ruby 3.3.",
        {".rubocop.yml": "TargetRubyVersion: 3.3\n", ".ruby-version": "3.3.0\n"},
        {".ruby-version": "4.0.1\n"},
    ),
    "a route that a workflow called": (
        "Plugins show in `/api/v1/plugins`.",
        {".github/workflows/a.yml": "run: curl localhost/ '/api/v1/plugins'\n"},
        {".github/workflows/a.yml": "run: make\n"},
    ),
    "a former name": (
        "`Basket` (renamed from `CartLine`) has prices.",
        {"a.ts": "class Basket {}\nclass CartLine {}\n"},
        {"a.ts": "class Basket {}\n"},
    ),
    "a method of a framework": (
        "Set up views in `viewDidLoad()`.",
        {"a.swift": "override func viewDidLoad() {\n}\n"},
        {"a.swift": "let x = 1\n"},
    ),
    "a target that an included file brings": (
        "Run `make installcheck`.",
        {"Makefile": "include $(PGXS)\ninstallcheck:\n\ttrue\n"},
        {"Makefile": "include $(PGXS)\n"},
    ),
    "an argument of one call": (
        "Then pass on `dry_run: false`.",
        {"a.ts": "plan({\n  dry_run: false,\n})\n"},
        {"a.ts": "plan({\n  dry_run: true,\n})\n"},
    ),
    "a name that shows a style": (
        "- ✅ `SIZE_XS`, `CARD_GAP`",
        {"a.c": "#define SIZE_XS 1\n"},
        {"a.c": "int x;\n"},
    ),
    "tasks go to a file of their own": (
        "Run `poe lint`.",
        {"pyproject.toml": '[tool.poe.tasks]\nlint = "x"\n'},
        {"pyproject.toml": "", "poe_tasks.toml": '[tasks]\nlint = "x"\n'},
    ),
    "a task of the documents' site": (
        "Run `cd apps/docs && npm run types:check`.",
        {
            "package.json": '{"scripts": {"types:check": "x"}}',
            "apps/docs/package.json": '{"scripts": {"types:check": "x"}}',
        },
        {"package.json": '{"scripts": {"a": "x"}}'},
    ),
    "an address that a file had": (
        "It is served at `/overlay.js`.",
        {"ui/overlay.js": "a", "ui/b.js": "b"},
        {"ui/overlay.js": None},
    ),
    "a crate goes to another repository": (
        "`DurableStore` keeps carts.",
        {"Cargo.toml": CARGO, "crates/shop-store/a.rs": "pub struct DurableStore;\n"},
        {
            "Cargo.toml": CARGO + '[dependencies]\nshop-store = { path = "../store" }\n',
            "crates/shop-store/a.rs": None,
        },
    ),
    "a path that starts where its neighbour does": (
        "See `web/src/cart/` and `src/tax/a.ts`.",
        {"web/src/cart/b.ts": "b", "src/tax/a.ts": "a"},
        {"src/tax/a.ts": None, "web/src/tax/a.ts": "a"},
    ),
    "a folder beside a file of its name": (
        "Sockets are in `src/ws/`.",
        {"src/ws.rs": "a", "web/src/ws/a.ts": "b"},
        {"src/ws.rs": None, "server/src/ws.rs": "a"},
    ),
    "the project's own copy of its product's file": (
        "Images are built from `shop.yaml`.",
        {"shop.yaml": "a: 1\n", "a.go": 'const File = "shop.yaml"\n'},
        {"shop.yaml": None, ".shop.yaml": "a: 1\n"},
    ),
    "a function goes to a package for documents": (
        "`GenYaml` writes it.",
        {"internal/a.go": "func GenYaml() {\n}\n"},
        {"internal/a.go": None, "internal/docs/a.go": "func GenYaml() {\n}\n"},
    ),
    "a line with both values": (
        "The max connections are 2 in tests, and 10 in production.",
        {"a.py": "MAX_CONNECTIONS = 10\n"},
        {"a.py": "MAX_CONNECTIONS = 2\n"},
    ),
    "the test that a new project comes with": (
        "To run one file: `phpunit tests/ExampleTest.php`.",
        {"tests/ExampleTest.php": "a", "tests/CartTest.php": "b"},
        {"tests/ExampleTest.php": None},
    ),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_change_kills_nothing(name, folder):
    line, before, after = HARMLESS[name]
    start(folder, line, before)
    change(folder, after)
    for flags in ([], ["--since", "HEAD^"]):
        assert [item for item in reported(folder, *flags) if item["level"] == "dead"] == []


def test_a_workflows_own_value_corrects_no_note(folder):
    line = "Thinking is on (budgetTokens: 32000)."
    source = {"a.ts": "think({ budgetTokens: pick(32000) })\n"}
    start(folder, line, {**source, ".github/workflows/a.yml": "budgetTokens: 32000\n"})
    change(folder, {".github/workflows/a.yml": "budgetTokens: 64000\n"})
    folder.run("audit", "--fix", code=None)
    assert line in folder.read("CLAUDE.md")
