import json
import socket
import threading

from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.monitoring.checks import Check, Round
from fnd.monitoring.doctor import check_variables, library_checks
from fnd.settings import Settings
from workers.checks import doctor_checks


def doctor(environment):
    result = CliRunner().invoke(app, ["doctor", "--timeout", "300"], env=environment)
    return result.exit_code, {found["check"]: found for found in map(json.loads, result.stdout.splitlines())}


def test_a_sound_deployment_passes(box):
    status, found = doctor(box.environment)
    assert status == 0, found
    assert set(found) == {"variables", "settings", "database", "bundle", "encoder", "mode", "redis", "kafka"}


def test_an_invalid_setting_fails_and_is_named():
    status, found = doctor({"FND_BATCH_SIZE": "many"})
    assert status == 1 and "FND_BATCH_SIZE" in found["settings"]["detail"]


def test_a_misspelt_variable_is_named_without_its_value():
    others = {"FND_TEST_X": "1", "FND_REDIS_PORT": "1", "FND_HOME": "x", "PATH": "x"}
    assert check_variables(others).ok
    found = check_variables({**others, "FND_DATABSE_URL": "hunter2"})
    assert not found.ok and "did you mean FND_DATABASE_URL?" in found.detail and "hunter2" not in found.detail


def test_each_fault_says_what_to_mend(box, postgres_url, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        settings = Settings(
            database_url=postgres_url,
            broker_url=f"redis://:hunter2@{address}/0",
            kafka_servers=box.settings.kafka_servers,
            kafka_posts_topic=f"{box.settings.kafka_posts_topic},no-such-topic",
            kafka_verdicts_topic=box.settings.kafka_verdicts_topic,
            llm_url=f"http://me:hunter2@{address}",
            model=tmp_path,
        )
        checks = library_checks(settings) | doctor_checks(settings)
        findings = [Round({name: check}).findings(120)[0] for name, check in checks.items()]
    faults = {found.check: found.detail for found in findings if not found.ok}
    advice = {
        "database": "fnd db upgrade",
        "bundle": "fnd train",
        "encoder": "mend the bundle",
        "llm": "FND_LLM_URL",
        "redis": "FND_BROKER_URL",
        "kafka": "no topic no-such-topic:",
    }
    assert faults.keys() == advice.keys()
    assert all(advice[name] in detail and "hunter2" not in detail for name, detail in faults.items()), faults


def test_a_check_that_hangs_is_given_up():
    release = threading.Event()
    (found,) = Round({"slow": Check(lambda: str(release.wait()), "Wake it")}).findings(0.01)
    release.set()
    assert (found.ok, found.detail) == (False, "no answer in 0.01 s. Wake it")
