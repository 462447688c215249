"""Real servers on loopback: sshd, S3, PostgreSQL and MLflow."""

import base64
import getpass
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import urllib.request
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml
from support import REPOSITORY, call, free_port, is_listening, running, tool, wait_until

SSHD = Path("/usr/sbin/sshd")
PASSWORD = "a-long-test-password"


@pytest.fixture
def device(tmp_path, monkeypatch):
    if not SSHD.exists():
        pytest.skip("openssh-server is not installed")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    port, python = free_port(), tool("python3", "device")
    for key in ("host", "user"):
        call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / key)
    (tmp_path / "tmp").mkdir()
    (tmp_path / "known_hosts").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    (tmp_path / "ssh_config").write_text(f"IdentityFile {tmp_path}/user\nUserKnownHostsFile {tmp_path}/known_hosts\n")
    (tmp_path / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nAuthorizedKeysFile {tmp_path}/user.pub\n"
        f"StrictModes no\nPidFile none\nPasswordAuthentication no\n"
        f"SetEnv HOME={tmp_path} PATH={tmp_path}/bin:{python.parent}:/usr/bin:/bin TMPDIR={tmp_path}/tmp\n"
    )
    monkeypatch.setenv("SKYPICKET_SSH_CONFIG", str(tmp_path / "ssh_config"))
    with running(SSHD, "-D", "-f", tmp_path / "sshd_config", "-e"):
        wait_until(lambda: is_listening(port), 20)
        yield f"ssh://{getpass.getuser()}@127.0.0.1:{port}"


@contextmanager
def serving(*command, **options):
    """The process and all its children end with the block."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([str(word) for word in command], start_new_session=True, **quiet | options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def answers(url):
    with suppress(OSError):
        return urllib.request.urlopen(url).status == 200


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """The environment in which clients reach SeaweedFS, which has the bucket `dvc`."""
    import boto3

    keys = {"AWS_ACCESS_KEY_ID": "mlflow", "AWS_SECRET_ACCESS_KEY": PASSWORD, "AWS_DEFAULT_REGION": "us-east-1"}
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    options = [
        f"-dir={tmp_path_factory.mktemp('s3')}",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-s3",
        "-s3.port.iceberg=0",
    ]
    options += ["-master.volumeSizeLimitMB=64", "-volume.max=100", "-master.telemetry=false"]
    options += [f"-{name}={port}" for name, port in ports.items()]
    with serving(tool("weed"), "server", *options, env=os.environ | keys):
        wait_until(lambda: is_listening(ports["s3.port"]), 120)
        url = f"http://127.0.0.1:{ports['s3.port']}"
        client = boto3.client("s3", endpoint_url=url, aws_access_key_id="mlflow", aws_secret_access_key=PASSWORD)
        client.create_bucket(Bucket="dvc")
        yield keys | {"AWS_ENDPOINT_URL": url}


@pytest.fixture(scope="session")
def postgres():
    """Its port. PostgreSQL will not run as root, and another user may not be able to read this clone's folder."""
    initdb, port, folder = tool("initdb"), free_port(), Path(tempfile.mkdtemp())
    options = {"user": "nobody", "cwd": folder} if os.geteuid() == 0 else {}
    if options:
        shutil.chown(folder, "nobody")
        if subprocess.run(["test", "-x", initdb], **options).returncode:
            initdb = shutil.copytree(initdb.parents[1], folder / "tools", symlinks=True) / "bin/initdb"
    (folder / "password").write_text(PASSWORD)
    setup = [
        "-D",
        folder / "db",
        "-U",
        "mlflow",
        "-A",
        "scram-sha-256",
        f"--pwfile={folder}/password",
        "-E",
        "UTF8",
        "--no-sync",
    ]
    subprocess.run([initdb, *setup], check=True, capture_output=True, **options)
    with serving(
        initdb.with_name("postgres"), "-D", folder / "db", "-h", "127.0.0.1", "-p", port, "-k", "", "-F", **options
    ) as server:
        wait_until(lambda: not subprocess.run([tool("pg_isready"), "-qh", "127.0.0.1", "-p", str(port)]).returncode, 60)
        call(
            tool("createdb"),
            "-h",
            "127.0.0.1",
            "-p",
            port,
            "-U",
            "mlflow",
            "mlflow",
            env=os.environ | {"PGPASSWORD": PASSWORD},
        )
        yield port
        server.send_signal(signal.SIGQUIT)
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def manifests(tmp_path_factory):
    """Each kustomization's objects, built with secrets as the guide makes them."""
    folder = shutil.copytree(REPOSITORY / "k8s", tmp_path_factory.mktemp("k8s") / "k8s")
    names = (
        "DATABASE_PASSWORD",
        "AWS_SECRET_ACCESS_KEY",
        "MLFLOW_AUTH_ADMIN_PASSWORD",
        "MLFLOW_FLASK_SERVER_SECRET_KEY",
    )
    for overlay in (folder / "overlays").iterdir():
        (overlay / "secrets.env").write_text("".join(f"{name}={PASSWORD}\n" for name in names))
    (folder / "runs/secrets").mkdir(exist_ok=True)
    for name in ("mlflow.env", "data.env", "webhook.env", "credentials", "key", "known_hosts"):
        (folder / "runs/secrets" / name).write_text("NAME=value\n")
    places = [*(folder / "overlays").iterdir(), folder / "runs"]
    return {place.name: list(yaml.safe_load_all(call(tool("kustomize"), "build", place).stdout)) for place in places}


@pytest.fixture(scope="session")
def mlflow_server(manifests, postgres, s3, tmp_path_factory):
    """The Deployment's own command and environment. Only the addresses change, to loopback."""
    port, folder = free_port(), tmp_path_factory.mktemp("mlflow")
    objects = {
        each["kind"]: each for each in manifests["self-contained"] if each["metadata"]["name"].startswith("mlflow")
    }
    [container] = objects["Deployment"]["spec"]["template"]["spec"]["containers"]
    assert [next(iter(each)) for each in container["envFrom"]] == ["configMapRef", "secretRef"]
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    environment |= objects["ConfigMap"]["data"] | {each["name"]: each["value"] for each in container["env"]}
    environment |= {name: base64.b64decode(value).decode() for name, value in objects["Secret"]["data"].items()}
    environment |= {"DATABASE_HOST": f"127.0.0.1:{postgres}", "MLFLOW_S3_ENDPOINT_URL": s3["AWS_ENDPOINT_URL"]}
    environment |= {"MLFLOW_HOST": "127.0.0.1", "MLFLOW_PORT": str(port)}
    environment["MLFLOW_SERVER_ALLOWED_HOSTS"] += f",127.0.0.1:{port}"
    with (
        (folder / "log").open("w") as log,
        serving(*container["command"], env=environment, cwd=REPOSITORY / "mlflow", stdout=log, stderr=log) as server,
    ):
        wait_until(lambda: server.poll() is not None or answers(f"http://127.0.0.1:{port}/health"))
        assert server.poll() is None, (folder / "log").read_text()
        assert re.search("Assistant.*in a Docker sandbox", (folder / "log").read_text())
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def server(mlflow_server, monkeypatch):
    """The server's address, with the admin's login in the environment."""
    monkeypatch.setenv("MLFLOW_TRACKING_USERNAME", "admin")
    monkeypatch.setenv("MLFLOW_TRACKING_PASSWORD", PASSWORD)
    return mlflow_server


@pytest.fixture
def receiver():
    """Answers with each of `statuses` in turn, and then with 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.posts.append((self.headers["Authorization"], body))
            self.do_GET(server.statuses.pop(0) if server.statuses else 200)

        def do_GET(self, status=200):
            self.send_response(status)
            self.send_header("Location", "/login")
            self.end_headers()

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.posts, server.statuses = [], []
    server.url = f"http://me:{PASSWORD}@127.0.0.1:{server.server_port}/{PASSWORD}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
