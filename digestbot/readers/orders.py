"""Carries out commands that are known to be the reader's own."""

from collections.abc import Sequence

from digestbot.model.command import ABOUT_A_THREAD, Command, Verb
from digestbot.model.reader import Format, Length, Reader
from digestbot.readers import membership, preferences
from digestbot.readers.desk import Desk
from digestbot.store.requests import add_request


def carry_out(desk: Desk, reader: Reader, commands: Sequence[Command], problems: Sequence[str] = ()) -> None:
    """All changes of settings get one answer, which also names the `problems`."""
    verbs = {command.verb for command in commands}
    if Verb.UNSUBSCRIBE in verbs:
        membership.leave(desk, reader)
    elif Verb.SUBSCRIBE in verbs:
        membership.join(desk, reader)
    elif membership.is_subscribed(desk.list_of(reader), reader):
        problems, answer = list(problems), not commands
        for command in commands:
            if command.verb is Verb.NOW or command.verb in ABOUT_A_THREAD:
                add_request(desk.db, reader.id, command, desk.now, errand=True)
                continue
            answer = True
            try:
                reader = _change(desk, reader, command)
            except ValueError as problem:
                problems.append(f"{command}: {problem}")
        if answer or problems:
            preferences.send_settings(desk, reader, problems)


def _change(desk: Desk, reader: Reader, command: Command) -> Reader:
    match command.verb:
        case Verb.PAUSE:
            return membership.pause(desk, reader)
        case Verb.RESUME:
            return membership.resume(desk, reader)
        case Verb.SCHEDULE if command.argument == "default":
            return preferences.set_schedule(desk, reader, None, None)
        case Verb.SCHEDULE:
            schedule, _, zone = command.argument.partition("in ")
            return preferences.set_schedule(
                desk, reader, schedule or reader.schedule, zone or reader.timezone
            )
        case Verb.LENGTH:
            return preferences.set_form(desk, reader, length=Length(command.argument))
        case Verb.FORMAT:
            return preferences.set_form(desk, reader, format=Format(command.argument))
        case Verb.WATCH:
            preferences.watch(desk, reader, command.argument)
        case Verb.UNWATCH:
            preferences.unwatch(desk, reader, command.argument)
    return reader
