"""Made-up texts and files of any size. The same size gives the same bytes."""

import io
import json
import random
import zipfile
from collections.abc import Callable, Iterable
from typing import Any

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
SENTENCES = [
    "We talked about the {0} report on Tuesday, and it went well.",
    "The {0} build failed again because the cache was stale.",
    "Could you check the {0} figures before next week?",
    "That was all there was to say about {0}.",
    "I like {0} tea.",
]


def word(number: int) -> str:
    """A different one for each number below 343,000."""
    return "".join(SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(3))


def sentence(number: int) -> str:
    """One in five states a fact."""
    return SENTENCES[number % len(SENTENCES)].format(word(number))


def prose(size: int) -> str:
    return " ".join(sentence(number) for number in range(size // 40 + 1))[:size]


def no_spaces(size: int) -> str:
    return "".join(random.Random(1).choices("abcdefghijklmnopqrstuvwxyz", k=size))


def chinese(size: int) -> str:
    return "".join(map(chr, random.Random(1).choices(range(0x4E00, 0x5A00), k=size // 3)))


def lines(records: Iterable[Any]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def zipped(files: dict[str, str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def role(number: int) -> str:
    return "assistant" if number % 2 else "user"


def chatgpt(count: int) -> bytes:
    """One long conversation, zipped."""
    mapping = {
        f"n{number}": {
            "parent": f"n{number - 1}",
            "message": {"author": {"role": role(number)}, "content": {"parts": [sentence(number)]}},
        }
        for number in range(count)
    }
    return zipped({"conversations.json": json.dumps([{"id": "c", "create_time": 1.7e9, "mapping": mapping}])})


def claude(count: int) -> bytes:
    turns = [
        {
            "uuid": f"m{number}",
            "parent_message_uuid": f"m{number - 1}",
            "sender": role(number),
            "text": sentence(number),
        }
        for number in range(count)
    ]
    return json.dumps([{"uuid": "c", "chat_messages": turns}]).encode()


def claude_code(count: int) -> bytes:
    return lines(
        {"type": role(number), "sessionId": "s", "uuid": f"m{number}", "message": {"content": sentence(number)}}
        for number in range(count)
    )


def messages(count: int) -> bytes:
    return lines({"role": role(number), "content": sentence(number)} for number in range(count))


def mem0(count: int) -> bytes:
    memories = [{"id": f"m{number}", "memory": sentence(number), "user_id": "ana"} for number in range(count)]
    return json.dumps({"results": memories}).encode()


def mcp_memory(count: int) -> bytes:
    """Things, and a relation from the user to each."""
    names = [word(number).title() for number in range(count // 3)]
    things = [{"name": name, "entityType": "person", "observations": [f"{name} is here."]} for name in names]
    return lines(things + [{"from": "user", "relationType": "knows", "to": name} for name in names])


def transcript(count: int) -> bytes:
    return "".join(f"{role(number).title()}: {sentence(number)}\n" for number in range(count)).encode()


def table(count: int) -> list[list[str]]:
    """Four facts a row."""
    rows = [[f"c{number}", word(number), "Pro", "2026-03-14", str(number)] for number in range(count // 4)]
    return [["id", "name", "plan", "signed up", "seats"], *rows]


def csv(count: int) -> bytes:
    return "".join(",".join(row) + "\n" for row in table(count)).encode()


def workbook(rows: str, strings: str = "<sst/>") -> bytes:
    """An xlsx file with this XML as the rows of its sheet, and as its shared strings."""
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f"<Relationships><Relationship Id='r1' Type='{kinds}/{{}}' Target='{{}}'/></Relationships>"
    sheets = "<sheets><sheet name='All' sheetId='1' r:id='r1'/></sheets>"
    return zipped(
        {
            "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f"<workbook xmlns:r='{kinds}'>{sheets}</workbook>",
            "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/sheet1.xml"),
            "xl/sharedStrings.xml": strings,
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        }
    )


def xlsx(count: int) -> bytes:
    cells = ("".join(f"<c t='inlineStr'><is><t>{cell}</t></is></c>" for cell in row) for row in table(count))
    return workbook("".join(f"<row>{row}</row>" for row in cells))


# Each takes the number of messages or facts.
FILES: dict[str, Callable[[int], bytes]] = {
    "ChatGPT": chatgpt,
    "Claude": claude,
    "Claude Code": claude_code,
    "messages": messages,
    "mem0": mem0,
    "MCP memory": mcp_memory,
    "transcript": transcript,
    "CSV": csv,
    "xlsx": xlsx,
}
