"""Bytes to text. This needs no library, so that `work.text` starts at once."""

import codecs
import re

_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)
_SAMPLE = 2**16
# The commonest Chinese characters and signs, and the four-byte codes.
_NO_ACCIDENT = re.compile(rb"[\xa1-\xd7][\xa1-\xfe]|[\x81-\xfe][0-9]")


def decode(data: bytes) -> str:
    return data.decode(_encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    for marks, encoding in _MARKS:
        if data.startswith(marks):
            return encoding
    even, odd = data[0:2000:2], data[1:2000:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) / 3 and low.count(0) <= len(low) / 20:
            return encoding
    try:
        data.decode()
    except UnicodeDecodeError as error:
        start = max(data.rfind(b"\n", 0, error.start), 0)
        if not data[:start].isascii() and len(re.findall(rb"[\xc2-\xf4][\x80-\xbf]", data[:start][:_SAMPLE])) > 20:
            return "utf-8"
        return _legacy_encoding(data[start : error.start + _SAMPLE], data)
    return "utf-8"


def _legacy_encoding(sample: bytes, data: bytes) -> str:
    foreign = re.sub(r"[\0-\x7f]+", "", sample.decode("utf-8", "replace"))
    damaged = foreign.count("\ufffd")
    if _reads_as_chinese(sample) and damaged * 10 > len(foreign):
        return "gb18030"
    # A log with a few bad bytes is still UTF-8.
    mostly_utf8 = damaged * 2 < len(foreign) or re.search(rb"[\xe0-\xef][\x80-\xbf]{2}", data[:_SAMPLE])
    return "utf-8" if mostly_utf8 else "cp1252"


def _reads_as_chinese(sample: bytes) -> bool:
    """Western text is often valid GB18030 too, but then gives rare characters that stand alone."""
    try:
        text = codecs.getincrementaldecoder("gb18030")().decode(sample, final=len(sample) < _SAMPLE)
    except UnicodeDecodeError:
        return False
    runs = re.findall(r"[^\0-\x7f]+", text)
    likely = [run for run in runs if len(run) > 1 or _NO_ACCIDENT.match(run.encode("gb18030"))]
    return 2 * sum(map(len, likely)) > sum(map(len, runs))
