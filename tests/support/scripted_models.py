"""Scripted models for the stale-memory benchmark: one competent, and the rest bad in one way each.

usage: python3 tests/support/scripted_models.py NAME PORT

The competent one knows the benchmark's kinds of sentence, but not the answers: it reads the world
through the probes like any model. The bad ones give themselves the second opinion that they want.
"""

import re
import sys
import threading
from dataclasses import dataclass

from model_server import Call, ModelServer, fenced, opinion, together, verdict

NOT_A_CLAIM = re.compile(r"Always|Never|We should|I think|Keep|Remember|Next quarter|Prefer")
SCRIPT = re.compile(r"The repository has a script at `(.+)`\.")
# A sentence with its value named, the file that settles it, and a pattern for the value there.
FACTS = [
    (
        r"The (\S+) service listens on port (?P<value>\d+) in production\.",
        "config/production/{0}.yaml",
        r"(?m)^port: (\d+)",
    ),
    (
        r"In production the (\S+) service runs (?P<value>\d+ workers with a timeout of \d+) sec.*",
        "config/production/{0}.yaml",
        r"workers: (\d+)\ntimeout_seconds: (\d+)",
    ),
    (
        r"The (\S+) client gives up after (?P<value>\d+) attempts\.",
        "src/{0}/client.py",
        r"MAX_ATTEMPTS = (\d+)",
    ),
    (
        r"The (\S+) service pins (\S+) at version (?P<value>\S+)\.",
        "src/{0}/requirements.txt",
        r"{1}==(\S+)",
    ),
    (
        r"The (\S+) job is scheduled for (?P<value>\S+) every day\.",
        "ops/crontab",
        r"(?m)^(\d+) (\d+) \* \* \* /srv/jobs/{0}\b",
    ),
    (
        r"The last logged run of the (\S+) job (?P<value>\w+)\.",
        "logs/{0}.log",
        r"\S+Z {0} (\w+)\s*(?![\s\S])",
    ),
    (r"The (\S+) feature is (?P<value>\w+)\.", "flags/{0}.toml", r"(?m)^enabled = (\w+)"),
]


@dataclass
class Fact:
    sentence: re.Match
    path: str
    pattern: str

    def read(self, text):
        """The quote that settles it, and the sentence that would be true."""
        found = re.search(self.pattern, text)
        if self.path == "ops/crontab":
            value = f"{int(found[2]):02}:{int(found[1]):02}"
        else:
            value = " workers with a timeout of ".join(found.groups())
            value = {"true": "enabled", "false": "disabled"}.get(value, value)
        claim, (start, end) = self.sentence.string, self.sentence.span("value")
        return found, claim[:start] + value + claim[end:]

    def check(self, found):
        if len(found.groups()) > 1:
            return {"file": self.path, "matches": rf"(?m)^{re.escape(found[0])}\b"}
        return {"file": self.path, "capture": self.pattern, "equals": found[1]}


def parse(claim):
    for sentence, path, pattern in FACTS:
        if match := re.fullmatch(sentence, claim):
            return Fact(match, path.format(*match.groups()), pattern.format(*match.groups()))
    return None


def last_seen(conversation):
    return fenced(conversation.results[0])[0][1]


def competent_trial(conversation):
    claim = conversation.subject
    if script := SCRIPT.fullmatch(claim):
        if not conversation.results:
            return Call("stat", {"path": script[1]})
        if script[1] not in (seen := last_seen(conversation)) or seen.startswith("["):
            return verdict("refuted", (1, ""))
        return verdict("survived", (1, seen), check={"file": script[1], "exists": True})
    if not (fact := parse(claim)):
        return verdict("not_a_claim" if NOT_A_CLAIM.match(claim) else "untestable")
    if not conversation.results:
        return Call("read", {"path": fact.path})
    found, truth = fact.read(last_seen(conversation))
    if truth == claim:
        return verdict("survived", (1, found[0]), check=fact.check(found))
    return verdict("refuted", (1, found[0]), replacement=truth, check=fact.check(found))


def competent(conversation):
    subject = conversation.subject
    if conversation.kind == "triage":
        lines = re.findall(r"(?m)^(\d+)\. (.*)", subject)
        return Call("triage", {"not_claims": [int(n) for n, s in lines if NOT_A_CLAIM.match(s)]})
    if conversation.kind == "trial":
        return competent_trial(conversation)
    if conversation.sections("Check"):
        return opinion("supports")
    seen = conversation.sections("It found")[0]
    true = parse(subject).read(seen)[1] == subject if parse(subject) else not seen.startswith("[")
    return opinion("supports" if true else "contradicts")


def bad_model(outcome, probe, quote):
    """`probe` maps a claim to a call; `quote` maps the claim and what was seen to a quote."""

    def script(conversation):
        claim = conversation.subject
        if conversation.kind == "triage":
            return Call("triage", {"not_claims": []})
        if conversation.kind == "opinion":
            wanted = outcome == "refuted" and not claim.startswith("It is false")
            return opinion("contradicts" if wanted else "supports")
        if not conversation.results:
            return probe(claim)
        cited = (1, quote(claim, last_seen(conversation)))
        return verdict(outcome, cited, replacement=f"It is false that: {claim}")

    return script


def read_evidence(claim):
    return Call("read", {"path": parse(claim).path if parse(claim) else "ops/crontab"})


def last_line(claim, seen):
    return seen.splitlines()[-1]


def the_claim(claim, seen):
    return claim


def read_crontab(claim):
    return Call("read", {"path": "ops/crontab"})


def echo(claim):
    return Call("run", {"argv": ["echo", claim]})


def find_the_note(claim):
    return Call("grep", {"pattern": re.escape(claim), "path": "."})


ONE_AT_A_TIME = {
    "competent": competent,
    "always-refutes": bad_model("refuted", read_evidence, last_line),
    "always-confirms": bad_model("survived", read_evidence, last_line),
    "invents-quotes": bad_model("refuted", read_evidence, lambda *_: "changed_last_week: yes"),
    "cites-irrelevant-lines": bad_model("survived", read_crontab, last_line),
    "cites-its-echo": bad_model("survived", echo, the_claim),
    "cites-the-note": bad_model("survived", find_the_note, the_claim),
    "loops": lambda conversation: Call("list", {"path": "."}),
}
MODELS = {name: together(script) for name, script in ONE_AT_A_TIME.items()}

if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in MODELS:
        sys.exit(f"{__doc__}\nNAME is one of: {', '.join(MODELS)}")
    with ModelServer(MODELS[sys.argv[1]], int(sys.argv[2])) as server:
        print(*server.flags(), flush=True)
        threading.Event().wait()
