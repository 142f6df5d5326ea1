import re

import pytest
import yaml

from fnd.monitoring.metrics import METRICS
from tests.deploy.product import PORT
from tests.deploy.tools import ROOT, compose_services, kustomize, output, run

FOLDER = ROOT / "ops/prometheus"


def read(name):
    return yaml.safe_load((FOLDER / name).read_text())


RULES = {rule["alert"]: rule for group in read("alerts.yml")["groups"] for rule in group["rules"]}


@pytest.mark.parametrize(
    "arguments", ["check config prometheus.yml kubernetes.yml", "test rules alerts_test.yml"]
)
def test_promtool_passes(arguments):
    assert "SUCCESS" in output(run("promtool", *arguments.split(), cwd=FOLDER))


def test_every_alert_is_tested_firing_and_quiet_and_is_in_the_manual():
    cases = [case for test in read("alerts_test.yml")["tests"] for case in test["alert_rule_test"]]
    tested = {(case["alertname"], bool(case["exp_alerts"])) for case in cases}
    assert tested == {(name, firing) for name in RULES for firing in (True, False)}
    assert set(re.findall(r"\bFnd\w+", (ROOT / "docs/deploy.md").read_text())) == set(RULES)


def test_alerts_name_only_metrics_and_labels_that_fnd_exports():
    for name, rule in RULES.items():
        expression = rule["expr"]
        named = [METRICS[each.removesuffix("_bucket")] for each in re.findall(r"\bfnd_\w+", expression)]
        known = {"job", "instance", "le", *(label for metric in named for label in metric.labels)}
        grouped = re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", expression)))
        assert {*grouped, *re.findall(r'(\w+)=~?"', expression)} <= known, name


def test_scrapes_find_every_process(tmp_path):
    def discovery(name):
        (job,) = read(name)["scrape_configs"]
        (dns,) = job["dns_sd_configs"]
        assert (job["job_name"], dns["port"]) == ("fnd", PORT)
        return set(dns["names"])

    commands = {name: each.get("command") or [""] for name, each in compose_services(tmp_path).items()}
    assert discovery("prometheus.yml") == {
        name for name, words in commands.items() if words[0] == "fnd-worker" or "serve" in words
    }
    service = kustomize(ROOT / "ops/kubernetes")["Service"]["fnd-metrics"]
    assert discovery("kubernetes.yml") == {
        "{name}.{namespace}.svc.cluster.local".format(**service["metadata"])
    }
