"""What each page costs as the store grows, and for a huge thread: `python -m benchmarks.pages`.

The mail is made up. Times are the CPU time of the server and its client, without the worker process.
"""

import random
import statistics
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from digestbot import clock
from digestbot.config.limits import Limits
from digestbot.index.codec import MAIL
from digestbot.index.worker import Worker
from digestbot.mail.archives import read_archive
from digestbot.store import families, lists
from digestbot.store.columns import chunks
from digestbot.store.digests import Span, add_edition
from digestbot.store.messages import Arrival, add_messages
from tests.bot import LIST, Bot
from tests.builders import at, mail_of, raw_mail
from tests.digest.editions import DEMO_WEEK
from tests.sink import Sink
from tests.web.served import pages_of

SIZES = (30_000, 300_000)
MESSAGES_AN_EDITION = 500
HUGE = 3000


def fill(web, count):
    """Past weeks, written straight into the store, since parsing them is not what is measured."""
    list_id, now = web.site.find_list(LIST).id, clock.now()
    old = mail_of(raw_mail("old@id", "Old", "This was long ago."))
    with web.site.database.write() as db:
        for numbers in chunks(range(1, count + 1), MESSAGES_AN_EDITION):
            add_messages(db, list_id, [Arrival(b"%d" % number, arrived=at()) for number in numbers], now)
            mails = {n: MAIL.dump_json(replace(old, key=str(n), id=f"{n}@id")) for n in numbers}
            parsed = [families.ParsedMessage(n, False, mails[n], frozenset({str(n)})) for n in numbers]
            families.add_parsed(db, list_id, parsed)
            edition = add_edition(db, list_id, Span(numbers[0] - 1, numbers[-1], at(), at(hours=numbers[0])))
        lists.set_indexed(db, list_id, count)
    return edition


def huge_thread():
    chance = random.Random(1)
    posts = (mail_of(raw).body.splitlines() for raw in read_archive(DEMO_WEEK, Limits()))
    words = [word for lines in posts for line in lines for word in line.split() if word.isalpha()]
    for number in range(HUGE):
        body = " ".join(" ".join(chance.choices(words, k=14)).capitalize() + "." for _ in range(5))
        parent = f"huge{chance.randrange(max(0, number - 60), number)}@id" if number else None
        author = f"Person {number % 90} <p{number % 90}@example.org>"
        yield raw_mail(f"huge{number}@id", "Re: Everything", body, author, parent, at(minutes=number))


def cost(web, path, *, cached, runs=7):
    times = []
    for _ in range(runs + 1):
        if not cached:
            web.site = replace(web.site)  # as a reload does, which empties the cache
        start = time.process_time()
        web.get(path).raise_for_status()
        times.append(1000 * (time.process_time() - start))
    return statistics.median(times[1:])


def report(web, name, path, runs=7):
    made, kept = cost(web, path, cached=False, runs=runs), cost(web, path, cached=True)
    print(f"| {name} | {made:.0f} | {kept:.0f} | {len(web.get(path).content) // 1000} |", flush=True)


def main():
    print("| page | made, ms | cached, ms | KB |\n| --- | --- | --- | --- |")
    for size in SIZES:
        with (
            tempfile.TemporaryDirectory() as folder,
            Sink() as sink,
            closing(Worker()) as worker,
            pages_of(Bot(Path(folder), sink), worker) as web,
        ):
            edition = fill(web, size) + 1
            web.admit("rita@example.org")
            web.arrive(*read_archive(DEMO_WEEK, Limits()))
            web.send_digests()
            report(web, f"list, of {size:,}", "/list/dev.example.org")
            report(web, f"past digest, of {size:,}", f"/digest/{edition}")
            report(web, f"thread of 15, of {size:,}", f"/thread/{size + 1}")
            if size == SIZES[-1]:
                web.arrive(*huge_thread())
                report(web, f"thread of {HUGE:,}", f"/thread/{size + 42}", runs=1)


if __name__ == "__main__":
    main()
