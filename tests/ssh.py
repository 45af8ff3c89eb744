"""A real sshd on loopback, behind a relay that counts its traffic and can cut it."""

import getpass
import os
import select
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress

from tests.s3 import wait_for

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
HOST = "ops"
"""The name of the server in its `ssh_config`."""


def what_is_missing():
    needs = {
        "sshd and ssh": SSHD and shutil.which("ssh"),
        "the folder /run/sshd": os.getuid() != 0 or os.path.isdir("/run/sshd"),
    }
    return " and ".join(need for need, is_there in needs.items() if not is_there)


class Relay:
    """A port that passes each connection on to another."""

    def __init__(self, target_port):
        self.connections = self.bytes_to_client = 0
        self.is_down = False
        self.cut_after = None
        """How many bytes in all may go to the client before the connection is cut, once."""
        self._target_port = target_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.is_down = True
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._pass_on, args=[self._listener.accept()[0]], daemon=True).start()

    def _pass_on(self, client):
        self.connections += 1
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self._target_port)) as server:
            for each in (client, server):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not self.is_down:
                for ready in select.select([client, server], [], [], 0.05)[0]:
                    if not (data := ready.recv(1 << 16)):
                        return
                    (server if ready is client else client).sendall(data)
                    self.bytes_to_client += len(data) * (ready is server)
                if self.cut_after is not None and self.bytes_to_client > self.cut_after:
                    self.cut_after = None
                    return


class Server:
    """An sshd that lets the present user in with a key of its own."""

    def __init__(self, folder, port):
        self.home = folder
        self.port = port

    @contextmanager
    def relayed(self, config):
        """A new relay, with logtui's settings in `config` set to reach it as `HOST`."""
        relay = Relay(self.port)
        (config / "ssh_config").write_text(
            f"Host {HOST}\nPort {relay.port}\n"
            f"Host *\nHostName 127.0.0.1\nPort {self.port}\nUser {getpass.getuser()}\n"
            f"IdentityFile {self.home}/user\nIdentitiesOnly yes\nIdentityAgent none\n"
            f"UserKnownHostsFile {config}/known_hosts\nStrictHostKeyChecking accept-new\n"
        )
        (config / "config.toml").write_text(f'[commands]\nssh = ["ssh", "-F", "{config}/ssh_config"]\n')
        try:
            yield relay
        finally:
            relay.close()


@contextmanager
def serving(folder):
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # With a home of its own, no login file of the developer's is run.
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
        f"PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
        f"SetEnv HOME={folder}\n"
    )
    (folder / ".bashrc").write_text("echo 'Welcome! A login file printed this.'\n")
    with subprocess.Popen([SSHD, "-D", "-e", "-f", folder / "sshd_config"], stderr=subprocess.DEVNULL) as sshd:
        try:
            wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
            yield Server(folder, port)
        finally:
            sshd.terminate()
