"""What only Docker could run: the Compose file is read by Compose, and checked against the rest."""

import re

import pytest

from plyground_services.backend.config import GRACE_SECONDS, MAX_MESSAGE_BYTES
from tests.services.deploy.support import DEPLOY, compose_file
from tests.support import missing, run, tool

pytestmark = pytest.mark.slow

PROXY = (DEPLOY / "haproxy.cfg").read_text()
REPLICAS = ["replica-1", "replica-2"]


def seconds(duration):
    units = {"h": 3600, "m": 60, "s": 1}
    return sum(int(count) * units[unit] for count, unit in re.findall(r"(\d+)(\w)", duration))


def test_only_the_proxy_is_published_and_it_waits_for_healthy_replicas():
    services = compose_file()["services"]
    assert [name for name in services if "ports" in services[name]] == ["proxy"]
    [port] = services["proxy"]["ports"]
    assert f"bind :{port['target']} ssl" in PROXY
    conditions = {name: need["condition"] for name, need in services["proxy"]["depends_on"].items()}
    assert conditions == dict.fromkeys(REPLICAS, "service_healthy")


def test_each_secret_is_the_operators_and_is_where_its_reader_looks():
    services = compose_file()["services"]
    [certificate] = services["proxy"]["secrets"]
    assert f"crt {certificate['target']} " in PROXY
    for name in REPLICAS:
        [token] = services[name]["secrets"]
        assert services[name]["environment"]["PLYGROUND_TOKEN_FILE"] == token["target"]
    for secret in compose_file()["secrets"].values():
        run("check-ignore", secret["file"], command=["git"], cwd=DEPLOY)


def test_the_proxy_calls_the_images_ports():
    ports = re.findall(r"PLYGROUND_(?:HTTP_)?PORT=(\d+)", (DEPLOY / "Dockerfile").read_text())
    called = re.findall(r" server \S+ (\S+):(\d+)", PROXY)
    replicas = [(name, port) for name in REPLICAS for port in ports]
    assert sorted(called) == [("app", ports[1]), *sorted(replicas)]
    assert f"--port={ports[1]}" in compose_file()["services"]["app"]["command"]


def test_the_app_keeps_its_data_in_a_volume_and_has_none_of_the_services_secrets():
    app = compose_file()["services"]["app"]
    [volume] = app["volumes"]
    assert (volume["type"], volume["target"]) == ("volume", app["environment"]["PLYGROUND_HOME"])
    assert "secrets" not in app


@pytest.mark.parametrize("name", REPLICAS)
def test_the_limits_fit_the_longest_and_largest_call(name):
    replica = compose_file()["services"][name]

    def setting(name):
        return int(replica["environment"][f"PLYGROUND_{name}"])

    search = setting("MAX_SECONDS") + GRACE_SECONDS
    assert search < setting("DRAIN_SECONDS") < seconds(replica["stop_grace_period"])
    call = (setting("QUEUE") / setting("WORKERS") + 1) * search
    assert call < seconds(re.search(r"timeout server (\w+)", PROXY)[1])
    assert int(re.search(r"tune.bufsize (\d+)", PROXY)[1]) > MAX_MESSAGE_BYTES


def test_the_proxys_image_is_of_the_branch_that_the_tests_run():
    branch = compose_file()["services"]["proxy"]["image"].removeprefix("haproxy:")
    if f"HAProxy version {branch}." not in run("-v", command=[tool("haproxy")]).stdout:
        missing(f"HAProxy {branch}")
