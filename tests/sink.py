"""A real SMTP server on loopback that keeps what it is sent."""

import email.policy
import socket
import time
from dataclasses import dataclass
from functools import cached_property

from aiosmtpd.controller import Controller


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(look, seconds=90):
    """The first true result of `look`. The limit only ends a test that would never pass."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.03)
    return found


@dataclass
class Received:
    sender: str
    recipient: str
    raw: bytes

    @cached_property
    def message(self):
        return email.message_from_bytes(self.raw, policy=email.policy.default)

    @property
    def is_digest(self):
        return self.message["X-Digestbot"] == "digest"

    @property
    def text(self):
        return self.message.get_body("plain").get_content().replace("\r\n", "\n")

    @property
    def html(self):
        return self.message.get_body("html").get_content()


class Sink:
    """`refusals` maps a recipient to the reply that it gets. `options` go to aiosmtpd's Controller."""

    def __init__(self, port=None, **options):
        self.port = port or free_port()
        self.mails = []
        self.refusals = {}
        self._controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="sink", ready_timeout=60, **options
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *error):
        self._controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refusals:
            return self.refusals[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails += [Received(envelope.mail_from, to, envelope.content) for to in envelope.rcpt_tos]
        return "250 OK"

    def to(self, recipient):
        return [mail for mail in self.mails if mail.recipient == recipient]

    def digests(self, recipient):
        return [mail for mail in self.to(recipient) if mail.is_digest]
