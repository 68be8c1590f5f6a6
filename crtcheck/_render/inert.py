"""Names read from files are anyone's text. Here they lose all meaning for a program that reads our output."""

import re

# What MSBuild takes for a diagnostic, after an origin or other words: "error: ", "Warning C123: ".
_DIAGNOSTIC = re.compile(r"(?<![^\s:])((?:error|warning)(?: \s*[^: ]*)?\s*):", re.IGNORECASE)
# GitHub obeys :: at the start of a line and ##[ anywhere; Azure Pipelines obeys ##vso[.
_COMMAND = re.compile(r"^(\s*):(?=:)|#(?=#(?:vso)?\[)")
_MARKUP = re.compile(
    r"[\\`*\[\]|~#!$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )", re.IGNORECASE
)


def printable(text: str) -> str:
    """No line break, escape sequence, bidirectional override or undecodable byte."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def without_commands(text: str) -> str:
    return _COMMAND.sub(lambda match: r"\x23" if match[1] is None else rf"{match[1]}\x3a", text)


def line(text: str) -> str:
    """Safe as a whole line on a terminal, in a build log and in a workflow's log."""
    text = without_commands(printable(text))
    count = 1
    while count:  # escaping one colon can complete an earlier match
        text, count = _DIAGNOSTIC.subn(r"\1\\x3a", text)
    return text


def markdown(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", without_commands(printable(text)).strip())
    # A backslash does not stop an address from becoming a link; an invisible word joiner does.
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("@", "@&#8288;")


def json_line(text: str) -> str:
    """The word's first letter is escaped, since the colon may be JSON's own."""
    return re.sub(r"(?i)(?<![^\s:])(?=(?:error|warning)(?: \s*[^: ]*)?\s*:)(.)", lambda m: rf"\u{ord(m[1]):04x}", text)
