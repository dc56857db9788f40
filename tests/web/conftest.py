from tests.browser import chromium  # noqa: F401
from tests.web.served import web  # noqa: F401
