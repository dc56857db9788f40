"""What a bounce, a complaint or the relay's refusal means for a reader."""

from datetime import timedelta

from digestbot.model.bounce import Bounce, Verdict
from digestbot.model.reader import SUBSCRIBED
from digestbot.readers.desk import Desk
from digestbot.readers.membership import suspend
from digestbot.store import bounces
from digestbot.store.readers import locked_reader
from digestbot.tokens import TOKEN

BOUNCE_MEMORY = timedelta(days=90)  # long enough for two monthly digests
_DEAD_AFTER = 2


def record_bounce(desk: Desk, reader_id: int, edition_id: int, bounce: Bounce) -> None:
    reader = locked_reader(desk.db, reader_id)
    if not reader or reader.state not in SUBSCRIBED or reader.list_id not in desk.site.lists:
        return
    # A server's words may repeat the signed return address.
    bounce = Bounce(bounce.verdict, TOKEN.sub("…", bounce.reason))
    bounces.add_bounce(desk.db, reader.id, edition_id, bounce, desk.now)
    dead = bounces.count_dead(desk.db, reader.id, desk.now - BOUNCE_MEMORY) >= _DEAD_AFTER
    if dead or bounce.verdict is Verdict.COMPLAINT:
        suspend(desk, reader)
    elif bounce.verdict is Verdict.BLOCKED and desk.allows(f"blocked {reader.list_id}"):
        values = {"reader": reader, "list": desk.list_of(reader).settings, "reason": bounce.reason}
        desk.post(desk.site.config.admin, desk.render("admin_blocked", "en", **values))
