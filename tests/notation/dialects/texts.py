"""Random texts in each dialect, with dice few and small enough to enumerate."""


def _some(rng, make, weights):
    return [make() for _ in range(rng.choices(range(len(weights)), weights)[0])]


def _near(rng, top):
    """A face, or now and then the number just beyond the faces."""
    return rng.choices([rng.randint(1, top), 0, top + 1], [14, 1, 1])[0]


def _size(rng, small):
    return (rng.choice([1, 1, 2]), rng.choice([2, 3, 4])) if small else rng.choice(SIZES)


SIZES = [(1, 4), (1, 6), (2, 3), (2, 4), (2, 4), (2, 6), (3, 2), (3, 3), (3, 3), (3, 4), (4, 2), (4, 3), (2, 1), (0, 4)]


def avrae(rng):
    def selector(sides):
        kind = rng.choice(["", "", "h", "l", "<", ">"])
        return kind + str(rng.choice([0, 1, 1, 1, 2, 2, 3]) if kind in ("h", "l") else rng.randint(1, sides))

    def operation(sides):
        word = rng.choice(["k", "k", "k", "p", "p", "rr", "ro", "ro", "ra", "e", "mi", "ma"])
        return word + (str(rng.randint(0, sides + 1)) if word in ("mi", "ma") else selector(sides))

    def dice(small):
        count, sides = _size(rng, small)
        if rng.random() < 0.04:
            return rng.choice(["d%", "1d%", "2d%kh1", "d%ro0", "d%mi25", "d%e90", "d%rr<20", "2d%p>50", "d%ra0"])
        operations = _some(rng, lambda: operation(sides), [5, 4, 1] if small else [1, 5, 5, 2])
        return f"{'' if count == 1 and rng.random() < 0.5 else count}d{sides}{''.join(operations)}"

    def selections():
        return "".join(_some(rng, lambda: rng.choice("kp") + selector(5), [2, 5, 2]))

    def number(depth, small):
        kind = rng.random()
        if depth == 0 or kind < 0.15:
            literal = rng.choice(["0", "1", "2", "2", "3", "5", "0.5", "1.5", "0.1", ".25", "2."])
            text = literal if small and rng.random() < 0.45 else dice(small)
        elif kind < 0.3:
            text = f"({number(depth - 1, small)}){selections()}"
        elif kind < 0.5:
            members = _some(rng, lambda: number(depth - 1, True), [1, 3, 10, 6])
            comma = "," if len(members) == 1 or (members and rng.random() < 0.1) else ""
            text = f"({rng.choice([',', ', ']).join(members)}{comma}){selections()}"
        elif kind < 0.57:
            return rng.choice("--+") + number(depth - 1, small)
        else:
            sign = rng.choice(["+", "+", "-", "-", "*", "*", "/", "//", "%", "<", ">", "<=", ">=", "==", "!="])
            gap = rng.choice(["", " "])
            return gap.join([number(depth - 1, True), sign, number(depth - 1, True)])
        return text + rng.choices(["", "[fire]", " [cold iron]", " [a][2d6]"], [30, 1, 1, 1])[0]

    comment = rng.choices(["", " to hit", " Sneak attack!", " for the 2nd time", "red", "dex"], [30, 1, 1, 1, 1, 1])[0]
    return number(rng.choice([0, 0, 1, 1, 2, 2, 3]), False) + comment


def _arithmetic(rng, term, signs, functions):
    def number(depth, small):
        kind = rng.random()
        if depth == 0:
            return rng.choice(["1", "2", "3", "5", "0.5"]) if small and rng.random() < 0.45 else term(small)
        if kind < 0.25:
            name = rng.choice(functions)
            if name in ("min", "max"):
                return f"{name}({number(depth - 1, True)}, {number(0, True)})"
            return f"{name}(({number(depth - 1, small)}-{rng.randint(1, 6)})/{rng.randint(2, 4)})"
        if kind < 0.35:
            return f"(-{number(0, small)})"
        sign = rng.choice(signs)
        if sign == "**":
            return f"({number(depth - 1, True)})**{rng.randint(0, 3)}"
        text = rng.choice(["", " "]).join([number(depth - 1, True), sign, number(depth - 1, True)])
        return f"({text})" if kind < 0.6 else text

    return number(rng.choice([0, 0, 0, 0, 1, 1, 2]), False)


def roll20(rng):
    def point(top):
        bound = _near(rng, top)
        return rng.choice("<>=") + rng.choices([str(bound), f"[[{bound}]]", "[[1d2+1]]"], [20, 1, 1])[0]

    def selection():
        return rng.choice(["k", "kh", "kl", "d", "dl", "dh"]) + rng.choice(
            ["0", "1", "1", "1", "2", "2", "3", "[[1d2]]"]
        )

    def successes(top):
        return point(top) + rng.choice(["", "", "f1", "f" + point(top)])

    def dice(small, counting=True):
        count, sides = _size(rng, small)
        explode = rng.choice(["!", "!!", "!p"]) + rng.choice(["", "", str(rng.randint(1, sides)), point(sides)])
        word = rng.choice(["r", "ro"])
        reroll = word + rng.choice(["", "1", "2", point(sides), f"1{word}3"])
        choices = [(explode, 0.35), (reroll, 0.3), (selection(), 0.45)]
        if counting:
            choices += [(rng.choice(["cs", "cf"]) + point(sides), 0.05)]
        modifiers = [text for text, chance in choices if rng.random() < chance / (1 + small)]
        rng.shuffle(modifiers)
        if counting and rng.random() < 0.3:
            # Put first, the comparison cannot be taken for another modifier's.
            modifiers.insert(rng.choice([0, len(modifiers)]), successes(sides + 1))
        if counting and rng.random() < 0.05:
            is_counted_first = modifiers and modifiers[0][0] in "<>="
            modifiers.insert(0 if is_counted_first else len(modifiers), rng.choice(["s", "sa", "sd"]))
        if counting:
            count = rng.choices([count, "", "(1+1)", "(5/2)", "[[1d2]]"], [20, 1, 1, 1, 1])[0]
            sides = rng.choices([sides, "F", f"({sides - 1}+1)", f"[[{sides}]]"], [20, 2, 1, 1])[0]
        return f"{count}d{sides}{''.join(modifiers)}"

    def term(small):
        kind = rng.random()
        if small or kind < 0.65:
            return dice(small) + rng.choices(["", "[fire]"], [20, 1])[0]
        if kind < 0.72:
            return "{" + dice(True, False) + "+" + dice(True, False) + "}" + selection()
        if kind < 0.82:
            return "{" + dice(False, False) + rng.choice(["", "+1", "-1", "+2", "*2"]) + "}" + successes(6)
        members = [dice(True, False) + rng.choice(["", "", "+1", "-2"]) for _ in range(rng.choice([2, 2, 3]))]
        return "{" + ", ".join(members) + "}" + rng.choice(["", selection(), successes(6), selection() + successes(6)])

    return _arithmetic(rng, term, ["+", "+", "-", "*", "/", "%", "**"], ["floor", "ceil", "round", "abs"])


def foundry(rng):
    def point(top):
        return rng.choice(["", "=", "<", "<=", ">", ">="]) + str(_near(rng, top))

    def selection():
        return rng.choice(["k", "kh", "kl", "d", "dl", "dh"]) + rng.choice(["", "0", "1", "1", "2", "2", "3"])

    def modifier(sides):
        kind = rng.random()
        if kind < 0.35:
            capped = f"{rng.choice([0, 1, 1, 2, 2])}{rng.choice(['=', '<=', '>='])}{rng.randint(1, sides)}"
            return rng.choice(["r", "rr", "x", "xo"]) + rng.choice(["", point(sides), point(sides), capped])
        if kind < 0.6:
            return selection()
        if kind < 0.7:
            return rng.choice(["min", "max"]) + str(_near(rng, sides))
        if kind < 0.85:
            return rng.choice(["cs", "cs", "cf"]) + point(sides) + rng.choice(["", "", "", "df", "sf"])
        return rng.choice(["even", "odd", "df" + point(sides), "sf" + point(sides)])

    def joined(modifiers):
        # Only the last may end in a letter, since the client misreads letters that touch.
        return "".join([text for text in modifiers[:-1] if text[-1].isdigit()] + modifiers[-1:])

    def dice(small):
        count, sides = _size(rng, small)
        if rng.random() < 0.1:
            reroll = rng.choice(["r", "rr"]) + rng.choice(["", "", "0", "1", "<0", "=0", ">=1", "1=0"])
            return f"{count}d" + rng.choice(
                ["c", "cc0", "cc1", "f", "F", "f" + selection(), "f" + reroll, "F" + reroll]
            )
        modifiers = _some(rng, lambda: modifier(sides), [5, 4, 1] if small else [1, 5, 5, 2])
        if rng.random() < 0.05:  # a count, to which later dice add their faces
            count, modifiers = rng.choice([1, count]), [f"cs>={sides}", f"x{sides}"]
        if rng.random() < 0.05:
            modifiers.append("ms" + point(6))
        count = rng.choices([count, "", "(1+1)", "(1d2)"], [20, 1, 1, 1])[0]
        sides = rng.choices([sides, f"({sides - 1}+1)", "(1d2+1)"], [20, 1, 1])[0]
        return f"{count}d{sides}{joined(modifiers)}" + rng.choices(["", "[fire]"], [20, 1])[0]

    def term(small):
        if small or rng.random() < 0.8:
            return dice(small)
        members = [rng.choice([dice(True), dice(True), dice(True) + "+1", "3"]) for _ in range(rng.randint(1, 3))]
        modifiers = _some(rng, lambda: rng.choice([selection(), rng.choice(["cs", "cf"]) + point(5)]), [1, 6, 3])
        return "{" + ", ".join(members) + "}" + joined(modifiers)

    if rng.random() < 0.04:
        return f"{term(False)}{rng.choice('+-')}{rng.randint(0, 5)}ms{point(9)}"
    return _arithmetic(rng, term, ["+", "+", "-", "*", "/", "%"], ["floor", "ceil", "round", "abs", "min", "max"])
