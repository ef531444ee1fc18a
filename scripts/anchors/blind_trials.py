#!/usr/bin/env python3
"""Has an agent that has not seen the labels try 40 false and 40 true claims among their neighbours.

    blind_trials.py prepare FOLDER stale-claims.tsv CLONES KEY   one numbered copy for each trial
    blind_trials.py rules FOLDER                                 the instructions and the tools
    blind_trials.py open FOLDER N...                             the claims and their evidence
    blind_trials.py probe FOLDER N     reads [{"tool": "grep", "pattern": ...}, ...]
    blind_trials.py verdict FOLDER N   reads [{"claim": 1, "outcome": ...}, ...]
    blind_trials.py score FOLDER KEY

Only KEY holds the labels, and no copy has a branch or tag that leads to later commits. Each call of
`probe` or `verdict` counts as one request, which is sent the whole conversation so far, as by doxa.
"""

import json
import shutil
import sys
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from typing import Any

from adopted import DOXA, Adopted, claim_at
from copies import Row, find_clone, git, read_rows

WANTED = 40
CLAIMS_IN_A_TRIAL = 8
BYTES_IN_A_TOKEN = 4


def vault_of(folder: Path, number: str) -> Adopted:
    return Adopted(folder / number, folder / "home", folder / "bin" / "doxa")


def copy_without_future(folder: Path, clone: Path, commit: str) -> None:
    folder.mkdir(parents=True)
    git(folder, "init", "--quiet", "--initial-branch=main")
    objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (folder / ".git/objects/info/alternates").write_bytes(objects)
    git(folder, "update-ref", "refs/heads/main", commit)
    git(folder, "read-tree", "HEAD")
    # A clone may lack its largest files.
    listed = git(folder, "rev-list", "--objects", "--missing=print", "HEAD^{tree}").decode()
    missing = {line[1:] for line in listed.splitlines() if line.startswith("?")}
    for entry in git(folder, "ls-files", "--stage", "-z").decode().split("\0")[:-1]:
        if entry.split()[1] in missing:
            git(folder, "update-index", "--skip-worktree", entry.split("\t")[1])
    git(folder, "checkout-index", "--all")


def notes_by_yield(rows: list[Row]) -> list[list[Row]]:
    """The rows of each note at each commit: those with most stale rows, then most rows, first."""
    notes = defaultdict(list)
    for row in rows:
        if row.mode != "same-commit":
            notes[row.repo, row.commit, row.file].append(row)
    groups = list(notes.values())
    Random(1).shuffle(groups)
    return sorted(groups, key=lambda g: (-sum(r.mode != "control" for r in g), -len(g)))


def with_neighbours(chosen: list[Any], claims: list[Any]) -> list[Any]:
    def distance(claim: Any) -> int:
        return min(abs(int(claim["line"]) - int(other["line"])) for other in chosen)

    path = chosen[0]["path"]
    others = [c for c in claims if c["path"] == path and c["role"] == "fact" and c not in chosen]
    room = max(CLAIMS_IN_A_TRIAL - len(chosen), len(chosen) // 2)
    return sorted(chosen + sorted(others, key=distance)[:room], key=lambda claim: claim["line"])


def prepare(folder: Path, table: Path, clones: Path, key_file: Path) -> None:
    (folder / "bin").mkdir(parents=True)
    for program in ("doxa", "doxa-full"):
        shutil.copy(DOXA.with_name(program), folder / "bin")
    key: dict[str, Any] = {"labels": [], "no_claim": 0}
    taken: Counter[bool] = Counter()
    numbers = [f"{n:02}" for n in Random(1).sample(range(1, 100), 99)]

    for group in notes_by_yield(read_rows(table)):
        if all(taken[row.mode == "control"] >= WANTED for row in group):
            continue
        number = numbers.pop()
        vault = vault_of(folder, number)
        copy_without_future(vault.folder, find_clone(clones, group[0].repo), group[0].commit)
        vault.adopt()
        claims, chosen = vault.run("list")["items"], []
        for row in group:
            is_true, claim = row.mode == "control", claim_at(vault.folder, claims, row)
            if taken[is_true] >= WANTED or claim in chosen:
                continue
            if not claim:
                key["no_claim"] += 1
                continue
            taken[is_true] += 1
            chosen.append(claim)
            label = {"trial": number, "line": claim["line"], "true": is_true}
            key["labels"].append({**label, "was_disputed": claim["disputed"]})
        if not chosen:
            shutil.rmtree(vault.folder)
            continue
        refs = [f"{claim['path']}:{claim['line']}" for claim in with_neighbours(chosen, claims)]
        save(folder, number, {"opened": vault.run("trial", "open", *refs), "steps": []})
    key_file.write_text(json.dumps(key))
    print("Trials:", *sorted(path.stem for path in folder.glob("*.json")))


def save(folder: Path, number: str, log: Any) -> None:
    (folder / f"{number}.json").write_text(json.dumps(log))


def load(folder: Path, number: str) -> Any:
    return json.loads((folder / f"{number}.json").read_text())


def describe(result: Any) -> str:
    if result["open"]:
        return f"Claim {result['claim']}: Not accepted. {result['reason']} You have one more try."
    return f"Claim {result['claim']}: Noted."


def take_step(folder: Path, number: str, verb: str) -> None:
    log, vault = load(folder, number), vault_of(folder, number)
    trial, given = log["opened"]["trial"], json.loads(sys.stdin.read())
    answers: list[str] = []
    results: list[Any] = []
    if verb == "probe":
        for probe in given:
            arguments = {name: value for name, value in probe.items() if name != "tool"}
            done = vault.call("trial", "probe", trial, probe["tool"], json.dumps(arguments))
            seen = {} if done.returncode else json.loads(done.stdout)
            answers.append(
                f"Observation {seen['observation']}:\n{seen['output']}" if seen else done.stderr
            )
    else:
        done = vault.call("trial", "verdict", trial, "-", stdin=json.dumps(given))
        results = [] if done.returncode else json.loads(done.stdout)["items"]
        answers = [describe(result) for result in results] or [done.stderr]
        answers += [f"Still open: {results[-1]['remaining']}"] if results else []
    log["steps"].append(
        {"asked": json.dumps(given), "answer": "\n".join(answers), "results": results}
    )
    save(folder, number, log)
    print(f"== Trial {number}", *answers, sep="\n")


def cost_of(log: Any) -> Counter[str]:
    opened = log["opened"]
    history = len(opened["instructions"] + opened["prompt"] + json.dumps(opened["tools"]))
    cost: Counter[str] = Counter()
    for step in log["steps"]:
        cost["bytes_once"] = history + len(step["asked"])
        cost["bytes"] += history + len(step["asked"])
        cost["requests"] += 1
        history += len(step["asked"] + step["answer"])
    return cost


def tally(label: Any, result: Any) -> Counter[str]:
    kind = "true" if label["true"] else "false"
    counts = Counter([kind, f"{kind}, {result['outcome'] if result else 'not tried'}"])
    counts[f"{kind}, disputed beforehand"] += label["was_disputed"]
    if result and result["effect"] != "none":
        counts[f"{kind}, was {result['effect']}"] += 1
    return counts


def score(folder: Path, key_file: Path) -> None:
    key = json.loads(key_file.read_text())
    cost: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    results = {}
    for path in folder.glob("*.json"):
        log = load(folder, path.stem)
        cost += cost_of(log)
        for result in (r for step in log["steps"] for r in step["results"] if not r["open"]):
            results[path.stem, log["opened"]["memories"][result["claim"] - 1]["line"]] = result
    for label in key["labels"]:
        counts += tally(label, results.get((label["trial"], label["line"])))
    verdicts = [result["verdict"] for result in results.values()]
    could = [v for v in verdicts if v["outcome"] == "survived" or "replacement" in v]
    each = max(len(verdicts), 1)
    summary = {
        "labelled": dict(sorted(counts.items())),
        "rows_on_lines_that_are_no_claim": key["no_claim"],
        "verdicts": dict(Counter(verdict["outcome"] for verdict in verdicts)),
        "applied": sum(result["applied"] for result in results.values()),
        "survivals_and_corrections": len(could),
        "of_those_with_a_check": sum("check" in verdict for verdict in could),
        "requests_for_a_verdict": round(cost["requests"] / each, 2),
        "tokens_for_a_verdict": cost["bytes"] // BYTES_IN_A_TOKEN // each,
        "of_those_not_repeated": cost["bytes_once"] // BYTES_IN_A_TOKEN // each,
    }
    print(json.dumps(summary, indent=2))


def main() -> None:
    match sys.argv[1:]:
        case ["prepare", folder, table, clones, key]:
            prepare(Path(folder).absolute(), Path(table), Path(clones), Path(key))
        case ["rules", folder]:
            opened = load(Path(folder), min(Path(folder).glob("*.json")).stem)["opened"]
            print(opened["instructions"], *map(json.dumps, opened["tools"]), sep="\n")
        case ["open", folder, *numbers]:
            for number in numbers:
                print(f"== Trial {number}\n{load(Path(folder), number)['opened']['prompt']}\n")
        case ["probe" | "verdict" as verb, folder, number]:
            take_step(Path(folder), number, verb)
        case ["score", folder, key]:
            score(Path(folder), Path(key))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
