"""Each kind of anchor, in each language: true when written, and dead after the world moves."""

import pytest

CLAP = """#[derive(Subcommand)]
enum Command {
    %s {
        #[arg(long)]
        %s: bool,
    },
}
"""
COBRA = """var c = &cobra.Command{
\tUse: "%s [id]",
}

func init() { c.Flags().Bool("%s", false, "") }
"""
TYPER = "@app.command()\ndef %s(\n    %s: bool = typer.Option(False),\n):\n    pass\n"
POM = (
    "<log.version>%s</log.version><artifactId>logback</artifactId><version>${log.version}</version>"
)
CARGO = '[package]\nname = "shop"\n'
PYPROJECT = '[project]\nname = "shop"\n[project.scripts]\nshop = "shop:main"\n'

# A line, the files that make it true, what then changes (None deletes), the kind, the correction.
CASES = {
    "python function": (
        "`price_cart` adds it up.",
        {"a.py": "def price_cart():\n    pass\n"},
        {"a.py": "# price_cart\ndef total():\n    pass\n"},
        "symbol",
        None,
    ),
    "typescript type": (
        "Use `CartLine`.",
        {"a.ts": "export interface CartLine {}\n"},
        {"a.ts": "/* CartLine */\n"},
        "symbol",
        None,
    ),
    "go method": (
        "`Cart.AddLine()` appends.",
        {"a.go": "func (c *Cart) AddLine() {\n}\n"},
        {"a.go": "func (c *Cart) Add() {\n}\n"},
        "symbol",
        "`Cart.Add()` appends.",
    ),
    "rust struct": (
        "`CartLine` holds a price.",
        {"a.rs": "pub struct CartLine;\n"},
        {"a.rs": "pub struct Line;\n"},
        "symbol",
        None,
    ),
    "java method": (
        "`priceCart` is pure.",
        {"A.java": "class A {\n  int priceCart() {\n  }\n}\n"},
        {"A.java": "class A {}\n"},
        "symbol",
        None,
    ),
    "kotlin function": (
        "`priceCart` is pure.",
        {"A.kt": "fun priceCart() = 1\n"},
        {"A.kt": "fun total() = 1\n"},
        "symbol",
        None,
    ),
    "ruby class": (
        "`SyncCartJob` runs hourly.",
        {"a.rb": "class SyncCartJob\nend\n"},
        {"a.rb": "class SyncJob\nend\n"},
        "symbol",
        "`SyncJob` runs hourly.",
    ),
    "php function": (
        "Call `price_cart()`.",
        {"a.php": "<?php\nfunction price_cart() {}\n"},
        {"a.php": "<?php\n"},
        "symbol",
        None,
    ),
    "c function": (
        "`cart_price` returns cents.",
        {"a.c": "int cart_price(void)\n{\n}\n"},
        {"a.c": "// cart_price\n"},
        "symbol",
        None,
    ),
    "swift protocol": (
        "`CartStore` persists.",
        {"A.swift": "protocol CartStore {}\n"},
        {"A.swift": "protocol Store {}\n"},
        "symbol",
        None,
    ),
    "shell function": (
        "`deploy_all` loops.",
        {"a.sh": "deploy_all() {\n  :\n}\n"},
        {"a.sh": ":\n"},
        "symbol",
        None,
    ),
    "only a changelog keeps it": (
        "`price_cart` adds it up.",
        {"a.py": "def price_cart(): pass\n"},
        {"a.py": "", "CHANGELOG.md": "price_cart\n", "fixtures/a.py": "def price_cart(): pass\n"},
        "symbol",
        None,
    ),
    "route": (
        "`GET /api/carts` lists them.",
        {"a.js": "app.get('/api/carts', list)\n"},
        {"a.js": "app.get('/api/baskets', list)\n"},
        "symbol",
        None,
    ),
    "variable": (
        "Set `SHOP_DB_URL` first.",
        {"a.py": "os.environ['SHOP_DB_URL']\n"},
        {"a.py": "os.environ['DB']\n"},
        "variable",
        None,
    ),
    "variable with a prefix": (
        "Set `SHOP_PAGE_SIZE` first.",
        {"a.py": "class S(BaseSettings):\n    page_size: int\n"},
        {"a.py": "class S(BaseSettings):\n    pass\n"},
        "variable",
        None,
    ),
    "just": (
        "Run `just lint`.",
        {"justfile": "lint *args:\n  ruff\n"},
        {"justfile": "check:\n  ruff\n"},
        "command",
        None,
    ),
    "task": (
        "Run `task docs`.",
        {"Taskfile.yml": "tasks:\n  docs: {}\n"},
        {"Taskfile.yml": "tasks:\n  site: {}\n"},
        "command",
        None,
    ),
    "rake": (
        "Run `rake seed`.",
        {"Rakefile": "task :seed do\nend\n"},
        {"Rakefile": "task :fill do\nend\n"},
        "command",
        None,
    ),
    "mise": (
        "Run `mise run ci`.",
        {"mise.toml": "[tasks.ci]\nrun = 'x'\n"},
        {"mise.toml": "[tasks.all]\nrun = 'x'\n"},
        "command",
        None,
    ),
    "composer": (
        "Run `composer run lint`.",
        {"composer.json": '{"scripts": {"lint": "x"}}'},
        {"composer.json": "{}"},
        "command",
        None,
    ),
    "extra": (
        'Run `pip install ".[dev]"`.',
        {"pyproject.toml": "[project.optional-dependencies]\ndev = []\n"},
        {"pyproject.toml": "[project]\n"},
        "command",
        None,
    ),
    "clap subcommand": (
        "Run `shop sync-all`.",
        {"Cargo.toml": CARGO, "a.rs": CLAP % ("SyncAll", "x")},
        {"a.rs": CLAP % ("Pull", "x")},
        "command",
        None,
    ),
    "cobra subcommand": (
        "Run `shop refund`.",
        {"cmd/shop/a.go": COBRA % ("refund", "x")},
        {"cmd/shop/a.go": COBRA % ("repay", "x")},
        "command",
        None,
    ),
    "typer subcommand": (
        "Run `uv run shop refund`.",
        {"pyproject.toml": PYPROJECT, "a.py": TYPER % ("refund", "x")},
        {"a.py": TYPER % ("repay", "x")},
        "command",
        None,
    ),
    "clap flag": (
        "Run `shop pull --dry-run`.",
        {"Cargo.toml": CARGO, "a.rs": CLAP % ("Pull", "dry_run")},
        {"a.rs": CLAP % ("Pull", "x")},
        "flag",
        None,
    ),
    "cobra flag": (
        "Run `shop pull --force`.",
        {"cmd/shop/a.go": COBRA % ("pull", "force")},
        {"cmd/shop/a.go": COBRA % ("pull", "x")},
        "flag",
        None,
    ),
    "constant": (
        "`MaxItems` is 50.",
        {"a.go": "const MaxItems = 50\n"},
        {"a.go": "// const MaxItems = 50\nconst MaxItems = 75\n"},
        "value",
        "`MaxItems` is 75.",
    ),
    "another unit": (
        "`TIMEOUT_MS` is 60 seconds.",
        {"a.ts": "export const TIMEOUT_MS = 60_000;\n"},
        {"a.ts": "export const TIMEOUT_MS = 90_000;\n"},
        "value",
        "`TIMEOUT_MS` is 90 seconds.",
    ),
    "default of a variable": (
        "`SHOP_PORT` (default: 8080)",
        {"a.py": 'SHOP_PORT = int(os.getenv("SHOP_PORT", "8080"))\n'},
        {"a.py": 'SHOP_PORT = int(os.getenv("SHOP_PORT", "9090"))\n'},
        "value",
        "`SHOP_PORT` (default: 9090)",
    ),
    "key of a named file": (
        "In `k8s/web.yaml`, `replicas` is 3.",
        {"k8s/web.yaml": "spec:\n  replicas: 3\n"},
        {"k8s/web.yaml": "spec:\n  replicas: 5\n"},
        "value",
        "In `k8s/web.yaml`, `replicas` is 5.",
    ),
    "number by its words": (
        "Each chunk has 900 tokens.",
        {"a.py": "CHUNK_SIZE_TOKENS = 900\n"},
        {"a.py": "CHUNK_SIZE_TOKENS = 1200\n"},
        "value",
        "Each chunk has 1200 tokens.",
    ),
    "go": (
        "Requires Go 1.22+.",
        {"go.mod": "module a\ngo 1.22.1\n"},
        {"go.mod": "module a\ngo 1.24.0\n"},
        "version",
        "Requires Go 1.24+.",
    ),
    "python": (
        "Python 3.10+",
        {"pyproject.toml": '[project]\nrequires-python = ">=3.10"\n'},
        {"pyproject.toml": '[project]\nrequires-python = "<4,>=3.12"\n'},
        "version",
        "Python 3.12+",
    ),
    "npm package": (
        "Built with Next.js 15.",
        {"package.json": '{"dependencies": {"next": "^15.1.0"}}'},
        {"package.json": '{"dependencies": {"next": "^16.0.2"}}'},
        "version",
        "Built with Next.js 16.",
    ),
    "image": (
        "It runs on `postgres:15`.",
        {"compose.yaml": "services:\n  db:\n    image: postgres:15-alpine\n"},
        {"compose.yaml": "services:\n  db:\n    image: postgres:17-alpine\n"},
        "version",
        "It runs on `postgres:17`.",
    ),
    "platform": (
        "Needs macOS 13.0+.",
        {"Package.swift": "platforms: [.macOS(.v13)]\n"},
        {"Package.swift": 'platforms: [.macOS("14.0")]\n'},
        "version",
        "Needs macOS 14.0+.",
    ),
    "own version": (
        "**Version**: 1.2.0",
        {"Cargo.toml": CARGO + 'version = "1.2.0"\n'},
        {"Cargo.toml": CARGO + 'version = "1.3.0"\n'},
        "version",
        "**Version**: 1.3.0",
    ),
    "gem": (
        "Jobs run on GoodJob.",
        {"Gemfile": 'gem "good_job"\n'},
        {"Gemfile": '# gem "good_job"\ngem "sidekiq"\n'},
        "dependency",
        None,
    ),
    "maven": (
        "JSON goes through `gson`.",
        {"pom.xml": "<artifactId>gson</artifactId>\n"},
        {"pom.xml": "<artifactId>moshi</artifactId>\n"},
        "dependency",
        None,
    ),
    "length": (
        "`a.py` (10 lines) starts it.",
        {"a.py": "x\n" * 10},
        {"a.py": "x\n" * 30},
        "count",
        "`a.py` (30 lines) starts it.",
    ),
    "files of a folder": (
        "There are 3 migrations in `db/migrations/`.",
        {f"db/migrations/{n}.sql": "" for n in "abc"},
        {"db/migrations/d.sql": ""},
        "count",
        None,
    ),
    "entries of a key": (
        "`compose.yaml` has three services.",
        {"compose.yaml": "services: {a: 1, b: 2, c: 3}\n"},
        {"compose.yaml": "services: {a: 1, b: 2}\n"},
        "count",
        None,
    ),
    "members of an enum": (
        "`CartState` (open, paid, sent) is stored.",
        {"a.rs": "enum CartState {\n    Open,\n    Paid,\n    Sent,\n}\n"},
        {"a.rs": "enum CartState {\n    Open,\n    Paid,\n}\n"},
        "list",
        None,
    ),
    "moved file": (
        "Prices are in `src/price.py`.",
        {"src/price.py": "def price():\n    return 1\n"},
        {"src/price.py": None, "lib/price.py": "def price():\n    return 1\n"},
        "path",
        "Prices are in `lib/price.py`.",
    ),
    "into a workspace": (
        "Prices are in `src/price.py`.",
        {"src/price.py": "def price():\n    return 1\n"},
        {"src/price.py": None, "core/src/price.py": "def price():\n    return 1\n"},
        "path",
        "Prices are in `core/src/price.py`.",
    ),
    "after cd": (
        "```sh\ncd web\nnode tools/seed.js\n```",
        {"web/tools/seed.js": "", "web/a.js": ""},
        {"web/tools/seed.js": None},
        "path",
        None,
    ),
    "tree": (
        "```\nsrc/\n├── a.py\n└── cart/\n    └── b.py\n```",
        {"src/a.py": "", "src/cart/b.py": "", "src/cart/c.py": "c", "lib/b.py": "b"},
        {"src/cart/b.py": None},
        "path",
        None,
    ),
    "a default of a variable": (
        "- `CART_WAIT`: how long to wait (default: 30)",
        {"a.js": "const o = { wait: parseInt(process.env.CART_WAIT) || 30, }\n"},
        {"a.js": "const o = { wait: parseInt(process.env.CART_WAIT) || 45, }\n"},
        "value",
        "- `CART_WAIT`: how long to wait (default: 45)",
    ),
    "a default on a later line": (
        "`cart_limit` defaults to 30.",
        {"a.py": "class C:\n    cart_limit: int = Field(\n        default=30,\n    )\n"},
        {"a.py": "class C:\n    cart_limit: int = Field(\n        default=45,\n    )\n"},
        "value",
        "`cart_limit` defaults to 45.",
    ),
    "a constant of one word": (
        "`TIMEOUT` is 30.",
        {"a.py": "TIMEOUT = 30\n"},
        {"a.py": "TIMEOUT = 45\n"},
        "value",
        "`TIMEOUT` is 45.",
    ),
    "a figure beside its word": (
        "CI runs Shoplint 2.4.0 on each push.",
        {"ci.yml": "shoplint-version: v2.4.0\n"},
        {"ci.yml": "shoplint-version: v2.9.1\n"},
        "value",
        None,
    ),
    "a figure in a named file": (
        "Current: 5.37.0 (see `ci.yml`)",
        {"ci.yml": "tag: 5.37.0\n"},
        {"ci.yml": "tag: 5.39.0\n"},
        "value",
        None,
    ),
    "a literal": (
        "Images go to `quay.io/acme/shop`.",
        {"ci.yml": "image: quay.io/acme/shop\n"},
        {"ci.yml": "image: quay.io/store/shop\n"},
        "value",
        None,
    ),
    "a literal in a sample": (
        "```yaml\napiVersion: shop.io/v1beta1\nkind: Cart\n```",
        {"a.yaml": "apiVersion: shop.io/v1beta1\nkind: Cart\n"},
        {"a.yaml": "apiVersion: shop.io/v1\nkind: Cart\n"},
        "value",
        None,
    ),
    "a class with its package": (
        "Time comes from `org.shop.util.Clock`.",
        {"src/org/shop/util/Clock.java": "class Clock {}\n"},
        {"src/org/shop/util/Clock.java": None, "src/org/shop/time/Clock.java": "class Clock {}\n"},
        "path",
        None,
    ),
    "a Gradle module": (
        "`:core:cart` adds up.",
        {"core/cart/build.gradle": "a", "core/tax/build.gradle": "b"},
        {"core/cart/build.gradle": None},
        "path",
        None,
    ),
    "a package manager": (
        "Run `yarn install` first.",
        {"yarn.lock": "a"},
        {"yarn.lock": None, "pnpm-lock.yaml": "b: 1"},
        "dependency",
        None,
    ),
    "a list that names no folder": (
        "The steps: price-it, tax-it, ship-it, bill-it, mail-it",
        {f"steps/{name}-it.py": name for name in ("price", "tax", "ship", "bill", "mail")},
        {"steps/mail-it.py": None},
        "list",
        None,
    ),
    "the tests of a file": (
        "`tests/test_a.py` has 3 tests.",
        {"tests/test_a.py": "def test_a(): pass\n" * 3},
        {"tests/test_a.py": "def test_a(): pass\n" * 5},
        "count",
        None,
    ),
    "a library's name in a named file": (
        "`a.ts` uses `HttpTransport`.",
        {"a.ts": "import { HttpTransport } from 'x'\n"},
        {"a.ts": "import { serve } from 'x'\n"},
        "symbol",
        None,
    ),
    "a feature of a crate": (
        "Build with `cargo build --features gifts`.",
        {"Cargo.toml": CARGO + "[features]\ngifts = []\n"},
        {"Cargo.toml": CARGO},
        "command",
        None,
    ),
    "a package in lower case": (
        "It is compiled via tsup.",
        {"package.json": '{"devDependencies": {"tsup": "8.0.0"}}'},
        {"package.json": '{"devDependencies": {"tsdown": "1.0.0"}}'},
        "dependency",
        None,
    ),
    "a column of counts": (
        "| File | Tests |\n|---|---|\n| `tests/test_a.py` | 3 |",
        {"tests/test_a.py": "def test_a(): pass\n" * 3},
        {"tests/test_a.py": "def test_a(): pass\n" * 5},
        "count",
        None,
    ),
    "import": (
        "```python\nfrom shop.cart import Cart\n```",
        {"shop/cart.py": "", "shop/a.py": "a"},
        {"shop/cart.py": None},
        "path",
        None,
    ),
    "a function leaves its file": (
        "`price_cart` is in `a.py`.",
        {"a.py": "def price_cart(): pass\n"},
        {"a.py": "x = 1\n", "b.py": "def price_cart(): pass\n"},
        "symbol",
        None,
    ),
    "a class leaves its folder": (
        "```\nsrc/\n└── cart/   # CartLine, CartTotal\n```",
        {
            "src/cart/CartLine.php": "class CartLine {}",
            "src/cart/CartTotal.php": "class CartTotal {}",
        },
        {"src/cart/CartTotal.php": None, "src/tax/CartTotal.php": "class CartTotal {}"},
        "symbol",
        None,
    ),
    "a parameter": (
        "`price_cart(cart, coupon)` adds it up.",
        {"a.py": "def price_cart(cart, coupon): pass\n"},
        {"a.py": "def price_cart(cart): pass\ncoupon = 1\n"},
        "symbol",
        None,
    ),
    "a member of an enum": (
        "`CartState.PAID` is final.",
        {"a.py": "class CartState(Enum):\n    OPEN = 1\n    PAID = 2\n"},
        {"a.py": "class CartState(Enum):\n    OPEN = 1\n\nPAID = 2\n"},
        "symbol",
        None,
    ),
    "a service": (
        "Run `docker compose exec web sh`.",
        {"compose.yml": "services:\n  web: {}\n"},
        {"compose.yml": "services:\n  app: {}\n"},
        "command",
        None,
    ),
    "own version in source": (
        "Version: 1.4.2",
        {"shop/_version.py": '__version__ = "1.4.2"\n'},
        {"shop/_version.py": '__version__ = "1.5.0"\n'},
        "version",
        "Version: 1.5.0",
    ),
    "a package that only a message names": (
        "Schemas use Zod.",
        {"package.json": '{"dependencies": {"zod": "3"}}', "a.ts": 'import {z} from "zod"\n'},
        {"package.json": "{}", "a.ts": 'warn("no more zod")\n'},
        "dependency",
        None,
    ),
    "a count by its noun": (
        "Migration count: 8",
        {f"db/migrations/{n}.sql": "a" for n in range(8)},
        {"db/migrations/8.sql": "a"},
        "count",
        None,
    ),
    "a drawing from its writer's home": (
        "```\n/home/me/shop/\n└── src/\n    └── a.py\n```",
        {"src/a.py": "a", "src/b.py": "b"},
        {"src/a.py": None},
        "path",
        None,
    ),
    "a script's flag": (
        "Run `python ship.py --fast`.",
        {
            "ship.py": 'ArgumentParser().add_argument("--fast")\n',
            "other.py": 'ArgumentParser().add_argument("--fast")\n',
        },
        {"ship.py": 'ArgumentParser().add_argument("speed")\n'},
        "flag",
        None,
    ),
    "a .gitignore saved on Windows": (
        "See `src/a.py`.",
        {".gitignore": "a\r\n\r\nb\r\n", "src/a.py": "a", "src/b.py": "b"},
        {"src/a.py": None},
        "path",
        None,
    ),
    "a folder named as its program": (
        "See `cmd/shop/a.go`.",
        {"cmd/shop/a.go": "a", "cmd/shop/b.go": "b"},
        {"cmd/shop/a.go": None, ".gitignore": "shop\n"},
        "path",
        None,
    ),
    "folders before a placeholder": (
        "See `charts/<service>/values.yaml`.",
        {"charts/web/values.yaml": "a: 1"},
        {"charts/web/values.yaml": None},
        "path",
        None,
    ),
    "a property of Maven": (
        "We log with logback 1.5.",
        {"pom.xml": POM % "1.5.2"},
        {"pom.xml": POM % "1.6.0"},
        "version",
        "We log with logback 1.6.",
    ),
    "a lowered minimum": (
        "Needs Python 3.12+.",
        {"pyproject.toml": '[project]\nrequires-python = ">=3.12"\n'},
        {"pyproject.toml": '[project]\nrequires-python = ">=3.11"\n'},
        "version",
        "Needs Python 3.11+.",
    ),
    "a line that tells of another change": (
        "`src/a.py` lists the dropped carts (#1234).",
        {"src/a.py": "a", "src/b.py": "b"},
        {"src/a.py": None},
        "path",
        None,
    ),
    "a target that only .PHONY keeps": (
        "Run `make ship`.",
        {"Makefile": "include a.mk\n.PHONY: ship\nship:\n\ttrue\n"},
        {"Makefile": "include a.mk\n.PHONY: ship\n"},
        "command",
        None,
    ),
}


def change(folder, files):
    for name, text in files.items():
        if text is None:
            (folder.path / name).unlink()
        else:
            folder.write(name, text)
    folder.commit()
    return folder.git("rev-parse", "HEAD").strip()


def start(folder, line, files):
    folder.git("init", "--quiet")
    change(folder, {**files, "CLAUDE.md": f"# Shop\n\n{line}\n"})


def reported(folder, *flags):
    return folder.items("audit", *flags, code=None)


@pytest.mark.parametrize("name", CASES)
def test_a_true_line_dies_with_what_it_named(name, folder):
    line, before, after, kind, correction = CASES[name]
    start(folder, line, before)
    assert reported(folder) == []
    breaker = change(folder, after)
    (since,) = reported(folder, "--since", "HEAD^")
    change(folder, {"other.txt": "later\n"})
    (item,) = reported(folder)
    assert (item["level"], item["kind"]) == ("dead", kind)
    assert (since["level"], since["line"]) == ("dead", item["line"])
    assert item["commit"] == (None if kind == "count" else breaker)
    assert reported(folder, "--since", "HEAD^") == []
    folder.run("audit", "--fix", code=0 if correction else 1)
    assert folder.read("CLAUDE.md") == f"# Shop\n\n{correction or line}\n"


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
}


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_change_kills_nothing(name, folder):
    line, before, after = HARMLESS[name]
    start(folder, line, before)
    change(folder, after)
    for flags in ([], ["--since", "HEAD^"]):
        assert [item for item in reported(folder, *flags) if item["level"] == "dead"] == []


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
