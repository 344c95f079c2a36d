"""The Dockerfile, built by Buildah and run as the Compose file says, with no Docker engine.

The base image is a stand-in, which borrows this machine's /usr and this Python.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest
import trustme

from tests.services.deploy.support import CHOOSE_MOVE, TOKEN, compose_file, free_port
from tests.support import ROOT, Service, bot, missing, run, start, tool, wait_until, write

pytestmark = pytest.mark.install

BORROWED = sorted({"/usr", "/etc/ssl", sys.base_prefix})
SECRETS = [
    ".env",
    "key.pem",
    "services/deploy/secrets/token",
    "services/deploy/secrets/tls.pem",
    "services/deploy/players/.env",
    "services/deploy/players/client.key",
    "services/plyground_services/token.txt",
    "framework/plyground/grades.db",
]


class Image:
    def __init__(self, folder):
        if os.geteuid() != 0:
            missing("root, to change to the image's user,")
        self._folder = folder
        self._buildah = [tool("buildah"), "--storage-driver=vfs"]
        self._buildah += [f"--root={folder / 'storage'}", f"--runroot={folder / 'state'}"]

    def build(self, context, dockerfile):
        self._make_base()
        volumes = [f"--volume={path}:{path}:ro" for path in BORROWED]
        options = "--from=base", "--pull-never", "--isolation=chroot", "--format=docker"
        self.buildah("build", *options, *volumes, "--tag=built", f"--file={dockerfile}", context)
        self.config = json.loads(self.buildah("inspect", "--type=image", "built"))["Docker"][
            "config"
        ]
        self.root = Path(self.buildah("mount", self.buildah("from", "--pull-never", "built")))

    def buildah(self, *arguments):
        done = subprocess.run([*self._buildah, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def command(self, arguments, environment):
        """What runs `arguments` as process 1, as its user, with only /tmp and /data to write to."""
        command = [tool("bwrap"), "--unshare-pid", "--as-pid-1"]
        command += ["--ro-bind", self.root, "/"]
        for path in BORROWED:
            command += ["--ro-bind", path, path]
        command += ["--dev", "/dev", "--proc", "/proc", "--perms", "1777", "--tmpfs", "/tmp"]
        command += ["--ro-bind", self._folder / "secrets", "/run/secrets"]
        command += ["--bind", self.root / "data", "/data"]  # as a new volume is a copy of it
        command += ["--chdir", self.config["WorkingDir"]]
        user = self.config["User"]
        command += ["setpriv", "--reuid", user, "--regid", user, "--clear-groups"]
        command += ["env", "--ignore-environment", *self.config["Env"]]
        return [*command, *(f"{name}={value}" for name, value in environment.items()), *arguments]

    def _make_base(self):
        container = self.buildah("from", "scratch")
        root = Path(self.buildah("mount", container))
        for folder in [*BORROWED, "/dev", "/proc", "/run/secrets", "/tmp"]:
            (root / folder.lstrip("/")).mkdir(parents=True, exist_ok=True)
        for folder in ("bin", "sbin", "lib", "lib64"):
            (root / folder).symlink_to(f"usr/{folder}")
        write(root / "etc/passwd", "root:x:0:0::/root:/bin/sh\n")
        write(root / "etc/group", "root:x:0:\n")
        (root / "base").mkdir()
        (root / "base/python").symlink_to(Path(sys.executable).resolve())
        variables = {"PATH": "/base:/usr/sbin:/usr/bin"}
        for name in ("PIP_CERT", "PIP_INDEX_URL"):
            if name in os.environ:
                variables[name] = os.environ[name]
        self.buildah("config", *(f"--env={n}={v}" for n, v in variables.items()), container)
        self.buildah("commit", "--quiet", container, "base")


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """The image of the last commit, with secrets left lying about, a wheel and a bot file."""
    folder = tmp_path_factory.mktemp("image")
    image = Image(folder)
    clone = folder / "clone"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    for name in SECRETS:
        write(clone / name, TOKEN)
    write(folder / "secrets/token", TOKEN)

    players = clone / "services/deploy/players"
    run("new", "player", "my-bot", cwd=folder)
    wheel = "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", players, folder / "my-bot"
    subprocess.run([sys.executable, *wheel], check=True)
    waiting = "while not os.path.exists('/run/secrets/loaded'): time.sleep(0.02)"
    Path(bot(players / "ada.py", "", header=f"import six\n{waiting}")).chmod(0o600)
    write(players / "requirements.txt", "six\n")

    build = compose_file()["services"]["replica-1"]["build"]
    image.build(clone / Path(build["context"]).relative_to(ROOT), clone / build["dockerfile"])
    image.secrets = folder / "secrets"
    yield image
    shutil.rmtree(folder)


@contextmanager
def serve(image, environment):
    """Start the image's own command. This gives the server, and its process 1."""
    command = image.command(image.config["Entrypoint"] + image.config["Cmd"], environment)
    with Service(command=command, boards=None, wait=False) as server:
        [first] = psutil.Process(server.process.pid).children()
        try:
            yield server, first
        finally:
            with suppress(psutil.NoSuchProcess):
                first.kill()  # as another user's, it would outlive bwrap


def is_healthy(image, environment):
    form, *arguments = image.config["Healthcheck"]["Test"]
    assert form == "CMD"
    done = subprocess.run(image.command(arguments, environment), capture_output=True, text=True)
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
    return done.returncode == 0


def on_loopback():
    return {"PLYGROUND_HOST": "127.0.0.1", "PLYGROUND_PORT": 0, "PLYGROUND_HTTP_PORT": free_port()}


def compiled_at_run_time(process):
    return list(Path(f"/proc/{process.pid}/root/tmp").rglob("*.nbc"))


def status_of_a_move(environment, player, board, token=TOKEN):
    connection = HTTPConnection("127.0.0.1", environment["PLYGROUND_HTTP_PORT"], timeout=120)
    request = {"player": player, "position": {"board": board}, "limit": {"seconds": 1}}
    headers = {"content-type": "application/json", "authorization": f"Bearer {token}"}
    connection.request("POST", CHOOSE_MOVE, json.dumps(request), headers)
    return connection.getresponse().status


def check_that_it_has_no_secret(image):
    files = [file for file in image.root.rglob("*") if file.is_file() and not file.is_symlink()]
    assert [file for file in files if TOKEN.encode() in file.read_bytes()] == []


def check_a_replicas_life(image):
    environment = compose_file()["services"]["replica-1"]["environment"] | on_loopback()
    environment["PLYGROUND_PLAYER"] = "minimax my-bot ada=ada.py"
    assert not is_healthy(image, environment)
    with serve(image, environment) as (server, first):
        assert not is_healthy(image, environment)
        (image.secrets / "loaded").touch()
        wait_until(lambda: is_healthy(image, environment), 300)

        for player in ("my-bot", "ada"):
            assert status_of_a_move(environment, player, "connect4") == 200
        for board in ("connect4", "checkers", "othello", "gomoku"):
            assert status_of_a_move(environment, "minimax:seconds=0.05", board) == 200
        assert status_of_a_move(environment, "ada", "connect4", token="wrong") == 401

        assert 0 not in first.uids()
        assert compiled_at_run_time(first) == []
        first.terminate()
        assert server.process.wait(60) == 0
        assert "draining" in server.log()


def check_its_own_tls_on_another_processor(image):
    certificate = trustme.CA().issue_cert("moves.example")
    certificate.private_key_and_cert_chain_pem.write_to_path(image.secrets / "tls.pem")
    environment = on_loopback() | {
        "PLYGROUND_TLS_CERT": "/run/secrets/tls.pem",
        "PLYGROUND_TLS_KEY": "/run/secrets/tls.pem",
        "PLYGROUND_SERVE_BOARD": "connect4",
        "PLYGROUND_WORKERS": 1,
        "NUMBA_CPU_NAME": "generic",
    }
    with serve(image, environment) as (_, first):
        wait_until(lambda: is_healthy(image, environment), 300)
        assert compiled_at_run_time(first)


def check_the_app(image):
    app = compose_file()["services"]["app"]
    environment = app["environment"] | on_loopback()
    address = ["--host=127.0.0.1", f"--port={environment['PLYGROUND_HTTP_PORT']}"]
    command = image.command(image.config["Entrypoint"] + app["command"] + address, environment)
    with start(command=command) as container:
        assert container.stdout.readline().startswith("http://"), container.stderr.read()
        [first] = psutil.Process(container.pid).children()
        try:
            assert is_healthy(image, environment)
        finally:
            first.terminate()
        assert container.wait(60) == 0
    assert {"scores.db", "web.key"} <= {file.name for file in (image.root / "data").iterdir()}


def test_the_image(image):
    """It is one test, so that the image is built once however the tests are shared out."""
    check_that_it_has_no_secret(image)
    assert "--insecure" in run(command=image.command(["plyground", "serve"], {}), code=2).stderr
    check_a_replicas_life(image)
    check_its_own_tls_on_another_processor(image)
    check_the_app(image)
