from datetime import timedelta

from shows import read_shows

EVENT = """\
BEGIN:VEVENT
UID:{show.up:%Y%m%d}@corn-exchange.example
DTSTAMP:{now:%Y%m%dT%H%M%SZ}
SUMMARY:{show.title}
DTSTART:{start:%Y%m%dT%H%M%S}
DTEND:{end:%Y%m%dT%H%M%S}
LOCATION:{meeting_point}
BEGIN:VALARM
ACTION:DISPLAY
DESCRIPTION:Crew call
TRIGGER:-PT{reminder}M
END:VALARM
END:VEVENT
"""


def solve(work):
    before = timedelta(minutes=work.lessons["first_call" if work.level in (1, 3) else "second_call"])
    after = timedelta(minutes=work.lessons["lock_up"])
    events = "".join(
        EVENT.format(show=show, now=work.now, start=show.up - before, end=show.down + after, **work.lessons)
        for show in read_shows(work)
    )
    calendar = f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Corn Exchange//Calls//EN\n{events}END:VCALENDAR\n"
    (work.path / "calls.ics").write_text(calendar, newline="\r\n")
