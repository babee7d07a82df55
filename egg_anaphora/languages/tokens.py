"""From a cell's text to tokens: `1 2 3`, `[1, 2, 3]`, `c(1L, 2L, 3L)` and `1:3` are one signal."""

import re

_LIST = re.compile(r"(?:(?:c|list|tensor|(?:np\.)?array)\()?[\[(]?(.*?)[\])]{1,2}", re.DOTALL)
_OPENING = ("[", "(", "c(", "list(", "tensor(", "array(", "np.array(")
_KEYWORDS = re.compile(r"(?<=\]),\s*(?:dtype|device|size|shape)=.*(?=\)$)", re.DOTALL)
_SCALAR = re.compile(r"(?:np\.\w+|tensor)\(([^()\[\]]*)\)")
_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,;]+)""")
_JOINED = re.compile(r"[^\s,;|]+([,;|])\s*[^\s,;|]+(?:\1\s*[^\s,;|]+)*")
_R_EMPTY = re.compile(r"(?:integer|numeric|character)\(0\)")
_R_RANGE = re.compile(r"(\d{1,3}):(\d{1,3})")
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)(?:\.0*|L)")


def split_tokens(cell: str, separator: str | None = None) -> list[str]:
    """The tokens of a cell. `separator` is "space", "none", some text, or None to recognise it."""
    if separator == "space":
        return cell.split()
    if separator == "none":
        return list("".join(cell.split()))
    if separator is not None:
        return [token.strip() for token in cell.split(separator) if token.strip()]
    if cell.startswith(_OPENING):
        listed = _LIST.fullmatch(_SCALAR.sub(r"\1", _KEYWORDS.sub("", cell)))
        if listed and "]" not in re.sub(r"""'[^']*'|"[^"]*\"""", "", listed[1]):
            return ["".join(item) for item in _ITEM.findall(listed[1])]
    if joined := _JOINED.fullmatch(cell):
        return [token.strip() for token in cell.split(joined[1])]
    if _R_EMPTY.fullmatch(cell):
        return []
    if ends := _R_RANGE.fullmatch(cell):  # how R writes a run of consecutive integers
        first, last = int(ends[1]), int(ends[2])
        step = 1 if first <= last else -1
        return [str(number) for number in range(first, last + step, step)]
    return cell.split()


def plain_number(token: str) -> str:
    """`3` for pandas' `3.0` and R's `3L`; any other token as it is."""
    whole = _WHOLE_NUMBER.fullmatch(token)
    return whole[1] if whole else token
