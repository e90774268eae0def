"""A real IMAP server on loopback, and a relay in front of it that can fail."""

import grp
import os
import pwd
import select
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from imapclient import IMAPClient

from tests.helpers import require, wait_until

HOST = "127.0.0.1"
PASSWORD = 'gehe1m "Paß" \\wort'
ASCII_LOGIN = ("ana ruiz", 'a "plain" \\word')
_CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = {host}
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
auth_failure_delay = 0
auth_username_chars =
ssl = required
ssl_cert = <{root}/cert.pem
ssl_key = <{root}/key.pem
mail_location = maildir:~/Maildir
mail_fsync = never
passdb {{
  driver = passwd-file
  args = {root}/passwd
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/home/%u
}}
namespace inbox {{
  inbox = yes
  separator = /
  mailbox Envoyés {{
    special_use = \\Sent
    auto = create
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class Dovecot(NamedTuple):
    root: Path
    tls_port: int
    starttls_port: int
    unused_accounts: list[str]

    @property
    def certificate(self):
        return str(self.root / "cert.pem")

    def client(self, user):
        context = ssl.create_default_context(cafile=self.certificate)
        client = IMAPClient(HOST, self.tls_port, ssl_context=context, timeout=30)
        client.plain_login(user, PASSWORD)
        return client


@contextmanager
def running_dovecot(settings=""):
    """It needs no privileges, and refuses to keep mail as root, so root runs it as nobody."""
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    require(program and Path("/usr/lib/dovecot/imap").exists(), "needs dovecot-imapd")
    require(shutil.which("openssl"), "needs openssl")
    user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
    as_user = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if os.geteuid() == 0 else {}

    with tempfile.TemporaryDirectory(prefix="dovecot-", dir="/tmp") as folder:
        server = Dovecot(Path(folder), *_free_ports(), [f"ana{number}@example.com" for number in range(50)])
        os.chown(folder, user.pw_uid, user.pw_gid)
        certify = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test"
        )
        certify += f" -addext subjectAltName=IP:{HOST} -keyout key.pem -out cert.pem"
        subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True, **as_user)
        group = grp.getgrgid(user.pw_gid).gr_name
        files = {
            "passwd": "".join(f"{name}:{{PLAIN}}{PASSWORD}\n" for name in server.unused_accounts)
            + "{}:{{PLAIN}}{}\n".format(*ASCII_LOGIN),
            "conf": _CONFIG.format(**server._asdict(), host=HOST, user=user.pw_name, group=group) + settings,
        }
        for name, text in files.items():
            (server.root / name).write_text(text, encoding="utf-8")
            os.chown(server.root / name, user.pw_uid, user.pw_gid)
        with subprocess.Popen([program, "-F", "-c", server.root / "conf"], cwd=folder, **as_user) as process:
            try:
                wait_until(lambda: _is_listening(process, server.tls_port))
                yield server
            finally:
                process.terminate()


def _free_ports():
    with socket.create_server((HOST, 0)) as first, socket.create_server((HOST, 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


def _is_listening(process, port):
    assert process.poll() is None, "dovecot did not start"
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Relay:
    """Passes connections on to a port. It drops one once the server has sent more than `allowance` bytes.

    After that it drops each new one at once, unless it `recovers`.
    """

    def __init__(self, target_port):
        self._listener = socket.create_server((HOST, 0))
        self._target_port = target_port
        self.port = self._listener.getsockname()[1]
        self.allowance = float("inf")
        self.recovers = False
        self.passed = 0
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _serve(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                with client, socket.create_connection((HOST, self._target_port)) as server, suppress(OSError):
                    self._pass_on(client, server)

    def _pass_on(self, client, server):
        if self.recovers:
            self.passed = 0
        while True:
            source = select.select([client, server], [], [])[0][0]
            data = source.recv(4096)
            self.passed += len(data) if source is server else 0
            if not data or self.passed > self.allowance:
                return
            (client if source is server else server).sendall(data)
