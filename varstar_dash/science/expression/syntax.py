"""From what someone types to a syntax tree whose nodes know their place in the text.

Python's parser sees only numbers, operators and `_` in place of each name, so a column may be
called `class` or `[Fe/H]`.
"""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from varstar_dash.errors import VarstarError

LONGEST = 500
_MOST_SIGNS = 100  # which bounds the depth of the tree

_BARE = r"[^\W\d]\w*|\[\w+/\w+\]\w*"
_TOKEN = re.compile(
    rf"""(?P<name>`[^`]+`|["“”][^"“”]*["“”]|['‘’][^'‘’]*['‘’]|{_BARE})
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<sign>\*\*|[<>=!]=|<>|&&|\|\||[-+−–*×/%^<>≤≥≠=&|!~(),\[\]])
    |(?P<other>\S)""",
    re.VERBOSE,
)
_WORDS = ("and", "or", "not", "in")
_SIGNS = {
    "−": "-", "–": "-", "×": "*", "^": "**", "=": "==", "≤": "<=", "≥": ">=", "≠": "!=", "<>": "!=",
    "&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "~": "not",
}  # fmt: skip
_QUOTES = "`\"“”'‘’"
HOW_TO_QUOTE = "A name with spaces, brackets or signs goes in quotes, as in `E(B-V)`."


@dataclass(frozen=True)
class Expression:
    """`spans` gives, for each character that the parser saw, its token's place in `text`."""

    text: str
    tree: ast.expr
    spans: tuple[tuple[int, int], ...]

    def source(self, node: ast.expr) -> str:
        """Return a node as it was typed."""
        return self.text[slice(*self._span(node))]

    def word(self, node: ast.expr) -> str:
        """Return a name or a number without its quotes."""
        source = self.source(node)
        return source[1:-1] if source[0] in _QUOTES else source

    def names(self, is_text: Callable[[str], bool]) -> list[str]:
        """Return the columns that it uses. What a column of text is compared with is none."""
        nodes, others = list(ast.walk(self.tree)), []
        for node in nodes:
            if isinstance(node, ast.Call):
                others.append(node.func)
            elif isinstance(node, ast.Compare) and is_text(self.word(node.left)):
                words = (part for right in node.comparators for part in ast.walk(right))
                others += [w for w in words if isinstance(w, ast.Name) and self.source(w)[0] != "`"]
        return [self.word(n) for n in nodes if isinstance(n, ast.Name) and n not in others]

    @property
    def is_name(self) -> bool:
        return isinstance(self.tree, ast.Name)

    @property
    def is_sum(self) -> bool:
        return isinstance(self.tree, ast.BinOp) and isinstance(self.tree.op, ast.Add | ast.Sub)

    @property
    def is_condition(self) -> bool:
        match self.tree:
            case ast.Call(func=function):
                return self.word(function).lower() == "known"
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()):
                return True
        return False

    def respelt(self, spellings: Mapping[str, str]) -> str:
        """Return the text with other names for some columns."""

        def respell(token: re.Match[str]) -> str:
            word = token[0][1:-1] if token[0][0] in _QUOTES else token[0]
            name = spellings.get(word, word) if token.lastgroup == "name" else word
            return token[0] if name == word else quoted(name)

        return _TOKEN.sub(respell, self.text)

    def mistake(self, node: ast.expr, sentence: str) -> VarstarError:
        return _mistake(self.text, self._span(node), sentence)

    def _span(self, node: ast.expr) -> tuple[int, int]:
        return self.spans[node.col_offset][0], self.spans[(node.end_col_offset or 1) - 1][1]


@lru_cache(maxsize=256)
def parse(text: str) -> Expression:
    if len(text) > LONGEST:
        raise VarstarError(f"An expression may have {LONGEST} characters, not {len(text):,}.")
    code = ""
    spans: list[tuple[int, int]] = []
    opened = []
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "other":
            problem = "This quote is not closed." if token[0] in _QUOTES else HOW_TO_QUOTE
            raise _mistake(text, token.span(), problem)
        if token[0] in ("(", "["):
            opened.append(token.span())
        elif token[0] in (")", "]"):
            if not opened:
                raise _mistake(text, token.span(), "This bracket closes nothing.")
            opened.pop()
        piece = f"{_in_python(token)} "
        code, spans = code + piece, spans + [token.span()] * len(piece)
    if not spans:
        raise VarstarError("The expression is empty. Write one such as log10(period).")
    if sum(token.lastgroup == "sign" for token in _TOKEN.finditer(text)) > _MOST_SIGNS:
        raise VarstarError("This expression has too many parts. Define some of them as columns.")
    if opened:
        raise _mistake(text, opened[-1], "This bracket is not closed.")
    try:
        return Expression(text, ast.parse(code, mode="eval").body, tuple(spans))
    except SyntaxError as error:
        if not 0 < (error.offset or 0) < len(code):
            raise _mistake(text, spans[-1], "Something must follow this.") from None
        at = (error.end_offset or 2) - 2 if "comma" in error.msg else (error.offset or 1) - 1
        problem = f"An operator or a value is missing here. {HOW_TO_QUOTE}"
        raise _mistake(text, spans[at], problem) from None


def quoted(name: str) -> str:
    """Write a column's name as an expression takes it."""
    if re.fullmatch(_BARE, name) and name.lower() not in (*_WORDS, "true", "false"):
        return name
    return f'"{name}"' if "`" in name else f"`{name}`"


def _in_python(token: re.Match[str]) -> str:
    if token.lastgroup == "name":
        return token[0].lower() if token[0].lower() in _WORDS else "_"
    return "0" if token.lastgroup == "number" else _SIGNS.get(token[0], token[0])


def _mistake(text: str, span: tuple[int, int], sentence: str) -> VarstarError:
    start, end = span
    if text[start:end] == text.strip():
        return VarstarError(sentence)
    return VarstarError(f"In {text[:start]}▶{text[start:end]}◀{text[end:]}: {sentence}")
