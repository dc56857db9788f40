"""A real mlmmj list, dev@example.org, which Postfix feeds through a pipe."""

from contextlib import contextmanager
from pathlib import Path

from tests.integration.programs import open_folder, run

RECEIVE = Path("/usr/bin/mlmmj-receive")
_USER = "list"


class Mlmmj:
    def __init__(self, folder):
        self._folder = folder
        self.routes = {r"^dev(\+.*)?@example\.org$": "mlmmj:"}
        self.service = f"mlmmj unix - n n - 1 pipe flags=DORhu user={_USER} argv={RECEIVE} -F -L {folder}"

    def members(self):
        return run("/usr/bin/mlmmj-list", "-L", self._folder, user=_USER).split()


@contextmanager
def mlmmj_list(smtp_port):
    with open_folder("mlmmj") as spool:
        answers = "example.org\nowner@example.org\nen\n"  # the domain, the owner and the language
        run("/usr/bin/mlmmj-make-ml", "-L", "dev", "-s", spool, input=answers)
        controls = {
            "relayhost": "127.0.0.1",
            "smtpport": smtp_port,
            "smtphelo": "example.org",
            "prefix": "[dev]",
            "footer": "-- \nTo leave this list, write to dev+unsubscribe@example.org",
        }
        for name, value in controls.items():
            (spool / "dev/control" / name).write_text(f"{value}\n")
        run("chown", "-R", _USER, spool / "dev")
        yield Mlmmj(spool / "dev")
