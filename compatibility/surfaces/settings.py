"""The settings, as the program's own parser knows them: given a wrong key, it says what it expected there."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator


def lines(complaint_about: Callable[[str], str], name: str = "", toml: str = "%s") -> Iterator[str]:
    """`toml` is a settings file with a blank for the value of the setting `name`."""
    complaint = complaint_about(toml % ('{ "?" = 0 }' if name else '"?" = 0'))
    expected = complaint.partition("expected ")[2].strip()
    choices = re.findall(r"`(.*?)`", expected)
    if "unknown field" in complaint:
        for key in choices:
            inner = toml % f"{{ {key} = %s }}" if name else f"{key} = %s"
            yield from lines(complaint_about, f"{name}.{key}".lstrip("."), inner)
    elif "unknown variant" in complaint:
        yield from (f"{name} can be {choice}" for choice in choices)
    elif expected == "a sequence":
        yield from lines(complaint_about, f"{name}[]", toml % "[%s]")
    else:
        yield f"{name} is {expected or 'a table'}"
