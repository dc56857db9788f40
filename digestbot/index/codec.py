"""The cache's values as JSON."""

from pydantic import TypeAdapter

from digestbot.model.habits import Habits
from digestbot.model.mail import Mail
from digestbot.model.news import StoredThread

MAIL = TypeAdapter(Mail)
HABITS = TypeAdapter(Habits)
THREAD = TypeAdapter(StoredThread)
