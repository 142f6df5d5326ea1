import re
import stat
import subprocess
import sys
import threading

import pytest

from fnd.pipeline.stages import STAGES
from fnd.settings import Settings
from tests.deploy.product import DOCKERFILE, check_startable, parse, stages_of
from tests.deploy.tools import PASSWORDS, ROOT, compose_config, compose_services, output, run
from workers.health import Health
from workers.monitor import Monitor

MANUAL = (ROOT / "docs/deploy.md").read_text()


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    return compose_services(tmp_path_factory.mktemp("compose"))


def ours(services):
    return {name: service for name, service in services.items() if service["image"].startswith("fnd:")}


def settings_of(service):
    return check_startable(service["command"], service["environment"])


def test_every_process_has_a_command_and_settings_that_fnd_accepts(services):
    assert set(ours(services)) == {"migrate", "ingest", "dispatch", "run", "relay", "web", "run-gpu"}
    for service in ours(services).values():
        settings = settings_of(service)
        assert settings.database_url == "postgresql://fnd:for-postgres@postgres/fnd"
        assert (
            f"//{settings.kafka_servers}," in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
        )
    assert stages_of(services["run"]["command"]) == list(STAGES)


def test_processes_wait_for_the_migration_and_have_no_privileges(services):
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.MULTILINE) == ["10001:10001"]
    for name, service in ours(services).items():
        assert (service["read_only"], service["cap_drop"], service.get("user")) == (True, ["ALL"], None)
        if name != "migrate":
            assert service["depends_on"]["migrate"]["condition"] == "service_completed_successfully"
            assert service["healthcheck"]["test"] == services["ingest"]["healthcheck"]["test"]


def test_nothing_is_published_beyond_loopback(services):
    published = {(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", [])}
    assert published == {("kafka", "127.0.0.1"), ("prometheus", "127.0.0.1"), ("web", "127.0.0.1")}


def test_the_published_port_is_the_guarded_one_and_workers_do_the_assessing(services):
    options, (port,) = parse(services["web"]["command"]), services["web"]["ports"]
    assert (options["host"], options["port"]) == ("0.0.0.0", port["target"])
    assert settings_of(services["web"]).http_port != port["target"]
    assert not settings_of(services["web"]).is_embedded


@pytest.mark.parametrize("name", ["POSTGRES_PASSWORD", "REDIS_PASSWORD"])
def test_there_is_no_default_password(tmp_path, name):
    result = compose_config(tmp_path, re.sub(f"{name}=.*", f"{name}=", PASSWORDS))
    assert result.returncode != 0
    assert name in result.stderr


def test_the_manuals_line_makes_private_passwords_and_never_replaces_them(tmp_path):
    line = re.search(r"^\(umask.*", MANUAL, re.MULTILINE)[0]
    output(run("bash", "-c", line, cwd=tmp_path))
    assert stat.S_IMODE((tmp_path / ".env").stat().st_mode) == 0o600
    first = compose_services(tmp_path, env_file=None)
    assert re.fullmatch("[0-9a-f]{48}", first["postgres"]["environment"]["POSTGRES_PASSWORD"])
    assert run("bash", "-c", line, cwd=tmp_path).returncode != 0
    assert compose_services(tmp_path, env_file=None) == first


def test_the_manuals_settings_reach_the_processes(tmp_path):
    lines = "".join(re.findall(r"```dotenv\n(.*?)```", MANUAL, re.DOTALL))
    services = compose_services(tmp_path, PASSWORDS + lines)
    assert settings_of(services["ingest"]).mapping == "jetstream"
    assert stages_of(services["run"]["command"]) == ["features", "classify", "explain"]
    assert stages_of(services["run-gpu"]["command"]) == ["embed"]
    assert settings_of(services["run-gpu"]).device == "cuda"
    settings = settings_of(services["run"])
    assert settings.llm_url == services["llm-pull"]["environment"]["OLLAMA_HOST"] + "/v1"
    assert services["llm-pull"]["command"] == ["pull", settings.llm_model]


def test_the_health_check_follows_readiness(services):
    _, _python, *arguments = services["ingest"]["healthcheck"]["test"]
    health = Health()
    with Monitor(Settings(), "ingest", health, 0) as monitor:
        threading.Thread(target=monitor.serve_forever, args=(0.01,), daemon=True).start()
        command, env = [sys.executable, *arguments], {"FND_HTTP_PORT": str(monitor.port)}
        starting = subprocess.call(command, env=env)
        health.beat()
        ready = subprocess.call(command, env=env)
        monitor.shutdown()
    assert (starting, ready) == (1, 0)
