"""What the grammars share: operator precedence, and a copy of pyparsing that no other program can reach."""

import ast
import subprocess
import sys
from functools import reduce

from hypothesis import given
from hypothesis import strategies as st

from symdice.parsing import Node, by_precedence

PROGRAM = r"""
import pyparsing as pp
from symdice import anydice, d, parse

def settings():
    return dict(vars(pp.ParserElement)), dict(vars(pp.__diag__)), len(pp.ParserElement.packrat_cache_stats)

def check():
    pp.Word("a").parse_string("a")
    before = settings(), pp.ParserElement.packrat_cache_stats[:]
    assert [die.mean() for _, die in anydice.run("output 1\noutput {2, 4} \n")] == [1, 3]
    assert parse(" [highest of d6 and 0] + d{1, 2} ") == d(6) + d(2)
    assert (settings(), pp.ParserElement.packrat_cache_stats) == before

pp.ParserElement.set_default_whitespace_chars("1")
pp.ParserElement.inline_literals_using(pp.Keyword)
pp.enable_all_warnings()
pp.enable_diag(pp.Diagnostics.enable_debug_on_named_expressions)
pp.ParserElement.enable_packrat()
check()
pp.ParserElement.set_default_whitespace_chars("")
pp.ParserElement.enable_left_recursion(force=True)
check()
"""


def test_the_settings_of_pyparsing_are_neither_read_nor_changed():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@given(st.lists(st.tuples(st.sampled_from("|&+-*"), st.integers(0, 9)), max_size=8))
def test_a_row_is_grouped_as_python_groups_it(pairs):
    def join(level, row):
        return reduce(lambda left, pair: f"({left}{pair[0].text}{pair[1]})", zip(row[1::2], row[2::2]), row[0])

    row = [1, *(part for sign, number in pairs for part in (Node("sign", 0, text=sign), number))]
    grouped = by_precedence(row, {"or": ["|"], "and": ["&"], "sum": ["+", "-"], "product": ["*"]}, join)
    flat = "1" + "".join(f"{sign}{number}" for sign, number in pairs)
    assert ast.dump(ast.parse(str(grouped))) == ast.dump(ast.parse(flat))
