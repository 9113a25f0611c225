"""Reads from a shell command, SQL, GraphQL or an HTTP request whether it reads or changes something.

A text only reads if every part of it is understood to. None stands for one that is not understood in full.
"""

import re
import shlex
from collections.abc import Iterable

from inspector.core.demands import Effect
from inspector.core.text.patterns import lazy_pattern
from inspector.facts.tool_names import is_verb_of_change

_SQL_NOISE = lazy_pattern(r"'(?:[^']|'')*'|\"[^\"]*\"|--[^\n]*|/\*.*?\*/", re.DOTALL)
_SQL_READS = frozenset("select with show describe desc explain values".split())
_SQL_CHANGES = frozenset("insert update delete merge replace create drop alter truncate grant revoke".split())
_SQL_INNER_CHANGE = lazy_pattern(r"\b(insert\s+into|update\s+\S+\s+set|delete\s+from)\b")
# What may stand before a bracket. Any other function may change something, as `setval` does.
_SQL_HARMLESS = frozenset(
    """select from where and or not in on as by join exists any all over values union having when then else
    using filter between count sum avg min max abs round floor ceil coalesce nullif ifnull cast lower upper
    length trim substr substring concat replace extract date now strftime date_trunc date_part to_char rank
    dense_rank row_number lag lead string_agg array_agg group_concat numeric decimal varchar""".split()
)

_READING_PROGRAMS = frozenset(
    """[ basename cat cd cmp column cut df diff dirname du echo egrep false file find free grep head hexdump
    id jq ls md5sum nl od printenv printf ps pwd readlink realpath rg seq sha256sum sleep sort stat strings
    tac tail test tr tree true uname uptime wc whereis which whoami""".split()
)
_ACTING_OPTIONS = {
    "find": r"-(delete|exec|ok|fls|fprint).*",
    "sort": r"-\w*o.*|--.*",
    "tree": r"-o",
    "rg": r"--pre.*",
}
_CHANGING_PROGRAMS = frozenset(
    "chmod chown cp dd kill killall ln mkdir mv pkill reboot rm rmdir shred tee".split()
)
_READING_COMMANDS = lazy_pattern(
    r"git (status|log|diff|show|blame|grep|ls-files|rev-parse|stash list)( (?!--output)\S+)*"
    r"|git (branch|remote|tag)( (-[avr]+|--list|--show-current))*"
    r"|(docker (ps|images|logs|inspect)|kubectl (get|describe|logs)|(pip3?|npm) (list|show|ls))( .*)?"
    r"|aws \S+ (describe|list)-.*"
    r"|sed -n [\d,$]+p( [^-]\S*)*|uniq( -\w+)*|date( \+\S+)?|\S+ --version"
)
_CHANGING_COMMANDS = lazy_pattern(
    r"git (commit|push|merge|rebase|reset|revert|rm|mv|clean|switch -c|checkout -b)\b.*"
    r"|docker (rm|rmi|stop|kill|push)\b.*"
    r"|kubectl (apply|create|delete|scale)\b.*|sed( \S+)* (-i|--in-place).*|find .* -delete\b.*"
    r"|aws \S+ (create|delete|modify|put|start|stop|terminate|update)-.*"
    r"|curl .*(-X ?|--request[ =])(PUT|PATCH|DELETE)\b.*"
)
_REHEARSAL = lazy_pattern(r"--dry-run.*|--help")
_TEST_RUN = lazy_pattern(
    r"(python3? -m |npx |uv run )?(pytest|unittest|jest|vitest)\b.*|(npm|yarn|go|cargo) test\b.*"
)
_HIDES_MORE = lazy_pattern(r"\$\(|`|[<>]\(")
_LONGEST = 20_000


def sql_effect(sql: str) -> Effect | None:
    statements = _SQL_NOISE.sub(" x ", sql[:_LONGEST]).lower().split(";")
    effects = [_statement_effect(one) for one in statements if re.search("[a-z]", one)]
    # Dialects disagree on where a text with a backslash or a dollar quote ends.
    is_read_whole = effects and len(sql) <= _LONGEST and not re.search(r"\\'|\$\w*\$|/\*!", sql)
    return _overall(effects if is_read_whole else [*effects, None])


def shell_effect(command: str) -> Effect | None:
    effects = [_program_effect(words) for words in _simple_commands(command)]
    hides_more = len(command) > _LONGEST or _HIDES_MORE.search(command)
    return _overall([*effects, None] if hides_more else effects)


def only_runs_tests(command: str) -> bool:
    """Whether its exit code tells how some tests went, and not that a job broke off."""
    acting = [words for words in _simple_commands(command) if _program_effect(words) != "reads"]
    return not _HIDES_MORE.search(command) and all(_TEST_RUN.fullmatch(" ".join(words)) for words in acting)


def graphql_effect(query: str) -> Effect | None:
    if re.match(r"\s*mutation\b[^{]*\{", query):
        return "changes"
    return "reads" if re.match(r"\s*(query\b[^{]*)?\{\s*\w", query) and "mutation" not in query else None


def http_effect(method: str, url: str) -> Effect | None:
    """Searches are often posted, and some links act when they are merely opened."""
    if method.upper() in ("PUT", "PATCH", "DELETE"):
        return "changes"
    words = re.findall(
        "[a-z]+", url.lower().partition("//")[2].partition("/")[2] or url.lower() * ("//" not in url)
    )
    acts = any(is_verb_of_change(word) or word in ("logout", "confirm", "action") for word in words)
    return "reads" if method.upper() in ("GET", "HEAD") and not acts else None


def _overall(effects: Iterable[Effect | None]) -> Effect | None:
    found = set(effects)
    return "changes" if "changes" in found else None if None in found else "reads"


def _statement_effect(statement: str) -> Effect | None:
    words = re.findall("[a-z_]+", statement)
    if words[0] not in _SQL_READS:
        return "changes" if words[0] in _SQL_CHANGES and not {"temp", "temporary"} & {*words[:2]} else None
    if words[0] == "explain" and "analyze" not in words and "analyse" not in words:
        return "reads"
    if _SQL_INNER_CHANGE.search(statement):
        return "changes"
    functions = re.findall(r"(?<!\w)(\w+)\s*\(", statement)
    return (
        "reads"
        if _SQL_HARMLESS.issuperset(functions) and not {"into", "update", "nextval"} & {*words}
        else None
    )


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
        if ">" in before and not before.strip("<>&|") and word not in ("/dev/null", "1", "2"):
            writes.append(["?" if word.startswith("/tmp/") else "tee", word])
        elif word and not word.strip("();|&\n`"):
            commands.append([])
        else:
            commands[-1].append(word)
    return [words for words in (*commands, *writes) if words]


def _program_effect(words: list[str]) -> Effect | None:
    program, arguments = re.sub(r"^(/usr)?/bin/", "", words[0]), words[1:]
    if program in ("sudo", "time", "xargs") and arguments:
        return _program_effect(arguments) if len(words) < 100 else None
    if program in ("bash", "sh", "zsh") and len(arguments) == 2 and re.fullmatch("-l?c", arguments[0]):
        return shell_effect(arguments[1])
    line = " ".join([program, *arguments])[:2000]
    if program in _CHANGING_PROGRAMS or _CHANGING_COMMANDS.fullmatch(line):
        is_rehearsal = any(map(_REHEARSAL.fullmatch, arguments)) or (program == "git" and "-n" in arguments)
        return None if is_rehearsal else "changes"
    if program in _READING_PROGRAMS:
        options = _ACTING_OPTIONS.get(program)
        return None if options and any(re.fullmatch(options, word) for word in arguments) else "reads"
    if program == "curl" and all(re.fullmatch(r"-[sSLIif]+|https?://\S+", word) for word in arguments):
        return _overall(http_effect("GET", word) for word in arguments if word[0] != "-")
    return "reads" if len(line) < 2000 and _READING_COMMANDS.fullmatch(line) else None
