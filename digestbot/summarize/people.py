"""Which posts of a thread one person wrote."""

from digestbot.model.thread import Thread


def number_people(thread: Thread) -> list[int]:
    """For each post, a number for its writer, from 0 on. Posts that share a name or an address share it."""
    known: dict[str, int] = {}
    numbers = []
    count = 0
    for post in thread.posts:
        names = [name for name in (post.address, post.author.casefold()) if name]
        number = next((known[name] for name in names if name in known), count)
        count += number == count
        for name in names:
            known.setdefault(name, number)
        numbers.append(number)
    return numbers
