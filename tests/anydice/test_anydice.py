"""AnyDice programs, against the interpreter dyceum and against facts of the language."""

import json
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import dyceum.anydice
import pytest
from hypothesis import settings

from symdice import Die, Pool, SymdiceError, TooLarge, anydice, d, limits, parse
from symdice.anydice import calls
from symdice.cli import main
from tests.anydice.programs import Writer
from tests.anydice.styles import PROGRAMS

pytestmark = pytest.mark.filterwarnings("ignore")


def ours(text):
    try:
        return [(label, None if die is None else die.probabilities()) for label, die in anydice.run(text)]
    except SymdiceError:
        return "error"


def theirs(text):
    try:
        outputs = dyceum.anydice.run(f'set "dyceum: calculation precision" to "exact" {text}')
    except (TypeError, NameError, ZeroDivisionError):
        return "error"
    return [(label, {x: Fraction(w, die.total) for x, w in die.items() if w} or None) for label, die in outputs]


def test_generated_programs():
    programs = [Writer(seed).program() for seed in range(max(100, 4 * settings().max_examples))]
    answers = list(map(ours, programs))
    assert answers == list(map(theirs, programs))
    assert answers.count("error") < len(programs) / 5


@pytest.mark.parametrize("name", PROGRAMS)
def test_posted_styles_with_smaller_dice(name):
    text = re.sub(r"(?<=d)(\d+)", lambda faces: str(min(int(faces[0]), 3)), PROGRAMS[name]).replace("24]", "9]")
    assert ours(text) == theirs(text) != "error"


ASKING = [
    "1@S * (S >= 5)",
    "({1,3,3,9}@S) + #S",
    "[count {2,2,5} in S] - (3 < S)",
    "[S contains N] + S",
    "(S > {6,5,2}) + N@S",
    "S + d2",
    "{1@S, 2@S}",
    "[count {1,N} in S] d 2",
    "([S contains d3]) * (0@S + 1)",
    "[g S 2] * [g S (d3)] + [h S]",
]


@pytest.mark.parametrize("order", ["highest", "lowest"])
@pytest.mark.parametrize("result", ASKING)
def test_asking_about_a_roll_is_going_through_all_rolls(result, order, monkeypatch):
    text = f"""set "position order" to "{order} first"
        function: h T {{ result: 2@T }} function: g T:s K:n {{ result: (T > K) + [h T] }}
        function: f N:n S:s {{ if N = 3 {{ result: d{{}} }} result: {result} }} output [f d4 (5d{{1,2,2,5,6}})]"""
    asked = []
    monkeypatch.setattr(calls, "_is_worth_asking", lambda dice, questions: asked.append(questions) or bool(questions))
    assert ours(text) == theirs(text) != "error"
    assert any(asked)


def test_a_roll_that_a_callee_reads_is_listed():
    text = "function: g { result: {S} } function: f S:s { result: 1@S + 2@[g] } output [f 8d6]"
    assert anydice.run(text)[0][1] == Pool(d(6), 8).highest(2)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-2^2", 4),
        ("2^3^2", 64),
        ("1|1&0", 0),
        ("3>2>1", 0),
        ("7/-2", -3),
        ("5/0", 0),
        ("2^-1", 0),
        ("10^30/3", int("3" * 30)),
        ("#(10^5000)", 5001),
        ("1@-12", -1),
        ("#{1..2:3, 5. .4,}", 6),
        ("{1,2,3} >= 2", 2),
        ("#(0d6) + #d{}", 1),
        ("[reverse {}]", 0),
        ("d{} - 4", -4),
        ('\\ a " remark \\ 1\u00a0+\t2', 3),
    ],
)
def test_facts_of_the_language(text, value):
    assert parse(text, dialect="AnyDice") == Die([value])


def test_assignments_survive_from_case_to_case():
    [(_, die), (_, after)] = anydice.run("T: 0 function: f N:n { T: T + N result: T } output [f d4] output T")
    assert (die, after) == (Die([1, 3, 6, 10]), Die([0]))


def test_a_sequence_given_for_a_number_is_its_sum():
    assert ours("function: f N:n { result: N } if [f {1,2}] = 3 { output 1 }") == [("output 1", {1: 1})]


def test_labels():
    text = 'N: -3 S: {1} A: d4 B: 2d4 C: 2d{1,3} E: d{} Z: d0 output 1 named "[N] [S] [A] [B] [C] [E] [Z] [x] \\"'
    assert anydice.run(text)[0][0] == "-3 {?} d4 2d4 2d{?} d{} d{0..0} [x] \\"


def test_the_depth_of_functions_is_reported_when_it_is_reached():
    with pytest.warns(anydice.DepthWarning):
        assert parse("function: f { result: 1 + [f] } output [f]", "anydice") == Die([10])
    before = sys.getrecursionlimit()
    with warnings.catch_warnings(action="error"):
        text = """set "maximum function depth" to 4000
            function: f N { if N { result: 2 + [f N-1] } result: 0 } output [f 3999]"""
        assert parse(text, "anydice") == Die([7998])
    assert sys.getrecursionlimit() == before


DEEP = """
import sys, threading
from symdice import TooLarge, anydice, parse

def mean(text):
    return anydice.run(text)[0][1].mean()

def check():
    calls = 'set "maximum function depth" to 5000 function: f N:n { if N { result: 1 + [f N-1] } result: 0 }'
    assert mean(calls + "output [f 4800]") == 4800
    for opening, closing, value in (("(1+", ")", 200), ("{1,", "}", 1), ("[absolute ", "]", 1), ("d ", "", 1)):
        assert mean(f"function: f {{ result: {opening * 199}1{closing * 199} }} output [f]") == value
    assert mean("if 1 { X: 2 " * 200 + "output X" + "}" * 200) == 2
    assert mean("function: f X { result: " + "+".join("X" * 2000) + "} output [f 1]") == 2000
    assert parse(("(" + "1^" * 19) * 20 + "1" + ")" * 20).mean() == 1
    for read, text in ((mean, "output " + ("-" * 150 + "(") * 9 + "1" + ")" * 9), (parse, "1^" * 900 + "1")):
        try:
            read(text)
        except TooLarge:
            print("refused")

sys.setrecursionlimit(100_000)
sys.setrecursionlimit = None
threading.stack_size(2**20)
threading.Thread(target=check).start()
"""


def test_deep_texts_fit_a_stack_of_one_megabyte():
    done = subprocess.run([sys.executable, "-c", DEEP], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.split(), done.stderr) == (0, ["refused"] * 2, "")


@pytest.mark.parametrize(("opening", "closing"), [("(0+", ")"), ("{", "}"), ("[absolute ", "]")])
def test_the_deepest_brackets_fit_the_usual_limit_on_recursion(opening, closing):
    assert parse(opening * 200 + "7" + closing * 200, "anydice") == Die([7])
    with pytest.raises(SymdiceError, match=f"column {30 * len(opening) + 1}: expected .*, not '%'"):
        parse(opening * 30 + "%" + closing * 30, "anydice")


@pytest.mark.parametrize("frames", [1, 30, 90])
@pytest.mark.parametrize(
    "text",
    [
        "function: f N { if N < 2 { result: N } result: [f N-1] + [f N-2] } loop I over {9..12} { output [f I] }",
        "T: 0 function: f N:n { T: T + N if T > 7 { result: T } result: [f d2] + 1 } output [f 1]",
        """function: f N K { if N { result: 1 + [f N-1 K] } result: K } function: g K:n { result: [f 5 K] }
        function: h N { if N { result: [h N-1] } result: [g d30] } output [h 1] output [h 2] output [h 4]""",
    ],
)
@pytest.mark.filterwarnings("ignore::symdice.anydice.DepthWarning")
def test_postponing_calls_changes_no_result(text, frames, monkeypatch):
    expected = anydice.run(text)
    monkeypatch.setattr("symdice.anydice.calls._FULL_STACK", frames)
    assert anydice.run(text) == expected


def test_a_long_row_groups_from_the_left():
    row = "-".join(f"{k}*2/3*5/2*3/4*7/5*2/3" for k in range(30, 0, -1))
    terms = [k * 2 // 3 * 5 // 2 * 3 // 4 * 7 // 5 * 2 // 3 for k in range(30, 0, -1)]
    assert parse(row, "anydice") == Die([terms[0] - sum(terms[1:])])


def test_a_quick_program_is_not_refused_for_its_long_sequences():
    text = """function: f N { loop I over {1..90000} { if I > N { result: I } } }
        loop J over {1..99} { X: [f J] } output X"""
    with limits(seconds=2):
        assert parse(text, "anydice") == Die([100])


def test_a_result_that_was_cut_off_is_not_used_at_another_depth():
    text = """set "maximum function depth" to 5 function: f N { if N { result: 1 + [f N-1] } result: [absolute -1] }
        function: g N { result: [f N] } loop N over {6, 1..5, 3, 2} { output [g N] output [f N] }"""
    assert ours(text) == theirs(text) != "error"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("output 3d6\noutput 2 +", "line 2, column 11: expected a number"),
        ("output 1\n  output X", "line 2, column 10: the variable X has no value"),
        ("if d6 > 3 { output 1 }", "line 1, column 7: if takes a number"),
        ("loop X over d6 { }", "line 1, column 13: loop takes a sequence"),
        ("output [open 1]", r"line 1, column 8: there is no function \[open _\]"),
        ("function: f {\n result: d6@3d6 } output [f]", "line 2, column 12: the positions"),
        ("function: f { output 1 }", "line 1, column 15: .* only outside functions"),
        ("function: f { result: 1 X: 2 }", "line 1, column 25: expected '}'"),
        ("output 1 \\ open", "line 1, column 10: .* no closing"),
        ("output 7 % 2", "column 10: .* no remainder"),
        ('set "explode depth" to 0', "column 1: .* at least 1"),
        ('set "depth" to 2', "no setting"),
        ("output {1..d6}", "column 9: the end of a range must be a number"),
        ("output 0^-1", "column 9: 0 has no negative power"),
        ("output __import__", "line 1, column 10: expected a statement"),
        ("3d6", "such as output 3d6"),
        ("function: f A B { result: A } output [f 1 d6]", r"there is \[f _ _\]; X d6"),
        ("output [higest 3 of 4d6]", r"the nearest is \[highest _ of _\]"),
        ("X = 3", "with a colon"),
        ("x: 3", "in capitals"),
        ("output 3D6", "is small"),
        ("// remark", "between backslashes"),
    ],
)
def test_an_error_names_its_place(text, message):
    with pytest.raises(SymdiceError, match=message):
        anydice.run(text)


@pytest.mark.parametrize(
    "text",
    [
        "output {1..10^12}",
        "output 9^9^99^999^9999",
        "N: 3 loop I over {1..100} { N: N * N }",
        "S: {1} loop I over {1..100} { S: {S, S} }",
        "loop A over {1..30000} { loop B over {1..30000} { C: A } }",
        "function: f S:s { result: [sort S] } output [f 100d100]",
        "function: f A:n B:n C:n { result: A } output [f (d1000) (d1000) (d1000)]",
        'set "maximum function depth" to 10^9 function: f N { result: [f N+1] } output [f 0]',
        'set "maximum function depth" to 99 function: f N { result: [f 2*N] + [f 2*N+1] } output [f 1]',
        'set "explode depth" to 10^9 output [explode d6]',
        "output d(10^12) / 2",
        "X: d{0,1,1} loop I over {1..60} { X: X > X }",
        "X: d6 loop I over {1..60} { X: X * X } output X = 1",
        "function: f A:n B:n { result: A > B } X: d{0,1,1} loop I over {1..60} { X: [f X X] }",
        "output " + "(" * 300 + "1" + ")" * 300,
        "output " + "+".join(["1"] * 3000),
    ],
)
def test_a_huge_program_meets_the_limits(text):
    with limits(seconds=0.3, gigabytes=0.2), pytest.raises(TooLarge):
        anydice.run(text)


def test_threads():
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda n: parse(f"[highest 1 of {n}d6]", "anydice"), range(1, 9)))
    assert found == [Pool(d(6), n).highest() for n in range(1, 9)]


def test_the_command(tmp_path, capsys):
    program = tmp_path / "program.txt"
    text = 'function: f { result: 1 + [f] }\r\noutput d2 named "=é" output d{} output [f] named "=é"'
    program.write_text(text, encoding="utf-16")
    assert main(["run", str(program), "--json", "--plot", str(tmp_path / "dice.svg")]) == 0
    output, errors = capsys.readouterr()
    assert [(r["expression"], len(r["rows"])) for r in json.loads(output)] == [
        ("=é", 2),
        ("output 2", 0),
        ("=é (2)", 1),
    ]
    assert "function depth" in errors and (tmp_path / "dice.svg").exists()
    assert main(["run", str(program), "--csv"]) == 0
    assert "\n=" not in capsys.readouterr().out
    assert main(["run", str(tmp_path / "missing.txt")]) == 2
