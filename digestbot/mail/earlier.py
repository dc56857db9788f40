"""An index of what a thread has said so far."""

from digestbot.model.mail import Mail
from digestbot.model.thread import Post


class Earlier:
    """The posts of one thread, added oldest first. Set `parent` to a post's id before each `derive`."""

    def __init__(self) -> None:
        self.parent: str | None = None
        self.posts: dict[str, Post] = {}

    def add(self, mail: Mail, post: Post) -> None:
        """Quotes of a post of a hidden kind are recognised, but credited to no one."""
        if not mail.kind.hidden:
            self.posts[post.id] = post
