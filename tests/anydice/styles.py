"""Programs in the styles that people post, at the sizes at which they post them."""

PROGRAMS = {
    "hits less botches": """
        function: score ROLL:s at TARGET:n { result: (ROLL >= TARGET) + (ROLL = 10) - (ROLL = 1) }
        loop N over {5..8} { output [score Nd10 at 6] named "[N] dice" }""",
    "highest die with criticals": """
        function: action ROLL:s { if {1,2}@ROLL = 12 { result: 3 } result: (1@ROLL >= 4) + (1@ROLL = 6) }
        loop N over {1..12} { output [action Nd6] }""",
    "longest run": """
        function: run in ROLL:s {
            BEST: 1  RUN: 1
            loop I over {2..#ROLL} {
                if (I-1)@ROLL = I@ROLL + 1 { RUN: RUN + 1 } else if (I-1)@ROLL != I@ROLL { RUN: 1 }
                if RUN > BEST { BEST: RUN }
            }
            result: BEST
        }
        output [run in 7d10]""",
    "largest set": """
        function: width of ROLL:s {
            MOST: 0
            loop FACE over {1..10} { MOST: [highest of MOST and [count FACE in ROLL]] }
            result: MOST
        }
        loop N over {2..7} { output [width of Nd10] }""",
    "paired dice": """
        function: ATTACK:s against DEFENCE:s {
            WINS: 0
            loop I over {1..[lowest of #ATTACK and #DEFENCE]} { WINS: WINS + (I@ATTACK > I@DEFENCE) }
            result: WINS
        }
        output [5d6 against 4d6]""",
    "beat the best die": """
        function: A:s over B:s { result: (A > 1@B) - (B > 1@A) }
        output [5d8 over 4d8]""",
    "attack against armour": """
        function: attack ROLL:n plus BONUS:n vs AC:n for DICE:d {
            if ROLL = 20 { result: 2dDICE + 5 }
            if ROLL > 1 & ROLL + BONUS >= AC { result: DICE + 5 }
            result: 0
        }
        function: again N:n { if N < 3 { result: d6 } result: N }
        loop AC over {10..25} { output 3d[attack [highest 1 of 2d20] plus 7 vs AC for 2d[again d6]] named "[AC]" }""",
    "deep explosion": """
        function: open N:n { if N >= 96 { result: N + [open d100] } result: N }
        set "maximum function depth" to 4
        output [open d100]""",
    "ten again": """
        function: again N:n { if N = 10 { result: 1 + [again d10] } result: N >= 8 }
        loop N over {1..20} { output Nd[again d10] }""",
    "death saves": """
        function: saves S:n fails F:n roll R:n {
            if R = 20 { result: 2 }
            S: S + (R >= 10)  F: F + (R < 10) + (R = 1)
            if S >= 3 { result: 1 } if F >= 3 { result: 0 }
            result: [saves S fails F roll d20]
        }
        output [saves 0 fails 0 roll d{1, 2:4, 10:5, 20}]""",
    "rounds of a fight": """
        set "maximum function depth" to 40
        function: rounds HP:n { if HP <= 0 { result: 0 } result: 1 + [rounds HP - d4 - 1] }
        output [rounds 24]""",
    "ability scores": """
        SCORES: 6d[highest 3 of 4d6]
        loop P over {1..6} { output P@SCORES named "ability [P]" }
        output {1..3}@SCORES""",
    "reroll a bad array": """
        function: keep SCORES:s { if 1@SCORES < 14 | SCORES + 0 < 66 { result: d{} } result: 1@SCORES }
        output [keep 5d[highest 3 of 4d6]]""",
    "mixed pool": """
        function: best two of A:s B:s C:s { result: {1,2}@[sort {A, B, C}] }
        output [best two of 3d6 2d8 2d10]""",
    "four numbers": """
        function: sworn ACTION:n plus STAT:n vs A:n and B:n {
            result: (ACTION + STAT > A) + (ACTION + STAT > B) + 3 * (A = B)
        }
        output [sworn 2d6 plus d4 vs d20 and d20]""",
    "roll and keep": """
        loop N over {4..7} { output [highest 3 of Nd[explode d10]] named "[N]k3" }""",
    "large sums": """
        loop N over {20, 60, 100} { output Nd20 > Nd12 + 4 * N  output Nd20 / 2 }""",
    "a random number of dice": """
        output ((4d6)d(d6 >= 3))d(d6 >= 4) d d3  output (10d10)d10""",
    "building a die": """
        FACES: {}
        loop A over {1..60} { loop B over {1..60} { FACES: {FACES, [absolute A - B]} } }
        output FACES""",
    "cancelled dice": """
        function: ACTION:s less DANGER:s {
            loop FACE over {6, 5, 4, 3, 2, 1} { if (ACTION = FACE) > (DANGER = FACE) { result: FACE } }
            result: 0
        }
        output [5d6 less 5d6]""",
}
