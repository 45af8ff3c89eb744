"""The real s3fs, mounted over an S3 server on loopback. It has dummy keys and knows no other host."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from importlib.util import find_spec

KEYS = {"AWSACCESSKEYID": "dummy", "AWSSECRETACCESSKEY": "dummy", "AWS_EC2_METADATA_DISABLED": "true"}


def what_is_missing():
    needs = {
        "the s3fs program": shutil.which("s3fs"),
        "the use of /dev/fuse": os.access("/dev/fuse", os.R_OK | os.W_OK),
        "an S3 server (pip install '.[s3-test]')": all(map(find_spec, ("moto", "flask"))),
    }
    return " and ".join(need for need, is_there in needs.items() if not is_there)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while True:
        with suppress(OSError):
            if condition():
                return
        assert time.monotonic() < deadline
        time.sleep(0.1)


@contextmanager
def running(*command):
    environment = {"PATH": os.environ["PATH"], **KEYS}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


class Server:
    """An S3 server on loopback, which holds one bucket, `jobs`."""

    def __init__(self, port):
        self.port = port

    @property
    def client_environment(self):
        """The variables that point an AWS client here, and at nothing else."""
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_EC2_METADATA_DISABLED": "true",
            **dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "dummy"),
            **dict.fromkeys(["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"], os.devnull),
        }

    def put(self, key, text=""):
        """Write an object as another host would: past the mount."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            headers = {"Authorization": "AWS dummy:dummy", "Content-Type": "application/octet-stream"}
            connection.request("PUT", f"/jobs/{key}", str(text).encode(), headers)
            assert connection.getresponse().status == 200
        finally:
            connection.close()
        return True


@contextmanager
def serving():
    with socket.create_server(("127.0.0.1", 0)) as free:
        server = Server(free.getsockname()[1])
    with running(sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(server.port)):
        wait_for(lambda: server.put(""))
        yield server


class Mount:
    """A folder on which s3fs has mounted the bucket."""

    def __init__(self, path, process):
        self.path = path
        self._process = process

    @contextmanager
    def dead(self):
        """Stop s3fs for the length of the block, so that the mount answers nothing."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)


@contextmanager
def mounted(server, path):
    options = f"url=http://127.0.0.1:{server.port},use_path_request_style,stat_cache_expire=1"
    with ExitStack() as stack:
        process = stack.enter_context(running("s3fs", "jobs", path, "-f", "-o", options))
        wait_for(path.is_mount)
        unmount = shutil.which("fusermount3") or "fusermount"
        stack.callback(subprocess.run, [unmount, "-u", "-z", path], check=True)
        yield Mount(path, process)
