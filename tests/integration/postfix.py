"""A real Postfix on loopback, with a config and a queue of its own."""

import os
import re
import shutil
import smtplib
from contextlib import ExitStack
from pathlib import Path

from tests.integration.programs import DEPLOY, open_folder, run, server
from tests.sink import free_port

MASTER = Path("/usr/lib/postfix/sbin/master")
_OUTSIDE = "127.0.0.2"  # loopback, but not in mynetworks

_SETTINGS = {
    "compatibility_level": "3.6",
    "myhostname": "example.org",
    "mydestination": "example.org",
    "mynetworks": "127.0.0.1/32",
    "recipient_delimiter": "+",
    "inet_interfaces": "127.0.0.1",
    "inet_protocols": "ipv4",
    "alias_maps": "",
    "alias_database": "",
    "in_flow_delay": "0",
    # Nothing is looked up, and what has no route goes nowhere.
    "smtp_dns_support_level": "disabled",
    "smtpd_peername_lookup": "no",
    "smtp_bind_address": "127.0.0.1",
    "default_transport": "discard",
    "relay_transport": "discard",
    "local_transport": "discard",
    "virtual_transport": "discard",
}
_SERVICES = """
pickup   unix       n - n 60  1 pickup
cleanup  unix       n - n -   0 cleanup
qmgr     unix       n - n 300 1 qmgr
rewrite  unix       - - n -   - trivial-rewrite
bounce   unix       - - n -   0 bounce
defer    unix       - - n -   0 bounce
trace    unix       - - n -   0 bounce
flush    unix       n - n -   0 flush
proxymap unix       - - n -   - proxymap
smtp     unix       - - n -   - smtp
lmtp     unix       - - n -   - lmtp
showq    unix       n - n -   - showq
error    unix       - - n -   - error
retry    unix       - - n -   - error
discard  unix       - - n -   - discard
anvil    unix       - - n -   1 anvil
scache   unix       - - n -   1 scache
postlog  unix-dgram n - n -   1 postlogd
"""


def smtp_to(port):
    return f"smtp:[127.0.0.1]:{port}"


class Postfix:
    """It is the mail server of example.org, and relays for 127.0.0.1.

    With `bot_port`, it has the files from deploy/postfix, with that port for 8025. `routes` maps further
    patterns of recipients to transports. `settings` go into main.cf, and `services` into master.cf.
    """

    def __init__(self, bot_port=None, routes=None, settings=None, services="", port=None):
        self.port = port or free_port()
        self._bot_port = bot_port
        self._routes = routes or {}
        self._settings = settings or {}
        self._services = services

    def __enter__(self):
        with ExitStack() as stack:
            self._folder = stack.enter_context(open_folder("postfix"))
            self._config = self._folder / "etc"
            self._configure()
            run("/usr/sbin/postfix", "-c", self._config, "check")  # which makes the queue's folders
            stack.enter_context(server([MASTER, "-c", self._config], [self.port], self._folder / "log"))
            self._running = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._running.close()

    @property
    def log(self):
        return (self._folder / "log").read_text()

    def smtp(self):
        """A session as any server on the Internet has one: Postfix does not relay for it."""
        return smtplib.SMTP("127.0.0.1", self.port, "client.example.net", 60, (_OUTSIDE, 0))

    def mail(self, sender, recipient, *messages):
        with self.smtp() as smtp:
            for raw in messages:
                smtp.sendmail(sender, [recipient], re.sub(rb"\r?\n", b"\r\n", raw))

    def queued(self):
        return len(run("/usr/sbin/postqueue", "-c", self._config, "-j").splitlines())

    def retry_now(self):
        run("/usr/sbin/postqueue", "-c", self._config, "-f")

    def _configure(self):
        for name in ("etc", "queue", "data"):
            (self._folder / name).mkdir()
            (self._folder / name).chmod(0o755)
        shutil.chown(self._folder / "data", "postfix")
        (self._folder / "log").touch()
        settings = _SETTINGS | {
            "queue_directory": self._folder / "queue",
            "data_directory": self._folder / "data",
            "maillog_file": self._folder / "log",
            "maillog_file_prefixes": self._folder,
        }
        if self._bot_port:
            deployed = (DEPLOY / "postfix/main.cf").read_text()
            settings |= dict(re.findall(r"^(\w+) = (.*)$", deployed, re.MULTILINE))
            table = (DEPLOY / "postfix/digestbot.regexp").read_text()
            self._write("digestbot.regexp", table.replace(":8025", f":{self._bot_port}"))
        self._write("routes", "".join(f"/{pattern}/ {to}\n" for pattern, to in self._routes.items()))
        for name in ("transport_maps", "local_recipient_maps"):
            settings[name] = f"{settings.get(name, '')} regexp:{self._config}/routes"
        self._write(
            "main.cf", "".join(f"{key} = {value}\n" for key, value in (settings | self._settings).items())
        )
        self._write("master.cf", f"127.0.0.1:{self.port} inet n - n - - smtpd{_SERVICES}{self._services}\n")

    def _write(self, name, text):
        path = self._config / name
        path.write_text(text)
        path.chmod(0o644)
        # Each of Postfix's programs waits until main.cf is a second or two old.
        os.utime(path, (0, 0))
