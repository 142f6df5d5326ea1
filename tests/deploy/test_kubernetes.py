import shutil

import pytest
from sqlalchemy import text

from fnd.pipeline.stages import STAGES
from fnd.posts.post import Post
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.schema import upgrade
from fnd.store.work import leases
from tests.deploy.product import PORT, check_startable, parse, stages_of
from tests.deploy.tools import ROOT, kustomize
from tests.store.steps import send
from workers.health import Health
from workers.monitor import Monitor

SECRETS = {("fnd-database", "url"): "postgresql://host/fnd", ("fnd-broker", "url"): "redis://host"}


@pytest.fixture(scope="module", params=["cpu", "gpu"])
def objects(request, tmp_path_factory):
    folder = shutil.copytree(ROOT / "ops/kubernetes", tmp_path_factory.mktemp("kubernetes") / "copy")
    if request.param == "gpu":
        overlay = folder / "kustomization.yaml"
        overlay.write_text(overlay.read_text().replace("# - gpu", "- gpu"))
    return kustomize(folder)


def pods(objects, kinds=("Deployment", "Job")):
    return {name: each["spec"]["template"] for kind in kinds for name, each in objects[kind].items()}


def container(pod):
    (only,) = pod["spec"]["containers"]
    return only


def environment(objects, pod):
    found = {}
    for source in container(pod).get("envFrom", []):
        if "configMapRef" in source:
            found |= objects["ConfigMap"][source["configMapRef"]["name"]]["data"]
    for variable in container(pod)["env"]:
        match variable:
            case {"value": value}:
                found[variable["name"]] = value
            case {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}:
                found[variable["name"]] = SECRETS[name, key]
            case {"valueFrom": {"resourceFieldRef": _}}:
                found[variable["name"]] = "1"
    return found


def test_every_pod_has_a_command_and_settings_that_fnd_accepts(objects):
    assert "Secret" not in objects
    for pod in pods(objects).values():
        check_startable(container(pod)["command"], environment(objects, pod))
    stages = [stage for pod in pods(objects).values() for stage in stages_of(container(pod)["command"])]
    assert sorted(stages) == sorted(STAGES)


def test_every_pod_is_restricted_and_bounded(objects):
    for pod in pods(objects).values():
        assert pod["spec"]["securityContext"]["runAsNonRoot"] is True
        assert pod["spec"]["enableServiceLinks"] is False
        assert container(pod)["securityContext"] == {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        }
        assert {"cpu", "memory"} <= container(pod)["resources"]["requests"].keys()
        assert "memory" in container(pod)["resources"]["limits"]


def test_a_process_that_is_loading_is_alive_but_not_ready(objects):
    with Monitor(Settings(), "run", Health(), 0) as monitor:
        for pod in pods(objects, ["Deployment"]).values():
            assert {"name": "http", "containerPort": PORT} in container(pod)["ports"]
            probes = [
                container(pod)[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")
            ]
            assert [monitor.answer(probe["path"])[0] for probe in probes] == [200, 200, 503]


def test_selectors_pick_the_pods_that_they_mean(objects):
    def selected(labels):
        return {
            name for name, pod in pods(objects).items() if labels.items() <= pod["metadata"]["labels"].items()
        }

    for name, deployment in objects["Deployment"].items():
        assert selected(deployment["spec"]["selector"]["matchLabels"]) == {name}
    assert selected(objects["Service"]["fnd-metrics"]["spec"]["selector"]) == set(objects["Deployment"])
    assert selected(objects["Service"]["fnd-web"]["spec"]["selector"]) == {"fnd-web"}


def test_the_web_service_leads_to_the_guarded_port_and_workers_do_the_assessing(objects):
    pod, (port,) = pods(objects)["fnd-web"], objects["Service"]["fnd-web"]["spec"]["ports"]
    command = container(pod)["command"]
    assert {"name": port["targetPort"], "containerPort": parse(command)["port"]} in container(pod)["ports"]
    assert parse(command)["host"] == "0.0.0.0"
    assert not check_startable(command, environment(objects, pod)).is_embedded


def test_only_embed_gets_a_gpu_and_only_when_asked(objects, request):
    on_gpu = request.node.callspec.params["objects"] == "gpu"
    for name, pod in pods(objects).items():
        found = (
            container(pod)["image"],
            environment(objects, pod).get("FND_DEVICE"),
            container(pod)["resources"]["limits"].get("nvidia.com/gpu"),
        )
        assert found == (
            ("fnd:cuda", "cuda", 1) if on_gpu and name == "fnd-embed" else ("fnd:cpu", None, None)
        )


def test_the_backlog_falls_to_the_pool_where_batches_gather(postgres_url):
    objects, queries = kustomize(ROOT / "ops/kubernetes"), {}
    for scaled in objects["ScaledObject"].values():
        name, (trigger,) = scaled["spec"]["scaleTargetRef"]["name"], scaled["spec"]["triggers"]
        assert "replicas" not in objects["Deployment"][name]["spec"]
        assert trigger["authenticationRef"]["name"] in objects["TriggerAuthentication"]
        queries[name] = text(trigger["metadata"]["query"])

    def backlogs():
        with database.snapshot() as connection:
            return {name: connection.scalar(query) for name, query in queries.items()}

    with Database(Settings(database_url=postgres_url)) as database:
        upgrade(database)
        assert backlogs() == {"fnd-assess": 0, "fnd-embed": 0, "fnd-explain": 0}
        send(database, *(Post(id=f"p{number}", text="Some words.") for number in range(100)))
        for lease in [leases.grant(database, 5, 60) for _ in range(4)][:3]:
            leases.begin(database, lease.token, "features", 60)
            leases.pass_on(database, lease.token, "embed", 60)
        assert backlogs() == {"fnd-assess": 25, "fnd-embed": 75, "fnd-explain": 0}
