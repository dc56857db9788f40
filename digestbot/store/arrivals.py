"""How busy a list is."""

from datetime import datetime

from sqlalchemy import Connection, func, select

from digestbot.store.messages import messages


def count_news_since(db: Connection, list_id: int, moment: datetime) -> int:
    news = (messages.c.list_id == list_id, ~messages.c.context, messages.c.arrived >= moment)
    return db.execute(select(func.count()).select_from(messages).where(*news)).scalar_one()
