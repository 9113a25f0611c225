"""`--help` groups the commands, and each long list of options."""

import re

import click
import pytest

from inspector.cli.main import commands
from inspector.cli.sections import OWN
from tests.support import m3inspect

ROOT = click.Context(commands)


def sections(*command):
    """The names that each section of the help lists."""
    parts = re.split(r"^(\w[^:\n]*):\n", m3inspect(*command, "--help").stdout, flags=re.M)[1:]
    return {
        title: re.findall(r"^  (?:-\w, )?([-\w]+)", text, re.M)
        for title, text in zip(parts[::2], parts[1::2], strict=True)
    }


def flags(name):
    return [one.opts[0] for one in commands.get_command(ROOT, name).params if isinstance(one, click.Option)]


def test_the_commands_are_grouped_by_what_a_person_wants():
    found = sections()
    assert "diagnose" in found["Look at a run"] and "edit" in found["Fix the gold"]
    del found["Options"]
    assert [name for names in found.values() for name in names] == commands.list_commands(ROOT)


@pytest.mark.parametrize("name", commands.list_commands(ROOT))
def test_each_option_is_listed_once_and_no_section_is_long(name):
    found = sections(name).values()
    assert sorted(flag for own in found for flag in own) == sorted([*flags(name), "--help"])
    assert max(map(len, found)) <= 12


@pytest.mark.parametrize("name", OWN)
def test_a_section_names_only_options_that_its_command_has(name):
    assert {*" ".join(OWN[name].values()).split()} <= {*flags(name)}


def test_a_command_takes_the_short_flag_for_help_too():
    assert "Changing values:" in m3inspect("edit", "-h").stdout
