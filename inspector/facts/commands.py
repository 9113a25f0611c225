"""Reads from a shell command or an SQL statement whether it looks something up or changes something."""

import re
import shlex
from collections.abc import Iterable

from inspector.core.demands import Effect

_SQL_NOISE = re.compile(r"'(?:[^']|'')*'|\"[^\"]*\"|--[^\n]*|/\*.*?\*/", re.DOTALL)
_SQL_READS = frozenset("select with show describe desc explain values table pragma".split())
_SQL_NEUTRAL = frozenset("begin start commit rollback end use set".split())
_SQL_CHANGES = frozenset(
    "insert update delete merge replace create drop alter truncate grant revoke copy vacuum comment".split()
)
_SQL_INNER_CHANGE = re.compile(r"\b(insert\s+into|update\s+\S+\s+set|delete\s+from|into\s+\w)|^\s*pragma.*=")

_READING_PROGRAMS = frozenset(
    """[ awk basename cat cd cmp column cut date df diff dig dirname du echo egrep false fd file find free
    grep head hexdump hostname id jq less ls lsof man md5sum more netstat nl od ping printenv printf ps pwd
    pytest readlink realpath rg sed seq sha256sum sleep sort stat strings tac tail test top tr tree true type
    uname uniq uptime wc whereis which whoami xxd curl""".split()
)
_CHANGING_PROGRAMS = frozenset(
    """chgrp chmod chown cp dd gunzip gzip install kill killall ln mkdir mount mv patch pkill reboot rm rmdir
    rsync scp shred shutdown tee touch truncate unlink unzip useradd userdel wget zip""".split()
)
_CHANGING_OPTIONS = {
    "sed": r"-[a-zA-Z]*i.*|--in-place.*",
    "find": r"-delete|-fprint.*",
    "sort": r"-o|--output.*",
    "curl": r"-[dFToO]|--(data.*|form|json|upload-file|output)|(-X)?(POST|PUT|PATCH|DELETE)",
}
# For programs such as git, docker and kubectl.
_READING_SUBCOMMANDS = frozenset(
    """blame describe diff freeze get grep images info inspect list log logs ls ls-files ps rev-parse search
    show status version view --version --help""".split()
)
_CHANGING_SUBCOMMANDS = frozenset(
    """add apply checkout clean clone commit create delete init install merge mv pull push rebase remove reset
    restart restore revert rm start stash stop switch uninstall update upgrade""".split()
)
_WRAPPERS = frozenset("sudo env time timeout nohup xargs command exec do then else if while ! { }".split())
_SHELLS = frozenset({"bash", "sh", "zsh"})
_LONGEST = 20_000


def sql_effect(sql: str) -> Effect | None:
    """None if the text is not SQL that is known here."""
    effects: list[Effect | None] = []
    for statement in _SQL_NOISE.sub(" x ", sql[:_LONGEST]).lower().split(";"):
        if not (first := re.search("[a-z]+", statement)):
            continue
        if first[0] in _SQL_READS:
            only_plans = first[0] == "explain" and "analyze" not in statement
            effects.append("changes" if _SQL_INNER_CHANGE.search(statement) and not only_plans else "reads")
        else:
            effects.append(
                "changes" if first[0] in _SQL_CHANGES else "reads" if first[0] in _SQL_NEUTRAL else None
            )
    return _overall(effects) if effects else None


def shell_effect(command: str) -> Effect | None:
    """None if it runs a program that can do anything, such as a script."""
    return _overall(_program_effect(words) for words in _simple_commands(command))


def _overall(effects: Iterable[Effect | None]) -> Effect | None:
    found = set(effects)
    return "changes" if "changes" in found else None if None in found else "reads"


def _simple_commands(command: str) -> list[list[str]]:
    """The words of each command of a line. A redirection into a file counts as a `tee` to that file."""
    # The lines of a here-document are data.
    text = re.sub(r"<<-? ?['\"]?(\w+)['\"]?([^\n]*)\n.*?^\1$", r"\2", command[:_LONGEST], flags=re.S | re.M)
    lexer = shlex.shlex(text.replace("\\\n", " "), posix=True, punctuation_chars="();<>|&\n`")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        words = list(lexer)
    except ValueError:
        return [["?"]]
    commands: list[list[str]] = [[]]
    writes = []
    for before, word in zip(["", *words], words, strict=False):
        if before in (">", ">>", "&>", "&>>", ">|") and not word.startswith("/dev/"):
            writes.append(["tee", word])
        elif word == "-exec" or (word and not word.strip("();|&\n`")):
            commands.append([])
        else:
            commands[-1].append(word)
    return [words for words in (*commands, *writes) if words]


def _program_effect(words: list[str]) -> Effect | None:
    start = next(
        (n for n, w in enumerate(words) if w not in _WRAPPERS and not re.match(r"\w+=|[-\d]", w)), None
    )
    if start is None or words[start][:1] == "#" or words[start] in ("for", "done", "fi"):
        return "reads"
    program, arguments = words[start].rpartition("/")[2], words[start + 1 :]
    if program in _SHELLS and len(arguments) == 2 and re.fullmatch("-l?c", arguments[0]):
        return shell_effect(arguments[1])
    if program in _CHANGING_PROGRAMS:
        return "changes"
    if program in _READING_PROGRAMS:
        options = _CHANGING_OPTIONS.get(program)
        return "changes" if options and any(re.fullmatch(options, word) for word in arguments) else "reads"
    if program in ("psql", "mysql", "sqlite3", "duckdb") and arguments:
        return sql_effect(arguments[-1])
    for word in arguments[:3]:
        if word in _READING_SUBCOMMANDS or word in _CHANGING_SUBCOMMANDS:
            return "reads" if word in _READING_SUBCOMMANDS else "changes"
    return None
