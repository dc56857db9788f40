"""Which posts of a thread one person wrote."""

from digestbot.mail.authors import ANONYMOUS
from digestbot.model.thread import Thread


def number_people(thread: Thread) -> list[int]:
    """For each post, a number for its writer, from 0 on. Posts that share a name or an address share it.

    Where a list hides its authors, no two posts are known to be by the same person.
    """
    known: dict[str, int] = {}
    numbers = []
    count = 0
    for post in thread.posts:
        names = [] if post.author == ANONYMOUS else list(filter(None, (post.address, post.author.casefold())))
        number = next((known[name] for name in names if name in known), count)
        count += number == count
        for name in names:
            known.setdefault(name, number)
        numbers.append(number)
    return numbers
