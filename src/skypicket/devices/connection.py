"""Running the runtime on a target. SSH is the system's, with the user's own keys and known hosts."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from skypicket.devices import agent
from skypicket.devices.archive import write_runtime
from skypicket.records import Record
from skypicket.runtime.bundle import RUNTIME, file_digest
from skypicket.runtime.errors import SkypicketError

LOCAL = "local"
OPTIONS = ("BatchMode=yes", "StrictHostKeyChecking=yes", "ConnectTimeout=15", "ServerAliveInterval=15")
SSH_FAILED = 255
WORK_SECONDS = 2 * 3600  # a Jetson builds an engine for each candidate
WAIT_SECONDS = 3600  # for another test to end
TRANSFER_SECONDS = 3600


def command_on(address: str, words: Sequence[str]) -> list[str]:
    if address == LOCAL:
        return list(words)
    if not shutil.which("ssh"):
        raise SkypicketError(f"{address} cannot be reached, as ssh is not installed here. Install openssh-client.")
    config = os.environ.get("SKYPICKET_SSH_CONFIG")
    options = [*(["-F", config] if config else []), *(f"-o{option}" for option in OPTIONS), "-T"]
    return ["ssh", *options, "--", address, shlex.join(words)]


def python_on(address: str) -> str:
    return sys.executable if address == LOCAL else "python3"


def run_on(
    address: str,
    arguments: Sequence[str],
    files: Mapping[str, Path],
    out: Path | None = None,
    *,
    extra_seconds: float = 0,
    alone: bool = True,
) -> Record:
    """Run the runtime among `files`, and return its JSON. What it leaves in its folder `out` comes back into `out`.

    The runtime is ours unless `files` has one. `alone` waits until no other test is using the device.
    """
    with tempfile.TemporaryDirectory() as temporary:
        write_runtime(Path(temporary, RUNTIME))
        named = {RUNTIME: Path(temporary, RUNTIME)}
        for name, path in files.items():
            if path.is_dir():
                named |= {f"{name}/{file.name}": file for file in path.iterdir() if file.is_file()}
            else:
                named[name] = path
        job = {
            "arguments": [RUNTIME, *arguments],
            "links": {name: str(path.resolve()) for name, path in named.items() if address == LOCAL},
            "files": {name: file_digest(path) for name, path in named.items() if address != LOCAL},
            "seconds": WORK_SECONDS + extra_seconds,
            "wait_seconds": WAIT_SECONDS if alone else 0,
        }
        (out := out or Path(temporary, "out")).mkdir(parents=True, exist_ok=True)
        _converse(address, job, named, out)
        answer: Record = json.loads((out / agent.STDOUT).read_bytes().splitlines()[-1])
        (out / agent.STDOUT).unlink()
    return answer


def _converse(address: str, job: Record, files: Mapping[str, Path], out: Path) -> None:
    command = command_on(address, [python_on(address), "-I", "-c", Path(agent.__file__).read_text(encoding="utf-8")])
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
        assert process.stdin
        assert process.stdout
        watchdog = threading.Timer(job["seconds"] + job["wait_seconds"] + TRANSFER_SECONDS, process.kill)
        watchdog.start()
        try:
            with suppress(BrokenPipeError, StopIteration, tarfile.ReadError):  # the exit status tells why
                process.stdin.write(json.dumps(job).encode() + b"\n")
                process.stdin.flush()
                greeting = next(line for line in process.stdout if line.startswith(agent.GREETING))  # past any banner
                by_digest = {digest: files[name] for name, digest in job["files"].items()}
                for digest in json.loads(greeting.removeprefix(agent.GREETING)):
                    content = by_digest[digest].read_bytes()
                    process.stdin.write(b"%d\n%b" % (len(content), content))
                process.stdin.flush()
                with tarfile.open(fileobj=process.stdout, mode="r|") as tar:
                    for member in tar:
                        if member.isfile() and (source := tar.extractfile(member)):
                            (out / Path(member.name).name).write_bytes(source.read())
        finally:
            process.communicate()  # closing its input ends whatever still runs
            watchdog.cancel()
        errors.seek(0)
        if process.returncode or not (out / agent.STDOUT).exists():
            raise explain_failure(address, process.returncode, errors.read())


def explain_failure(address: str, status: int, errors: bytes) -> SkypicketError:
    said = "".join(errors.decode(errors="replace").strip().splitlines()[-1:]).removeprefix("Error: ")
    if status == SSH_FAILED or status < 0:
        return SkypicketError(
            f"The connection to {address} failed or was lost: {said} `ssh {address} true` must work without a question."
        )
    lacking = "No module" in said or "not found" in said
    hint = f" `skypicket accept --check --target {address}` lists what it lacks." if lacking else ""
    return SkypicketError(f"On {address}: {said}{hint}")
