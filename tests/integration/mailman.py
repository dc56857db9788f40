"""A real Mailman 3 on loopback, run by Debian's user for list software, with digestbot's plugin."""

import base64
import json
import os
import re
import shutil
import smtplib
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlencode

from tests.integration.programs import INSTALLED, PROJECT, open_folder, run, server
from tests.sink import free_port

BIN = INSTALLED / "mailman/bin"
USER = "list"
REST_USER, REST_PASSWORD = "restadmin", "a password for tests"

_UNMODERATED = {
    "administrivia": False,
    "default_nonmember_action": "accept",
    "max_message_size": 0,
    "max_num_recipients": 0,
    "require_explicit_destination": False,
    "send_welcome_message": False,
}
_CONFIG = """
[mailman]
site_owner: owner@example.org
layout: test

[paths.test]
var_dir: {folder}/var

[mta]
incoming: mailman.mta.null.NullMTA
smtp_host: 127.0.0.1
smtp_port: {self.smtp_port}
lmtp_host: 127.0.0.1
lmtp_port: {self.lmtp_port}

[webservice]
hostname: 127.0.0.1
port: {self.rest_port}
admin_user: {user}
admin_pass: {password}
workers: 1

[dmarc]
org_domain_data_url: http://127.0.0.1:{self.rest_port}/none
"""
_PLUGIN = """
[archiver.digestbot]
class: digestbot.mailman.Archiver
enable: yes
configuration: {folder}/digestbot.cfg
"""


class Mailman:
    """It has the domain example.org, and hands its mail to `smtp_port`.

    Each runner costs seconds to start, so those in `idle` stay off. `config` is added to mailman.cfg.
    """

    def __init__(
        self, smtp_port, plugin=True, idle=("bounces", "digest", "nntp", "retry", "task"), config=""
    ):
        self.smtp_port, self.lmtp_port, self.rest_port = smtp_port, free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.rest_port}"
        self._plugin = plugin
        self._config = "".join(f"\n[runner.{name}]\nstart: no\n" for name in idle) + config

    def __enter__(self):
        with ExitStack() as stack:
            self.folder = folder = stack.enter_context(open_folder("mailman"))
            self._install()
            self.process = stack.enter_context(
                server(
                    [BIN / "master", "-C", folder / "mailman.cfg"],
                    [self.lmtp_port, self.rest_port],
                    folder / "log",
                    cwd=folder,
                    env={
                        "PYTHONPATH": str(folder / "plugin"),
                        "HOME": str(folder / "var"),
                        "LANG": "C.UTF-8",
                    },
                    user=USER,
                    group=USER,
                    extra_groups=[],
                )
            )
            self.rest("POST", "domains", mail_host="example.org")
            self._running = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._running.close()

    @property
    def log(self):
        return (self.folder / "var/logs/mailman.log").read_text()

    def archive(self, *lists):
        """Names `lists` to the plugin, and gives a new spool, made as `digestbot init` says."""
        spool = self.folder / f"spool-{lists[0]}"
        run("install", "-d", "-m", "2770", "-o", str(os.geteuid()), "-g", USER, spool)
        self._write("digestbot.cfg", f"[general]\nspool: {spool}\nlists: {' '.join(lists)}\n")
        return spool

    def create_list(self, address, **settings):
        """It holds no post for a moderator."""
        self.rest("POST", "lists", fqdn_listname=address)
        self.configure(address, **_UNMODERATED | settings)

    def configure(self, address, **settings):
        self.rest("PATCH", f"lists/{address}/config", **settings)

    def subscribe(self, address, member):
        agreed = {"pre_verified": True, "pre_confirmed": True, "pre_approved": True}
        self.rest("POST", "members", list_id=address.replace("@", "."), subscriber=member, **agreed)

    def unsubscribe(self, address, member):
        self.rest("DELETE", f"lists/{address}/member/{member}", pre_confirmed=True, pre_approved=True)

    def members(self, address):
        return [
            entry["email"] for entry in self.rest("GET", f"lists/{address}/roster/member").get("entries", [])
        ]

    def post(self, address, *messages):
        with smtplib.LMTP("127.0.0.1", self.lmtp_port, "client.example.net", timeout=120) as lmtp:
            for raw in messages:
                lmtp.sendmail("member@example.net", [address], re.sub(rb"\r?\n", b"\r\n", raw))

    def rest(self, method, path, **form):
        login = base64.b64encode(f"{REST_USER}:{REST_PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/x-www-form-urlencoded"}
        with closing(HTTPConnection("127.0.0.1", self.rest_port, timeout=120)) as connection:
            connection.request(method, f"/3.1/{path}", urlencode(form), headers)
            answer = connection.getresponse()
            body = answer.read()
        assert answer.status < 300, body
        return json.loads(body or "{}")

    def _install(self):
        if self._plugin:
            offline = ("--no-index", "--no-build-isolation", "--no-compile")
            target = self.folder / "plugin"
            run(BIN / "pip", "install", "--no-deps", *offline, "--target", target, PROJECT, umask=0o022)
        config = _CONFIG + _PLUGIN if self._plugin else _CONFIG
        values = {"self": self, "folder": self.folder, "user": REST_USER, "password": REST_PASSWORD}
        self._write("mailman.cfg", config.format(**values) + self._config)
        self._write("digestbot.cfg", "[general]\nspool:\nlists:\n")
        (self.folder / "var").mkdir()
        shutil.chown(self.folder / "var", USER, USER)

    def _write(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o644)
