"""Reads the commands of the manual.

An *example* is an indented `$ COMMAND`, and the lines after it, in which `...` stands for any text.
An `sh` block holds commands for the root of a checkout. Other fenced blocks hold no commands. One
that CI cannot run has the comment `# not run in CI: REASON`, or is in a block that begins with it.
"""

import re

from links import FENCED

MARK = "# not run in CI: "
EXAMPLE = re.compile(r"^    \$ (.*)\n((?:    [^$].*\n)*)", re.MULTILINE)
DATA = ("text", "json", "toml", "yaml", "cmake", "python", "js", "cpp", "c", "mermaid")


def examples(text):
    """Those that are to be run, each with the lines shown."""
    return [(command, shown) for command, shown in EXAMPLE.findall(text) if MARK not in command]


def shell_lines(script):
    """Each on one line, without its comment."""
    lines = re.sub(r"\s*\\\n\s*", " ", script).splitlines()
    return [re.sub(r"(^|\s+)#.*", "", line).strip() for line in lines if MARK not in line]


def unrun(text, scripts):
    """What may be a command, and is neither an example, nor a line of `scripts`, nor marked."""
    run = {"", *shell_lines(scripts)}
    found = []
    for block in FENCED.finditer(text):
        opening, _, body = block[0].rstrip("`").partition("\n")
        if opening.lstrip("`") not in DATA and not body.startswith(MARK):
            found += [line for line in shell_lines(body) if line not in run]
    rest = EXAMPLE.sub("", FENCED.sub("", text))
    return found + [line.strip() for line in re.findall(r"(?m)^(?:\n|\A)( {4,}\S.*)", rest)]
