"""The memory of `serve` with 50 lists, beside Mailman 3 with as many."""

from collections.abc import Iterator

from benchmarks.speed.bench import Bench, await_indexed, fetch
from benchmarks.speed.inputs import history
from benchmarks.speed.measuring import megabytes_now, process_tree
from benchmarks.speed.results import Versus
from benchmarks.speed.sending import add_readers, relay
from digestbot.store.copying import count_messages
from tests.integration.mailman import Mailman

_POSTS_A_LIST = 20


def measure(bench: Bench) -> Iterator[Versus]:
    addresses = [f"list{number}@example.org" for number in range(bench.scaled(50))]
    at_rest, at_work = _digestbot(bench, addresses)
    with relay(bench) as port, Mailman(port, plugin=False, idle=()) as mailman:
        for address in addresses:
            mailman.create_list(address)
        theirs = megabytes_now(list(process_tree(mailman.process.pid)))
    work = f"memory of `serve` with {len(addresses)} lists"
    yield Versus(f"{work}, all processes, after work", at_work, "Mailman 3, idle", theirs, " MB", 3)
    yield Versus(f"{work}, once its worker has rested", at_rest, "Mailman 3, idle", theirs, " MB")


def _digestbot(bench: Bench, addresses: list[str]) -> tuple[float, float]:
    """By then every list has taken mail, analysed it and shown its pages, and one has made a digest."""
    lists = [{"address": one, "intake": f"k3x9w2q7fh-{one}", "public": True} for one in addresses]
    bot = bench.install(lists=lists, tick_seconds=1)
    posts = list(history(bench.data, _POSTS_A_LIST * len(lists)))
    with bot.serving(), bot.site() as site:
        for place, one in enumerate(lists):
            bot.post(*posts[place * _POSTS_A_LIST :][:_POSTS_A_LIST], to=one["intake"])
        await_indexed(site)
        with site.database.read() as db:
            assert count_messages(db) == len(posts), "not every message was stored"
        add_readers(bot, 1, addresses[0])
        bot.cost("send", addresses[0])
        with bot.browser() as browser:
            fetch(browser, "/digest/1")
            for place, address in enumerate(addresses):
                fetch(browser, f"/list/{address}")
                fetch(browser, f"/thread/{place * _POSTS_A_LIST + 1}")
        return megabytes_now([bot.process.pid]), megabytes_now(list(process_tree(bot.process.pid)))
