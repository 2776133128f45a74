"""Files of throws and of counts are read as meant, or refused with the cause."""

import datetime
import io
import json
import re
import warnings
import zipfile
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from symdice import Die, bias, d, limits
from symdice.cli import main
from symdice.errors import SymdiceError, TooLarge

WOLF = dict(enumerate([16632, 17700, 15183, 14393, 17707, 18385], 1))
THROWS = [3, 6, 1, 6, 2, 5, 4, 6, 6, 1, 3, 2, 5, 6]
NUMBERED = list(enumerate(THROWS, 1))
SHEET = "xl/worksheets/sheet2.xml"
LOADED = [1] * 40 + [2, 3, 4, 5] * 20 + [6]
BRANDS = "\ufeffBrandA,BrandB\n" + "".join(f"{face},{7 - face}\n" for face in LOADED)


def lines(pattern, pairs=None):
    return "".join(pattern.format(*pair) + "\n" for pair in pairs or WOLF.items())


@pytest.mark.parametrize(
    "content",
    [
        lines("{},{}"),
        lines("{} {:,}"),
        lines("{}: {}"),
        lines("{1}"),
        lines("{1:,}").replace(",", "."),
        "count\n" + lines('"{1:,}"'),
        lines('{},"{:,}"') + ",100000",
        "Wolf, 1882\n\nFace;Count\n;\n" + lines("{};{:,}").replace(",", "\u202f") + "Total;100000",
        "Wolf's die of 1882\n" + lines("{} {}"),
        "count,face,share\n" + lines("{1},{0},16.7%"),
        "Face,1,2,3,4,5,6,Total\nCount,16632,17700,15183,14393,17707,18385,100000",
        "1\t2\t3\t4\t5\t6\n16632\t17700\t15183\t14393\t17707\t18385",
        "[16632, 17700, 15183, 14393, 17707, 18385]",
        *(("Würfel;Häufigkeit\r\n" + lines("{};{}\r")).encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
    ],
)
def test_reads_counts(content):
    assert bias.read(content)[:2] == (WOLF, d(6))


@pytest.mark.parametrize(
    "content",
    [
        "3 6 1 6 2\n5 4 6 6 1\n3 2 5 6",
        "3,6,1,6,2,5,4,6,6,1,3,2,5,6",
        "3, 6, 1, 6, 2,\n5, 4, 6, 6, 1,\n3, 2, 5, 6",
        "3,6,1\n6,2,5\n4,6,6\n1,3,2\n5,6",
        "1. 3 6 1 6 2\n2. 5 4 6 6 1\n3. 3 2 5 6",
        "Throws: 3 6 1 6 2 5 4 6 6 1 3 2 5 6",
        "My die\nroll\n" + "\n".join(map(str, THROWS)),
        "Throw,Result\n" + lines("{},{}", enumerate(THROWS, 1)),
        "date,trial,roll\n" + lines("2024-05-01,{},{}.0", enumerate(THROWS, 1)),
        lines("{}\t{}", enumerate(THROWS, 1)),
        lines("{}. {}", enumerate(THROWS, 1)),
    ],
)
def test_reads_throws(content):
    assert bias.read(content, 6).counts == Counter(THROWS)


def test_reads_labels():
    for content in (
        "2024-05-01,H\n2024-05-02,T\n2024-05-03,H\n" * 9,
        "H\nT\nH\n" * 9 + "Total",
        "Results\n" + "H,T,H," * 9,
        "H;T;H;H;T;H\n" * 4 + "H;T;H",
    ):
        assert bias.read(content).counts == {"H": 18, "T": 9}
    assert (
        bias.read("heads,tails\n52,48").counts == bias.read("heads 52\ntails 48").counts == {"heads": 52, "tails": 48}
    )
    assert bias.read("flip\nH\nT\nh\nT\nH").counts == {"H": 3, "T": 2}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("3 5 2 6 4 4", "--throws or --counts"),
        ("1,3\n2,5\n3,2\n4,6\n5,4\n6,1", "--throws or --counts"),
        ("face,count\n1,x\n2,5", "line 2: 'x'"),
        ("face,count\n1,\n2,5\n3,4", "line 2: an empty cell"),
        ("face,count\n1\n2,5\n3,4", "line 2: an empty cell"),
        ("face,count\nl,7\n2,5\n3,4", "line 2: 'l'"),
        ("face,count\nl,x\n2,500\n3,400\n4,450", "line 2"),
        ("roll\nx\n1\n6\n2\n3\n6", "line 2: 'x'"),
        ("face,count\n1,5\n1,6", "line 3: '1' is counted twice"),
        ("face,count\n1,5\n2,6\ntotal,12", "'12'.* add up to 11"),
        ("face,count\n1,16,632\n2,17,700", "line 2: '632'"),
        ("face;count\n1;12.000\n2;14.000", "could be 12 or 12000"),
        ("roll\n1\n66\n2\n3\n6", "line 3: '66'.*--die"),
        ("roll\n1\n2.5\n2\n3\n6", "line 3: '2.5'"),
        ("count\n16,632\n20,700", "thousands separators"),
        ("face,count\n1,\n2,\n3,", "line 2: an empty cell is not a count"),
        ("face\n1\n2\n3\n4", "a run of numbers"),
        ("trial\n1\n2\n3\n4", "which column holds the throws"),
        ("n,face\n1,5\n2,2\n3,1\n4,4\n5,6", "--throws or --counts"),
        ("Coin, 2024\n" + "H\nT\nH\n" * 4, "line 1: 'Coin, 2024'"),
        ("361625466132", "between throws"),
        ("", "no throws"),
        (b"PK\x03\x04\0\0\x81", "CSV"),
    ],
)
def test_names_what_it_cannot_read(content, cause):
    with pytest.raises(SymdiceError, match=cause):
        bias.read(content)


def test_command(tmp_path, monkeypatch, capsys):
    (path := tmp_path / "wolf.csv").write_text(lines("{},{}"))
    assert main(["bias", str(path), "--level", "1%"]) == 0
    assert "748.49" in capsys.readouterr().out
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"12 12")))
    assert main(["bias", "-", "--die", "2d6", "--throws"]) == 0
    assert "0.001543 (exact)" in capsys.readouterr().out
    assert main(["bias", str(path), "--die", "4"]) == main(["bias", str(tmp_path / "absent")]) == 2
    assert "line 5: '5' is not a face" in capsys.readouterr().err


def counts_of(content, *arguments, **options):
    return {name: record.counts for name, record in bias.read_each(content, *arguments, **options).items()}


@pytest.mark.parametrize(
    "content",
    [
        "rownames,heads,Freq\n1,0,10\n2,1,20\n3,2,10",
        '"","Var1","Freq"\n"1","0",10\n"2","1",20\n"3","2",10',
        '"Var1" "Freq"\n"1" "0" 10\n"2" "1" 20\n"3" "2" 10',
        ",heads,count\n0,0,10\n1,1,20\n2,2,10",
        '"","Freq"\n"0",10\n"1",20\n"2",10',
        "heads,observed,expected\n0,10,10\n1,20,20\n2,10,10",
        "| face | count |\n|---|---|\n| 0 | 10 |\n| 1 | 20 |\n| 2 | 10 |",
    ],
)
def test_row_numbers_are_not_faces(content):
    assert bias.read(content).counts == bias.read(content, 2 @ Die([0, 1])).counts == {0: 10, 1: 20, 2: 10}


@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ('"set","die","result","obs"', '"green","d6",{1},{0}'),
        ('"","x"', '"{0}",{1}'),
        (",0", "{0},{1}"),
        ("Nr;Datum;Spieler;Wurf", "{0};01.05.2024;Zoë;{1}"),
        ("when,what,x", "May {0} 2024,d6,{1}"),
        ("result,throw", "{1},{0}"),
        ("date,Green", "45413,{1}"),
        ("player,roll,modifier,total", "Ann,{1},2,9"),
        ("Exported,2024-05-01\nRows,14\n\ntrial,result,notes", "{0},{1},fell, thrown again"),
        ("roll,notes", '{1},"fell, then showed\n6"'),
        ("Dice roll", "{1}"),
        ("", "2024-05-01 12:30,{1}"),
        ("", "{0}:{1}"),
    ],
)
@pytest.mark.parametrize("die", [None, 6])
def test_dates_names_types_and_row_numbers_are_not_throws(header, pattern, die):
    content = f"{header}\n{lines(pattern, enumerate(THROWS * 2, 1))}"
    assert bias.read(content, die)[:2] == (Counter(THROWS * 2), d(6))


def test_several_columns_are_several_dice(tmp_path, capsys):
    records = bias.read_each(BRANDS)
    assert {name: bias.chi_square(r.counts, r.die).rejected for name, r in records.items()} == {
        "BrandA": True,
        "BrandB": True,
        "together": False,
    }
    assert bias.read(BRANDS, column="branda").counts == bias.read(BRANDS, column=1).counts == Counter(LOADED)
    (path := tmp_path / "brands.csv").write_text(BRANDS, "utf-8")
    assert main(["bias", str(path)]) == 0
    *_, first, second, together, _ = capsys.readouterr().out.splitlines()
    assert "BrandA" in first and "no evidence" not in first + second and "no evidence" in together


def test_dice_with_gaps_beside_dates():
    content = "Date,Green,Grey\n2020-02-03,-1,2\n2020-02-03,0,\n2020-02-10,,-3\n2020-02-10,1,0"
    found = counts_of(content, 4 @ Die([-1, 0, 1]))
    assert (found["Green"], found["Grey"]) == ({-1: 1, 0: 1, 1: 1}, {2: 1, -3: 1, 0: 1})


@pytest.mark.parametrize(
    "content",
    [
        lines("{0},{0}", zip(THROWS)),
        "D1,D2\n" + lines("{0},{0}", zip(THROWS)),
        "trial,1,2\n" + lines("{0},{1},{1}", NUMBERED),
        "die 1,die 2,total\n" + lines("{0},{0},12", zip(THROWS)),
        "brand,result\n" + lines("A,{0}\nb,{0}", zip(THROWS)).replace("A", "a", 3),
        lines("{},{}", [(name, ",".join(map(str, THROWS))) for name in ("Red", "Blue")]),
    ],
)
def test_two_dice_however_they_are_laid_out(content):
    assert list(counts_of(content).values()) == [Counter(THROWS), Counter(THROWS), Counter(THROWS * 2)]


def test_dice_of_different_types_are_never_pooled():
    content = "die,result\nd6,4\nd20,17\nD6,1\n2d6,7\nd10,0"
    assert [record.die for record in bias.read_each(content).values()] == [d(6), d(20), 2 @ d(6), d(10) - 1]
    with pytest.raises(SymdiceError, match="leave out --die"):
        bias.read_each(content, 20)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (BRANDS, "several dice; use read_each"),
        ("result,score\n" + lines("{0},{0}", zip(THROWS)), r"--column.*column 1 \('result'\), column 2"),
        ("face,Red,Blue\n" + lines("{0},{1},{1}"), "which column holds the counts"),
        ("a,b,count\n1,0,10\n2,1,20\n3,2,10", "head the column of faces"),
        ("Red,Blue\n" + lines("{0},20", zip(THROWS)), "'Red' never shows more than 6"),
        ("date\n2024-05-01\n2024-05-01", "which column"),
        ("hit\nmiss\nscore\nhit\nmiss", "line 3: 'score' appears only once"),
        ("die,result\n4dF,1\n4dF,2", "'4df'; name the die"),
        ('roll,notes\n1,"fell\n2,\n6,', "line 2: a quotation mark"),
        ('roll,notes\n1,"a\nb"\nx,\n6,\n6,', "line 4: 'x'"),
        ("flip\nH\nT\nn/a\nH\nT\nn/a", "line 4: 'n/a'"),
        ("trial,roll\n1,3\n2,\n3,6\n4,6", "line 3: an empty cell .* --column"),
    ],
)
def test_asks_where_there_is_doubt(content, cause):
    with pytest.raises(SymdiceError, match=cause):
        bias.read(content)


def test_a_named_column_settles_it():
    assert bias.read("face,Red,Blue\n" + lines("{0},7,{1}"), column="Blue").counts == WOLF
    assert bias.read("trial,roll\n1,3\n2,\n3,6\n4,6", column="roll").counts == {3: 1, 6: 2}
    with pytest.raises(SymdiceError, match="'Green' does not name one column"):
        bias.read(BRANDS, column="Green")


@pytest.mark.parametrize("header", ["", "trial,roll\n"])
@pytest.mark.parametrize("pattern", ["{1}", "{0},{1}", "{0} {1}", "2024-05-01,{1}"])
@pytest.mark.parametrize("row", [0, 1, 7, 13])
def test_the_unreadable_cell_is_the_one_named(header, pattern, row):
    header = header.replace(",", " ") if " " in pattern else "roll\n" if header and pattern == "{1}" else header
    content = header + lines(pattern, [(k, "n/a" if k == row + 1 else face) for k, face in NUMBERED])
    with pytest.raises(SymdiceError, match=f"line {row + 1 + bool(header)}: 'n/a'"):
        bias.read(content, 6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_faces_are_read_as_written(encoding):
    assert bias.read("roll\n−1\n0\n1\n−1".encode(encoding), Die([-1, 0, 1])).counts == {-1: 2, 0: 1, 1: 1}
    assert bias.read("✓\n✗\n✓\n✗\n✓".encode(encoding)).counts == {"✓": 3, "✗": 2}


@given(st.text(st.characters(categories=["Lo", "So"], min_codepoint=0x80), min_size=1, max_size=3))
def test_valid_utf8_is_never_taken_for_another_encoding(face):
    text = f"face,count\n{face},7\nblank,5"
    assert bias.read(text.encode()).counts == bias.read(text).counts


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_workbooks():
    log = [["My die"], [], ["date", "roll"], *([datetime.date(2024, 5, 1), float(face)] for face in THROWS)]
    both = workbook(log=log, wolf=[["face", "count"], *WOLF.items(), ["Total", "=SUM(B2:B7)"]])
    assert bias.read(workbook(about=[["Thrown on felt in 2024"]], log=log)).counts == Counter(THROWS)
    assert bias.read(both, sheet="Wolf").counts == WOLF
    for content, cause in [
        (both, "'log', 'wolf' with --sheet"),
        (both[:300], "not a readable"),
        (workbook(), "no throws"),
        (workbook(a=[["face", "count"], [1, 1.234], [2, 5]]), "line 2: '1.234"),
    ]:
        with pytest.raises(SymdiceError, match=cause):
            bias.read(content)


def test_absurd_sizes_are_refused():
    for content in ("1\n" * 10**5, "1," * 10**4 + "\n1," * 10**4):
        with limits(gigabytes=0.01), pytest.raises(TooLarge):
            bias.read(content)


WORDS = [
    "1",
    "2",
    "3",
    "6",
    "0",
    "500",
    "1.000",
    "",
    " ",
    "x",
    "n/a",
    "face",
    "count",
    "roll",
    "die",
    "d6",
    "total",
    "Red:",
    "1.",
    "%",
    "[",
    "]",
    "{",
    "1:",
    "mean",
    '"',
]


@given(
    st.lists(st.lists(st.sampled_from(WORDS), max_size=5), max_size=6),
    st.sampled_from(", ;"),
    st.sampled_from([None, 6]),
    st.sampled_from([None, "throws", "counts"]),
    st.sampled_from([None, None, 1, "face"]),
)
def test_any_table_is_read_or_refused(rows, mark, die, kind, column):
    try:
        records = bias.read_each("\n".join(map(mark.join, rows)), die, kind, column=column)
    except SymdiceError:
        return
    assert records


RED, BLUE = THROWS, [2, 2, 3, 4, 5, 6, 1, 1, 3]
TALLIES = {"Red": [12, 9, 11, 7, 10, 11], "Blue": [11, 10, 7, 11, 9, 12]}


def joined(throws, mark=", "):
    return mark.join(map(str, throws))


@pytest.mark.parametrize("mark", [", ", ",", " ", "; "])
@pytest.mark.parametrize("names", [("Red", "Blue"), ("Die 1", "Die 2"), ("Session 7", "Session 9"), ("Red die", "Old")])
@pytest.mark.parametrize("pattern", ["{0}: {1}{2}{3}\n", "{0}:{1}{2}{3}\n", "{0}: {1}\n{3}\n", "{0}\n{1}\n{3}\n\n"])
def test_named_lists_keep_every_throw(mark, names, pattern):
    dice = dict(zip(names, (RED, BLUE)))
    content = "".join(pattern.format(n, joined(t[:5], mark), mark, joined(t[5:], mark)) for n, t in dice.items())
    assert counts_of(content) == {name: Counter(throws) for name, throws in (dice | {"together": RED + BLUE}).items()}


@pytest.mark.parametrize(
    "content",
    [
        f"Rolls: {joined(THROWS)}",
        f"d6: {joined(THROWS)}",
        f"Rolls: {joined(THROWS[:5])}\n{joined(THROWS[5:10])}\n{joined(THROWS[10:])}",
        f"1: {joined(THROWS[:7])}\n2: {joined(THROWS[7:])}",
        f"1) {joined(THROWS[:7], ' ')}\n2) {joined(THROWS[7:], ' ')}",
        f" [1] {joined(THROWS[:10], ' ')}\n[11] {joined(THROWS[10:], ' ')}",
        "#,Roll\n" + lines("{},{}", NUMBERED) + ",\nAverage,4",
        workbook(a=[["#", "Roll"], *NUMBERED, [], ["Average", 3.45]]),
    ],
    ids=range(8),
)
def test_labels_and_summaries_are_not_throws(content):
    assert bias.read(content).counts == Counter(THROWS)


@pytest.mark.parametrize("kind", [None, "throws", "counts"])
@pytest.mark.parametrize(
    "content",
    [
        "roll,proportion\n6,0.9\n1,0.05\n2,0.05",
        ",roll,proportion\n0,6,0.9\n1,1,0.05\n2,2,0.05",
        "face,percent\n1,5\n2,5\n3,10\n4,80",
        "Roll,%\n1,5\n2,5\n3,10\n4,80",
        "1,0.1\n2,0.2\n3,0.3\n4,0.4",
        "Row Labels,Sum of Roll\n1,12\n2,18\n3,33\n4,28",
        "1 |||\n2 ||\n3 |\n4 |||| ||",
        "1,III\n2,II\n3,I\n4,IIIII",
    ],
)
def test_shares_and_tally_marks_are_no_counts(content, kind):
    with pytest.raises(SymdiceError, match="needs the number of times"):
        bias.read(content, kind=kind)


@pytest.mark.parametrize(
    ("content", "cause", "mended", "counts"),
    [
        ("Wolf, 1882\nheads,15\ntails,9", "a title or", ("Wolf", "# Wolf"), {"heads": 15, "tails": 9}),
        ("Test 2\n\nHeads 15\nTails 9", "a title or", ("Test", "# Test"), {"Heads": 15, "Tails": 9}),
        ("x,1882\nb,15\nc,9", "a title or", ("x,", "face,count\nx,"), {"x": 1882, "b": 15, "c": 9}),
        ("1 6 6 6 6\n2 6 6 6 6\n3 6 6 6 6", "write '1.'", ("\n", " "), {1: 1, 2: 1, 3: 1, 6: 12}),
        ("1 6 6 6\n2 6 6 6\n3 6 6 6", "write '1.'", (" 6 6 6", ". 6 6 6"), {6: 9}),
        ("Red 1, 6, 6, 6, 6", "end the name with ': '", ("Red", "Red:"), {1: 1, 6: 4}),
        ("Rolls = 1, 6, 6, 6, 6", "end the name with ': '", (" =", ":"), {1: 1, 6: 4}),
        ("Die 1 6 6 6 6\nDie 2 6 6 6 6", "end the name with ': '", (" 6 6 6 6", ": 6 6 6 6"), {6: 8}),
    ],
)
def test_two_readings_are_asked_about_and_the_advice_works(content, cause, mended, counts):
    with pytest.raises(SymdiceError, match=cause):
        bias.read_each(content)
    assert list(counts_of(content.replace(*mended)).values())[-1] == counts


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("Die,1,2,3,4,5,6\n" + "".join(f"{name},{joined(row)}\n" for name, row in TALLIES.items()), None),
        ("Name,1,2,3,4,5,6\n" + "".join(f"{name},{joined(row)}\n" for name, row in TALLIES.items()), None),
        (",1,2,3,4,5,6\n" + "".join(f"{name},{joined(row)}\n" for name, row in TALLIES.items()), None),
        (workbook(a=[["Die", *range(1, 7), "Total"], *([name, *row, 60] for name, row in TALLIES.items())]), None),
        ("die,face,0\n" + "".join(lines(n + ",{},{}", enumerate(row, 1)) for n, row in TALLIES.items()), None),
        ("Face,Red,Blue,Total\n" + lines("{},{},{},20", zip(range(1, 7), *TALLIES.values())), "counts"),
    ],
    ids=range(6),
)
def test_counts_of_several_dice(content, kind):
    expected = [*TALLIES.values(), list(map(sum, zip(*TALLIES.values())))]
    assert list(counts_of(content, kind=kind).values()) == [dict(enumerate(row, 1)) for row in expected]


def test_counts_that_need_no_question():
    counts = dict(enumerate([5, 6, 4, 7, 8, 70], 1))
    pivot = workbook(a=[[], ["Row Labels", "Count of Roll"], *counts.items(), ["(blank)"], ["Grand Total", 100]])
    headed = [
        f"{header}\n{lines('{},{}', counts.items())}" for header in ("Roll,Count of Roll", "Result,Qty", "Roll,n")
    ]
    assert all(bias.read(content).counts == counts for content in (pivot, *headed))
    assert list(bias.read(lines("{}: {}", enumerate(TALLIES["Red"], 1))).counts.values()) == TALLIES["Red"]


def test_a_hundred_digits_are_throws_unless_they_thin_out_as_counts_do():
    assert bias.read(joined(list(range(10)) * 10, "\n")).counts == dict.fromkeys(range(10), 10)
    with pytest.raises(SymdiceError, match="throws or counts"):
        bias.read(joined([0, 9] + [2, 3, 4, 4, 5, 5, 7] * 14, "\n"))


def test_a_summary_beside_the_throws():
    summary = sorted(Counter(THROWS).items()) + [()] * 8
    content = workbook(a=[["Roll", None, "Face", "Count"], *([t, None, *s] for t, s in zip(THROWS, summary))])
    with pytest.raises(SymdiceError, match=r"--counts --column 4 for these counts, or the column of throws"):
        bias.read(content)
    assert bias.read(content, column=4).counts == bias.read(content, column="Roll").counts == Counter(THROWS)


@pytest.mark.parametrize(
    ("throws", "options", "advice", "tested"),
    [
        (list(range(10)) * 5, ["--die", "10"], ["--die", "d{0..9}"], 50),
        (["-", "+", "0"] * 9, [], ["--die", "dF"], 27),
        (["roll", *THROWS, "NA", *THROWS], [], ["--column", "1"], 28),
        ([f"Ann got {face}" for face in THROWS], [], ["--match", r"got (\d+)"], 14),
    ],
)
def test_the_option_that_a_message_gives_works(throws, options, advice, tested, tmp_path, capsys):
    (path := tmp_path / "throws.txt").write_text(joined(throws, "\n"))
    assert main(["bias", str(path), *options]) == 2
    assert " ".join(advice) in capsys.readouterr().err.replace('"', "")
    assert main(["bias", str(path), *advice]) == 0
    assert re.search(rf"throws +{tested}\n", capsys.readouterr().out)


def test_a_float_is_quoted_as_the_sheet_shows_it():
    with pytest.raises(SymdiceError, match=r"'3\.45' "):
        bias.read(workbook(a=[["roll"], *zip(THROWS), [3.45]]))


def chat(line):
    return "\n".join(line.format(t=t, k=k, s=t + 2, name=("Ann", "Bob")[k % 2]) for k, t in NUMBERED)


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        ("DiceBot: player1 Roll: [{t}] Result: {t}", r"\[(\d+)\]"),
        ("Result: 1d6 ({t}) + 2\nTotal: {s}", r"\((\d+)\)"),
        ("3 May, 19:{k:02}\nplayer1 rolled a d6 and got {t}", r"got (\d+)"),
        ("Roll: {t}\nTotal: {s}", r"^Roll: (\d+)"),
        ("Total: {s}, Roll: {t}", r"\d+$"),
        ("{name} rolled a {t}.", r"\d"),
        ("{name}: {t} + 2 = {s}", r": (\d)"),
        ("{t}+2={s}", r"^\d"),
        ("{name} | Roll: {t} | Total: {s}", r"(?i)roll: (\d)"),
        ("2024-05-01 12:30,{name} rolled {t} on 2024-05-01", r"rolled (\d)"),
        ("{name}\n!roll d6\nBot\n{t}", r"^\d$"),
        ('{{"roll": {t}}}', re.compile(r"\d")),
    ],
)
@pytest.mark.parametrize("title", ["", "Chat of our game\n"])
def test_sentences_are_read_only_by_a_pattern(line, pattern, title):
    with pytest.raises(SymdiceError, match="--match"):
        bias.read_each(title + chat(line))
    assert bias.read(title + chat(line), match=pattern)[:2] == (Counter(THROWS), d(6))


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        ("[{t}, 6, 1] Result: {s}", r"\[(.*)\]"),
        ("[{t}, 6, 1] Result: {s}", r"\[.*\]"),
        ("[{t}, 6, 1] Result: {s}", r"(\d)[,\]]"),
        ("{name}: ({t}+6 + 1) = {s}", r"\((.*)\)"),
        ("{name} got {t} and 6, then 1", r"(\d) and (\d)|then (\d)"),
    ],
)
def test_a_match_may_hold_several_throws(line, pattern):
    with pytest.raises(SymdiceError, match="--match"):
        bias.read_each(chat(line))
    assert bias.read(chat(line), match=pattern).counts == Counter(THROWS + [6, 1] * 14)


def test_a_pattern_reads_signs_counts_and_workbooks():
    assert bias.read("Ann: [+ - 0 +]", Die([-1, 0, 1]), match=r"\[.*\]").counts == {1: 2, -1: 1, 0: 1}
    assert bias.read("15 heads and 9 tails", kind="counts", match=r"\d+").counts == {1: 15, 2: 9}
    assert bias.read(workbook(a=[[1, f"got {t}"] for t in THROWS]), match=r"got (\d)").counts == Counter(THROWS)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("got (", r"not a regular expression: missing \)"),
        ("1{99999999999}", "not a regular expression"),
        (r"Got (\d)", "finds no throw"),
        ("", "finds no throw"),
        (r"got \d", "line 1: 'got'"),
    ],
)
def test_a_bad_pattern_is_explained(pattern, cause):
    with pytest.raises(SymdiceError, match=cause):
        bias.read(chat("{name} got {t}"), match=pattern)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("data", "counts"),
    [
        (WOLF, WOLF),
        ({"counts": WOLF}, WOLF),
        ({"counts": list(WOLF.values())}, WOLF),
        (list(WOLF.items()), WOLF),
        ([{"count": count, "face": face} for face, count in WOLF.items()], WOLF),
        (THROWS, Counter(THROWS)),
        ({"rolls": THROWS}, Counter(THROWS)),
        ({"rolls": [{"player": "Ann", "roll": t, "total": t + 2} for t in THROWS]}, Counter(THROWS)),
        (list("HTHHT"), {"H": 3, "T": 2}),
    ],
)
def test_reads_json(data, counts, indent):
    assert bias.read(json.dumps(data, indent=indent)).counts == counts


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"1": 14, "2": }', "line 1 column 16"),
        ('{"roll": {"0": 3, "1": 6}}', "row numbers"),
        ('{"1": 1.234, "2": 5}', "not a count"),
        ("[" * 10**4, "JSON"),
        ("{}", "no throws"),
        ("[[], [null]]", "no throws"),
        ('```json\n{"1": 14, "1": 9, "3": 11}\n```', "a key is given twice"),
        ("Red die 3 5 2\nBlue die 1 6 6", "line 1 .* end the name with ': '"),
        ("My red plastic die 3 5 2\n4 6 1 1 2", "line 1 .* end the name with ': '"),
        ("1: 12 9 11 7", "--throws or --counts"),
        (lines("{}: {} 9 11 7", enumerate(TALLIES["Red"], 1)), "--throws or --counts"),
        (lines("{}. {}", enumerate(TALLIES["Red"], 1)), "--throws or --counts"),
        ("Test 2\nHeads 15\nTails 9", "a title or"),
        ("Session 12\nHeads 15\nTails 9", "a title or"),
    ],
    ids=range(14),
)
def test_unclear_shapes_are_refused(content, cause):
    with pytest.raises(SymdiceError, match=cause):
        bias.read_each(content)


@pytest.mark.parametrize(
    "content",
    [
        "Face\tCount\tFace\tCount\n1\t12\t4\t7\n2\t9\t5\t10\n3\t11\t6\t11",
        "Roll,Freq,,Roll,Freq\n1,12,,5,10\n2,9,,6,11\n3,11\n4,7",
        "| Face | Count |\n|---|---|\n" + lines("| {} | {} |", enumerate(TALLIES["Red"], 1)) + "\nIt looks fair to me.",
        *(lines(line, enumerate(TALLIES["Red"], 1)) for line in ("Face {}: {}", "{} - {}", "{}: {} (16%)")),
    ],
)
def test_counts_as_they_are_printed(content):
    assert bias.read(content).counts == dict(enumerate(TALLIES["Red"], 1))


@pytest.mark.parametrize("tally", [",number of {0},{1}", "{0}s:,{1}", ",{0},{1}", ",{1}"])
@pytest.mark.parametrize("header", ["", "Wurf,a,b,c\n"])
def test_a_tally_beside_the_throws_is_no_die(tally, header):
    side = [tally.format(*pair) for pair in sorted(Counter(LOADED).items())] + [""] * len(LOADED)
    content = header + lines("{},{}", list(zip(LOADED, side)))
    with pytest.raises(SymdiceError, match="--column"):
        bias.read_each(content)
    assert bias.read(content, column=1).counts == Counter(LOADED)
    if "{0}" in tally:
        counts = bias.read(content, kind="counts", column=tally.count(",") + 2).counts
        assert list(counts.values()) == [40, 20, 20, 20, 20, 1]


def edited(content, member, old, new):
    source, file = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    assert old in source.read(member)
    with zipfile.ZipFile(file, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new) if name == member else source.read(name))
    return file.getvalue()


@pytest.mark.parametrize("header", [[], [["roll"]]])
@pytest.mark.parametrize("column", [None, 1])
def test_a_formula_counts_only_with_its_saved_value(header, column):
    content = workbook(a=header + [["=6" if face == 6 else face] for face in THROWS])
    with pytest.raises(SymdiceError, match=f"cell A{2 + len(header)} was never computed"):
        bias.read(content, column=column)
    saved = re.sub(rb"<v ?/>|<v></v>", b"<v>6</v>", sheet := zipfile.ZipFile(io.BytesIO(content)).read(SHEET))
    assert bias.read(edited(content, SHEET, sheet, saved), column=column).counts == Counter(THROWS)


def test_formulas_beside_the_counts_need_no_value():
    rows = [["face", "count", "expected"], *([*pair, "=100000/6"] for pair in WOLF.items())]
    assert bias.read(workbook(a=rows)).counts == WOLF


def test_a_merged_name_holds_for_its_range():
    rows = [["die", "roll"], *(["Red", t] for t in RED), *(["Blue", t] for t in BLUE)]
    book, file = load_workbook(io.BytesIO(workbook(a=rows))), io.BytesIO()
    book["a"].merge_cells("A2:A15")
    book["a"].merge_cells("A16:A24")
    book.save(file)
    assert list(counts_of(file.getvalue()).values()) == [Counter(RED), Counter(BLUE), Counter(RED + BLUE)]


def test_the_warnings_of_openpyxl_are_not_shown():
    extension = b'<extLst><ext uri="{CCE6A557-97BC-4B89-ADB6-D9C93CAAB3DF}"/></extLst></worksheet>'
    content = edited(workbook(a=list(zip(THROWS))), SHEET, b"</worksheet>", extension)
    with pytest.warns(UserWarning):
        load_workbook(io.BytesIO(content))
    with warnings.catch_warnings(record=True, action="always") as shown:
        assert bias.read(content).counts == Counter(THROWS)
    assert not shown


@pytest.mark.parametrize("first", [0, 1, 50])
@pytest.mark.parametrize("wrap", ["{}", '{{"roll": {}}}'])
def test_the_keys_of_a_series_are_asked_about(first, wrap):
    content = wrap.format(json.dumps(dict.fromkeys(range(first, first + 600), 6)))
    with pytest.raises(SymdiceError, match=r"row numbers.*--counts or --throws"):
        bias.read(content)
    assert bias.read(content, kind="throws").counts == {6: 600}
    assert bias.read(wrap.format('{"0": 10, "1": 20}'), kind="counts").counts == {0: 10, 1: 20}


@pytest.mark.parametrize("column", [None, "data"])
def test_an_index_beside_its_data_is_refused(column):
    with pytest.raises(SymdiceError, match="to_csv"):
        bias.read('{"name": "count", "index": [6, 1, 2, 3, 4, 5], "data": [6, 4, 3, 3, 2, 1]}', column=column)
    with pytest.raises(SymdiceError, match="to_csv"):
        bias.read('{"face": {"0": 2, "1": 1}, "data": {"0": 9, "1": 5}}', kind="counts", column=column)


@pytest.mark.parametrize(
    ("data", "column"),
    [
        ({"rolls": THROWS, "counts": Counter(THROWS)}, "rolls"),
        ({"rolls": THROWS, "counts": Counter(THROWS)}, "counts"),
        ({"die": "d6", "rolls": THROWS}, "rolls"),
        ({"Red": Counter(THROWS), "Blue": WOLF}, "Red"),
        ({"game": "Pig", "log": [{"player": "Ann", "roll": t} for t in THROWS]}, "roll"),
    ],
)
def test_one_of_several_members_is_read_by_name(data, column):
    with pytest.raises(SymdiceError, match="--column"):
        bias.read_each(json.dumps(data))
    assert bias.read(json.dumps(data), column=column).counts == Counter(THROWS)


@pytest.mark.parametrize("last", ["5,total fluke", "5,Total", "5,Sum,5", "5,,Total,6"])
def test_a_total_to_the_right_keeps_the_last_throw(last):
    content = "roll,notes,face,count\n1,\n3,\n4,\n6,\n2,\n" + last
    assert bias.read(content, column="roll").counts == dict.fromkeys(range(1, 7), 1)


def test_a_total_to_the_left_drops_nothing_that_could_be_a_throw():
    content = "notes,roll\n,1\n,3\n,4\n,6\n,2\n"
    with pytest.raises(SymdiceError, match="'5', a throw or a total"):
        bias.read(content + "total fluke,5", column="roll")
    with pytest.raises(SymdiceError, match="'20', a throw or a total"):
        bias.read(content + "total fluke,20", column="roll")
    assert bias.read(content + "Total,16", column="roll").counts == dict.fromkeys([1, 2, 3, 4, 6], 1)
    assert bias.read("count,face\n" + lines("{1},{0}") + "100000,Total").counts == WOLF


def test_a_tally_beside_the_throws_has_its_own_total():
    content = "roll,,face,count\n1,,1,2\n3,,2,1\n4,,3,2\n6,,4,1\n1,,5,1\n2,,6,1\n5,,Total,8\n3,,,"
    counts = dict(enumerate([2, 1, 2, 1, 1, 1], 1))
    assert bias.read(content, kind="counts", column=4).counts == bias.read(content, column="roll").counts == counts
    assert bias.read(content.partition("\n5,")[0], column="roll").counts == {1: 2, 2: 1, 3: 1, 4: 1, 6: 1}
    with pytest.raises(SymdiceError, match="add up to 8"):
        bias.read(content.replace("Total,8", "Total,9"), kind="counts", column=4)


@pytest.mark.parametrize(
    "content",
    [
        '{"heads": 52, "tails": 48, "flips": 100}',
        '{"n": 100, "heads": 52, "tails": 48}',
        '{"heads": 52, "tails": 48, "seed": 42}',
        '{"heads": 52, "flips": 100}',
        "heads,52\ntails,48\nflips,100",
        "face,count\nheads,52\ntails,48\nflips,100",
        "heads,tails,flips\n52,48,100",
        "Batch 12\nHeads 15\nTails 9",
        "Batch 12\nRed 15\nGreen 9\nBlue 11",
        "count\n12\n9\n11\n7\n10\n11\n60",
    ],
)
def test_a_total_or_a_title_is_not_taken_for_a_face(content):
    with pytest.raises(SymdiceError, match="could be a total, a title or"):
        bias.read(content)


def test_a_total_settles_which_rows_are_faces():
    counts = {"cat": 50, "dog": 30, "fox": 20}
    assert bias.read(json.dumps(counts | {"Total": 100})).counts == counts
    assert bias.read(lines("{} {}", counts.items()), Die(list(counts))).counts == counts
    assert bias.read("red 50\ngreen 30\nblue 20").counts == {"red": 50, "green": 30, "blue": 20}


def test_a_match_may_hold_markdown():
    content = "1d6 (**6**)\n4d6kh3 (~~**1**~~, 3, `4`, **6**)\n2d6 (**1** + **6**)"
    assert bias.read(content, match=r"\((.*?)\)").counts == {6: 3, 1: 2, 3: 1, 4: 1}


def test_faces_over_counts_that_end_in_their_total():
    record = bias.read("1,2,3,4,5,6\n10,12,9,11,8,10,60", kind="counts")
    assert record.counts == dict(enumerate([10, 12, 9, 11, 8, 10], 1))


def test_json_rows_that_are_numbered_from_1_are_no_faces():
    text = json.dumps({"roll": dict(enumerate([6, 1, 6, 6, 2, 3, 4, 5, 2, 2, 6, 1], 1))})
    with pytest.raises(SymdiceError, match="--throws"):
        bias.read(text)
    assert sum(bias.read(text, kind="throws").counts.values()) == 12
