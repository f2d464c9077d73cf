"""Cuts a turn into the windows that the encoder reads. `reader/window.rs` of retentio-models does the same."""

import re
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

from .labels import UNSPACED

ROLES = ["user", "note", "assistant"]
WINDOW = 160
BEFORE = 32
OPENING = 24
CLOSING = 16
STOPS = {".", "!", "?"}
#: These end a sentence with no space after them.
WIDE_STOPS = {"。", "！", "？"}
#: The piece that a multilingual tokenizer gives for a space alone.
SPACE = "▁"


@dataclass(frozen=True)
class Token:
    id: int
    start: int
    end: int
    capital: bool = False
    starts_line: bool = False
    starts_word: bool = True
    starts_sentence: bool = False
    in_before: bool = False


@dataclass(frozen=True)
class Window:
    """A marker, the context, a marker, the tokens that are read, and a marker."""

    tokens: list[Token]
    #: Where the tokens that are read begin.
    first: int
    role: str

    def types(self) -> list[int]:
        """Each token's row in the table of token types. The encoder's words have no case and no line breaks."""
        role = ROLES.index(self.role)
        return [
            role * 8 + (at >= self.first) * 4 + token.capital * 2 + token.starts_line
            for at, token in enumerate(self.tokens)
        ]


def tokenizer_of(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer


def without_code(text: str) -> str:
    """The product blanks fenced code before the reader sees it."""
    return re.sub(r"(?s)```.*?```", lambda code: "\n".ljust(len(code[0])), text)


def is_in_word(letter: str) -> bool:
    """Whether it is a letter or a digit of a script that parts its words with spaces."""
    return letter.isalnum() and not re.match(UNSPACED, letter)


def tokens_of(tokenizer: Tokenizer, text: str, *, in_before: bool = False) -> list[Token]:
    encoding = tokenizer.encode(text, add_special_tokens=False)
    tokens: list[Token] = []
    for id_, piece, (start, end) in zip(encoding.ids, encoding.tokens, encoding.offsets, strict=True):
        if piece == SPACE:
            continue
        gap, last = (text[tokens[-1].end : start], text[tokens[-1].start : tokens[-1].end]) if tokens else ("", "")
        follows_stop = (bool(gap) and last in STOPS) or last in WIDE_STOPS
        continues = piece.startswith("##") or (is_in_word(text[start]) and is_in_word(text[start - 1 : start]))
        capital, starts_line, starts_word = text[start].isupper(), "\n" in gap, not continues
        tokens.append(Token(id_, start, end, capital, starts_line, starts_word, starts_line or follows_stop, in_before))
    return tokens


def windows(tokenizer: Tokenizer, text: str, before: str, role: str) -> list[Window]:
    """Each window of a long turn also sees its opening and its close, which say whether it is a pasted text."""
    opening, separator = (Token(mark, 0, 0, starts_word=False) for mark in tokenizer.encode("").ids)
    tokens = tokens_of(tokenizer, text)
    found, start = [], 0
    while start < len(tokens):
        end = cut(tokens, start)
        context = tokens[:OPENING] if start else tokens_of(tokenizer, before, in_before=True)[-BEFORE:]
        context += tokens[max(end, len(tokens) - CLOSING) :]
        found.append(Window([opening, *context, separator, *tokens[start:end], separator], len(context) + 2, role))
        start = end
    return found


def cut(tokens: list[Token], start: int) -> int:
    """Where the window from `start` ends: before a sentence if it can, else before a word."""
    if len(tokens) - start <= WINDOW:
        return len(tokens)
    places = range(start + WINDOW, start + WINDOW // 3, -1)
    before_word = next((at for at in places if tokens[at].starts_word), start + WINDOW)
    return next((at for at in places if tokens[at].starts_sentence), before_word)
