from contextlib import ExitStack

import pytest
import trustme

from tests.bot import ADMIN, Bot
from tests.integration.postfix import MASTER, Postfix, smtp_to
from tests.integration.programs import need
from tests.sink import free_port


class RelayedBot(Bot):
    """Its relay is the Postfix on `relay_port`, and `sink` is what lies beyond that."""

    def __init__(self, folder, sink, relay_port):
        self.relay_port = relay_port
        super().__init__(folder, sink)

    def configure(self, **settings):
        super().configure(relay={"url": f"smtp://127.0.0.1:{self.relay_port}"}, **settings)


@pytest.fixture(scope="module")
def postfix_port():
    """It stays the same for a module, whose tests share a list server that sends there."""
    return free_port()


@pytest.fixture
def bot(tmp_path, sink, postfix_port):
    made = RelayedBot(tmp_path, sink, postfix_port)
    yield made
    if made.process:
        print(made.log)
    made.stop()


@pytest.fixture
def start_postfix(bot):
    """Starts the bot's mail server. Mail for the admin and for example.net goes on to the sink."""
    need(MASTER)
    with ExitStack() as stack:

        def start(routes=None, **options):
            outside = {rf"^{ADMIN}$|@example\.net$": smtp_to(bot.sink.port)}
            postfix = Postfix(bot.port, outside | (routes or {}), port=bot.relay_port, **options)
            stack.enter_context(postfix)
            stack.callback(lambda: print(postfix.log))
            return postfix

        yield start


@pytest.fixture
def authority(tmp_path):
    """A folder with ca.pem, and with server.pem, which holds a key and a certificate for 127.0.0.1."""
    folder, issuer = tmp_path / "tls", trustme.CA()
    folder.mkdir()
    issuer.cert_pem.write_to_path(folder / "ca.pem")
    issuer.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    return folder
