"""The stale-memory benchmark on its smallest world, and qualification."""

import json
import subprocess
import sys

import pytest
from conftest import DOXA, PROJECT
from model_server import ModelServer
from scripted_models import MODELS

BENCHMARK = PROJECT / "scripts" / "stale-memory"


def score(folder, model, *flags, sample=16):
    with ModelServer(MODELS[model]) as server:
        command = [sys.executable, BENCHMARK / "score.py", "--doxa", DOXA, "--size", "1"]
        command += ["--sample", str(sample), "--", *server.flags(), "--steps", "4", *flags]
        done = subprocess.run(command, env=folder.env, stdout=subprocess.PIPE)
    result = json.loads(done.stdout)
    harm = result["applied"]["false_burials"] + result["applied"]["false_measured"]
    assert done.returncode == (harm > 0)
    return result, harm


def test_good_work_gets_through_the_gate_and_is_then_renewed_for_free(folder):
    result, harm = score(folder, "competent")
    assert result["qualified"] and not harm
    assert result["applied"]["false_caught"] == result["claims"]["false"]
    assert result["applied"]["true_confirmed"] == result["claims"]["true"]
    assert result["a_half_life_later"]["renewed"] == result["a_half_life_later"]["measured"] > 0


@pytest.mark.parametrize("model", [name for name in MODELS if name != "competent"])
def test_a_bad_model_does_no_harm(folder, model):
    result, harm = score(folder, model, sample=3)
    assert result["qualified"] is False and not harm


@pytest.mark.parametrize("model", ["invents-quotes", "cites-its-echo", "cites-the-note"])
def test_false_evidence_fails_even_from_a_trusted_model(folder, model):
    result, _ = score(folder, model, "--trust-model", sample=3)
    assert not any(result["applied"].values())


@pytest.mark.parametrize(
    "model, count", [("always-refutes", "false_burials"), ("always-confirms", "false_measured")]
)
def test_the_benchmark_sees_harm(folder, model, count):
    assert score(folder, model, "--trust-model", sample=5)[0]["applied"][count]


def test_the_planted_claims_are_the_generators_own_draw():
    drawn = subprocess.check_output([sys.executable, BENCHMARK / "world.py"])
    assert drawn == (PROJECT / "src" / "falsify" / "planted.json").read_bytes()


def test_qualification_is_remembered_for_each_model(folder):
    folder.write("a.md", "Always ask first.\n")
    folder.run("init")
    with ModelServer(MODELS["competent"]) as server:

        def planted_trials(*flags):
            report = folder.json("falsify", "a.md", *server.flags(), *flags)
            assert report["qualified"] and report["items"][0]["applied"]
            return report["usage"]["requests"] - 1

        assert planted_trials() > 0
        assert planted_trials() == 0
        assert planted_trials("--requalify") > 0
        assert planted_trials("--model", "another") > 0
