"""Conflicts by subject: one thing with two values, in notes as people and agents write them."""

import pytest

PROJECT = ("CLAUDE.md", "memory-bank/techContext.md")


def report(vault, notes):
    for path, text in notes.items():
        vault.write(path, text + "\n")
    return [(item["rule"], item["level"]) for item in vault.items("conflicts")]


@pytest.mark.parametrize(
    "rule, first, second",
    [
        (
            "version",
            "## Stack\n- **Runtime**: Node 18",
            "## Setup\n- Needs Node.js v20.11+ and git",
        ),
        ("version", "- `acme/kiln-sdk` >= 0.4: the client", "1. **kiln-sdk v0.2.1**: protocol"),
        ("version", "- **Kotlin Version**: 1.9", "- Written in Kotlin 2.1, built with Gradle"),
        ("number", "- **Line length**: 79 characters", "- Style: type hints, max 120 char lines"),
        ("number", "- Line length: 79 characters", "- Max 100 char lines"),
        ("number", "- Dev server: http://localhost:5173", "- The dev server runs on port 3000"),
        ("number", "- 212 passing tests (80% coverage)", "- Expect 9 suites, 340 tests passing"),
        ("number", "## Uploads\n- `MAX_RETRIES` is 3", "## Tuning\n- MAX_RETRIES: 5"),
        ("choice", "- **Database**: SQLite, in one file", "## Stack\n- PostgreSQL for all storage"),
        ("choice", "- **Package manager**: pnpm", "## Commands\n- `npm run build` makes the site"),
        ("gone", "The `sync all` task was renamed to `pull`.", "- Update: `just sync all --yes`"),
        ("gone", "- Tests: Vitest (not Jest)", "## Testing\n- Jest runs each file in a worker"),
        ("location", "- Rates are in `src/tax/rates.ts`", "## Files\n- `lib/rates.ts` - VAT table"),
        ("value", "- **Bundle ID**: `com.acme.pay`", "## Release\n- Bundle ID: `io.acme.pay`"),
        ("status", "## Not started\n- CSV export", "## What works\n- ✅ CSV export (with headers)"),
        ("status", "## Known limitations\n- No invoice archive", "- **Invoice archive**: in S3"),
        ("status", "- Billing webhooks are planned for 2.0", "- Sync: billing webhooks, signed"),
        ("status", "- Tax table import is not yet implemented", "- Rates: the tax table, by year"),
        ("status", "- Refunds are done. Gift cards are not started.", "- ✅ Sales, gift cards"),
        ("status", "## Next steps\n### Shop\n- Add gift cards", "## Changes\n- Added gift cards"),
        ("status", "- `vat.c` (not started)", "- Tax: `vat.h` and `vat.c` hold the rates"),
        ("status", "- Redis (planned)", "## Recent changes\n- Added Redis for the cache"),
        (
            "status",
            "| Part | State |\n|-|-|\n| Gift cards | Done, 100% |",
            "## Planned\n- Gift cards",
        ),
        ("status", "- No automated tests", "## Billing\n- Wrote 12 tests for the refund API"),
        ("status", "- Phase 3 (in progress)", "## Done\n- Phase 3: complete"),
        ("status", "- There are no automated tests yet.", "## Checks\n- Run `cargo test --all`"),
        ("status", "- No linter is configured, so read the diff", "- Style: ESLint, flat config"),
        ("status", "- No CI/CD pipeline", "## Release\n- GitHub Actions builds each tag"),
        ("number", "## Habits\n- The project has 410 tests", "- `make check` runs all 655 tests"),
        ("choice", "- Hosting: Netlify", "- The site is deployed on Vercel"),
        ("location", "- Seed it: `python seed_shop.py`", "```sh\nuv run bin/seed_shop.py\n```"),
    ],
)
def test_one_thing_with_two_values(vault, rule, first, second):
    assert report(vault, dict(zip(PROJECT, (first, second), strict=True))) == [(rule, "possible")]


@pytest.mark.parametrize(
    "first, second",
    [
        ("- Python 3.10+", "- **Language**: Python 3.12"),
        ("- Upgraded from React 17 to React 18", "- UI: React 19"),
        ("- Expo Router 5", "- Tanstack Router v1.2"),
        ("## Staging\n- API port: 8080", "## Production\n- API port: 443"),
        ("## db-1\n- Disk size: 40 GB", "## db-2\n- Disk size: 80 GB"),
        ("## Cache\n- Timeout: 5 s", "## Uploads\n- Timeout: 90 s"),
        ("- 12 unit tests pass", "- 40 integration tests pass"),
        ("- **Database**: Postgres\n- SQLite for the fixtures", "- Storage: SQLite"),
        ("- **Package manager**: pnpm", "- `npm install -g acme` gives the command"),
        ("- Never use `rm -rf` on the cache", "- `rm -rf build` cleans up"),
        ("- Do not run `git add` yet", "- `git add -A` stages it all"),
        ("## Original settings\n- Gateway port: 7860", "- Gateway port: 8000"),
        ("- Average response time: 9 s", "- Seen in CI: 12 s average response time"),
        ("- **Tested on**: Ubuntu with uv 0.8.11", "- **Package manager**: uv 0.9.2"),
        ("- **Gateway port**: 8081 (8080 when local)", "- Gateway port: 8080"),
        ("## Complete the import\n- Schema checks", "- Schema checks (planned)"),
        ("- The guide is `docs/tax-guide.md`", "- Rules: `.claude/rules/tax-guide.md`"),
        ("## Next steps\n- Gift cards", "## Done\n- Added a printable page of gift cards"),
        ("- Entry: `web/index.ts`", "- See `api/index.ts`"),
        ("## Planned\n- CSV export scheduling", "## Done\n- CSV export"),
        ("## Next steps\n- CSV export", "- CSV export: one row for each invoice"),
        ("## Not started\n- CSV export", "## Success criteria\n- ✅ CSV export"),
        ("## Planned\n- Better CSV export", "## Done\n- Better CSV export"),
        ("## Planned\n- Error handling", "## Done\n- Error handling"),
        ("## Notes for future sessions\n- Gift cards: in `gift.ts`", "## Done\n- Gift cards"),
        ("- Planned layout: `docs/shop.md`", "- Design: `docs/shop.md` has the pages"),
        ("- Began the gift cards", "## Next steps\n- Gift cards"),
        ("- The page lists upcoming gift cards", "## Done\n- Gift cards"),
        ("## Why\n- Banks have no built-in gift cards", "## Done\n- Gift cards"),
        ("## Planned\n- Gift card refunds", "## Done\n- Gift card sales"),
        ("- CSV export (not yet tested)", "## Done\n- CSV export"),
        ("- There are no tests for the importer", "- Run `npm test`"),
        ("- A point outside `crop_box` is dropped", "- `crop_box` is set on each frame"),
        ("- No `job_id` column is renamed", "- Rows are found by `job_id`"),
        ("- Status: phase 1 complete, phase 2 in progress", "## Done\n- Phase 1: the engine"),
        ("- Runs on Python 3.10 through 3.13", "- Lint runs under Python 3.13"),
        (
            "- Manifest: `web/shop.json`",
            f"- {'The export is slow. ' * 12}It writes `out/shop.json`.",
        ),
        ("- No linting errors", "- Style: ESLint"),
        ("- No tests yet", "## Ideas\n- We could add Vitest"),
        ("- No tests yet\n- `npm test` is a stub", "- Run `npm test`"),
        ("- Backend: all 90 tests pass", "- The project has 410 tests"),
        ("- Runs on Bash 3.0+", "## Features\n- `mapfile` (Bash 4.0+)"),
        ("- Node 18 runs the worker\n\n## Web\n- Node 22 builds it", "- Needs Node 22"),
    ],
)
def test_what_can_both_hold(vault, first, second):
    assert report(vault, dict(zip(PROJECT, (first, second), strict=True))) == []


@pytest.mark.parametrize(
    "paths",
    [
        ("web/CLAUDE.md", "api/CLAUDE.md"),
        ("projects/corvo.md", "projects/harbin.md"),
        ("log/2026-03-01.md", "log/2026-05-09.md"),
    ],
)
def test_other_projects_and_other_days(vault, paths):
    texts = ("- Python 3.9\n- 90 tests pass", "- Python 3.12\n- 140 tests pass")
    assert report(vault, dict(zip(paths, texts, strict=True))) == []


def test_one_note_has_work_both_done_and_left_to_do(vault):
    text = "## What works\n- Gift cards\n\n## What's left to build\n- Gift cards\n- Refunds"
    assert report(vault, {"memory-bank/progress.md": text}) == [("status", "possible")]


def test_two_sections_may_say_the_same_of_their_own_subjects(vault):
    line = "- The tool overwrites the original file without a backup"
    vault.write("images.md", f"## Cropping\n{line}\n\n## Sharpening\n{line}\n")
    assert vault.json("conflicts")["duplicates"] == []


def test_the_copy_to_keep_is_the_one_that_agents_load(vault):
    for path in ("Billing.md", "CLAUDE.md"):
        vault.write(path, "Corvo sends its invoices on Fridays.\n")
    (found,) = vault.json("conflicts")["duplicates"]
    assert "supersede Billing.md:1 --by CLAUDE.md:1" in found["next"]


def test_one_note_may_describe_what_is_still_to_come(vault):
    text = "## Design\n- Gift cards: one code each\n\n## State\n- Gift cards: not implemented"
    assert report(vault, {"CLAUDE.md": text}) == []


def test_a_field_belongs_to_its_note(vault):
    notes = {
        "options/name.md": "- type: `string`\n- Tea.",
        "options/date.md": "- type: `date`\n- Tea.",
    }
    assert report(vault, notes) == []


def test_private_memory_is_held_against_shared_notes(project, make_folder):
    private = make_folder("private")
    private.run("init")
    private.run("config", "--this-vault", "project", project.path)
    private.add("The staging pool has 9 workers.")
    private.add("The staging pool has 12 workers.")
    project.write("CLAUDE.md", "- The staging pool has 4 workers.\n")
    project.commit()
    project.run("init")
    found = project.json("conflicts", "--record")
    assert {(item["a"]["vault"], item["b"]["path"]) for item in found["items"]} == {
        (str(private.path), "CLAUDE.md")
    }
    assert (len(found["items"]), found["recorded"]) == (2, 0)
    assert project.run("decay", "--quiet").stdout == ""


def test_rows_of_one_table_and_steps_of_one_task(vault):
    table = "| Service | Port |\n|---|---|\n| api | 80 |\n| api | 443 |\n"
    steps = "# Setup\n- Click on Import `users.csv`\n- Click on Import `teams.csv`"
    assert report(vault, {"ports.md": table, "setup.md": steps}) == []


def test_a_negative_word_is_no_conflict(vault):
    text = "- The editor does not follow symlinks.\n- Symlinks are broken in the editor."
    assert report(vault, {"a.md": text}) == []


def test_an_index_line_and_its_note(vault):
    vault.write("MEMORY.md", "- [State](state.md) — parser is merged; 90 tests pass\n")
    vault.write("state.md", "**140 tests pass, 0 failures.**\n")
    (found,) = vault.items("conflicts")
    assert found["rule"] == "number" and "tests" in found["about"]
    assert "(number: " in vault.run("conflicts").stdout


@pytest.mark.parametrize(
    "rule, line, note",
    [
        ("value", "— we deploy to Heroku from main", "We deploy to Vercel from main."),
        (
            "negation",
            "- the worker retries failed charges",
            "The worker never retries failed charges.",
        ),
        ("status", "— in progress, blocked on tax", "The checkout rewrite was merged last week."),
        ("gone", "— Jest covers the totals", "Jest is no longer used."),
        (None, "— the worker retries failed charges", "The worker retries failed charges."),
    ],
)
def test_an_index_line_is_read_as_a_sentence(vault, rule, line, note):
    notes = {
        "MEMORY.md": f"- [Checkout rewrite](checkout.md) {line}\n- Tea is free.",
        "checkout.md": f"{note}\n\nAsk Mei about it.",
    }
    assert report(vault, notes) == ([(rule, "possible")] if rule else [])
    assert vault.json("conflicts")["duplicates"] == []


def test_index_lines_are_each_about_their_own_note(vault):
    index = "- [Web](web.md) — the timeout is 5 s\n- [Jobs](jobs.md) — the timeout is 90 s"
    assert report(vault, {"MEMORY.md": index, "jobs.md": "The timeout is 90 s.\n\nTea."}) == []


def test_an_old_log_and_a_current_page(vault):
    notes = {"memory/2026-01-05.md": "- Built with Go 1.21\n- Lunch.", "MEMORY.md": "- Go 1.24"}
    assert report(vault, notes) == [("version", "possible")]


def test_one_pair_stands_for_two_notes_and_a_few_for_a_subject(vault):
    old = "\n".join(f"- Module {name} is built with Go 1.21" for name in "abcdefghijk")
    assert len(report(vault, {PROJECT[0]: old, PROJECT[1]: "- Go 1.24"})) == 1
    more = {f"memory-bank/{name}.md": "- Go 1.24" for name in ("setup", "stack", "tools", "notes")}
    assert len(report(vault, more)) == 4


def test_digits_in_a_folders_name_make_no_diary(vault):
    notes = {
        "app-2024/CLAUDE.md": "- Go 1.21\n- Tea.",
        "app-2024/AGENTS.md": "- Built with Go 1.24",
    }
    assert report(vault, notes) == [("version", "possible")]


def test_a_folder_may_make_an_exception(vault):
    notes = {"CLAUDE.md": "- Never use `vite`.", "web/CLAUDE.md": "- Built with Vite"}
    assert report(vault, notes) == []


def test_notes_on_one_task_are_of_their_day(vault):
    summary = "- No tests yet\n- The parser is merged"
    notes = {"CLAUDE.md": "- All 140 tests pass", "memory-bank/task-12-summary.md": summary}
    assert report(vault, notes) == []


def test_add_tells_of_another_value(vault):
    vault.write("MEMORY.md", "- **Runtime**: Node 18\n- Tea is free.\n")
    (clash,) = vault.json("add", "The service needs Node 22.")["conflicts"]
    assert (clash["about"], clash["recorded"]) == ("node", False)


def test_the_daily_job_tells_of_each_conflict_once(vault):
    vault.write("CLAUDE.md", "- Go 1.21\n- The office is in Oslo.\n")
    vault.write("AGENTS.md", "- Built with Go 1.24\n- The office is in Lyon.\n")
    assert "Lyon" in vault.run("decay", "--dry-run").stdout
    mail = vault.run("decay", "--quiet").stdout
    assert "Lyon" in mail and "Go 1.24" in mail
    assert [item["recorded"] for item in vault.items("conflicts")] == [True, False]
    head = vault.git("rev-parse", "HEAD")
    vault.run("index", "--rebuild", "--keyword")
    assert vault.run("decay", "--quiet").stdout == ""
    assert vault.git("rev-parse", "HEAD") == head
    vault.write("GEMINI.md", "- Needs Go 1.19\n")
    mail = vault.run("decay", "--quiet").stdout
    assert "Go 1.19" in mail and "Lyon" not in mail
