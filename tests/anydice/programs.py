"""Random AnyDice programs. Each expression is made for a type, so that most programs run to their end."""

import random

BUILT_IN = {
    "absolute {}": "?",
    "{} contains {}": "??",
    "count {} in {}": "??",
    "explode {}": "d",
    "highest of {} and {}": "??",
    "lowest of {} and {}": "??",
    "highest {} of {}": "nd",
    "lowest {} of {}": "?d",
    "middle {} of {}": "nd",
    "highest {} of {} and {}": "ndd",
    "lowest {} of {} and {} and {}": "nddd",
    "maximum of {}": "?",
    "reverse {}": "?",
    "sort {}": "?",
}
SIGNS = ["+", "-", "*", "/", "=", "!=", "<", "<=", ">", ">=", "&", "|"]
NAMES = {"n": ["A", "B", "N_"], "s": ["S", "T"], "d": ["D", "E"]}


class Writer:
    """The types are n, s and d, and ? for any."""

    def __init__(self, seed):
        self.random, self.functions = random.Random(seed), {}
        self.choice = self.random.choice

    def one_of(self, *forms):
        return self.choice(forms)()

    def expression(self, kind, depth=2):
        kind = self.choice("nsd") if kind == "?" else kind
        if depth <= 0 or self.random.random() < 0.15:
            plain = {"n": ["0", "1", "2", "3", "4", "-1", "12"], "s": ["{}", "{2,1,2}", "{1..3}", "{3}"]}
            return self.choice(NAMES[kind] + plain.get(kind, ["d4", "2d3", "3d2", "d{1,1,3}", "d-2", "3d{0,2,5}"]))
        return getattr(self, kind)(lambda kind: self.expression(kind, depth - 1))

    def n(self, of):
        plain = lambda: of(self.choice("nns"))  # noqa: E731
        return self.one_of(
            lambda: f"({plain()} {self.choice(SIGNS)} {plain()})",
            lambda: f"({plain()} {self.choice(SIGNS)} {plain()} {self.choice(SIGNS)} {self.choice('-!+')}{of('n')})",
            lambda: f"({plain()} @ {plain()})",
            lambda: f"(#{of('?')})",
            lambda: f"({of('n')} ^ {self.choice('012')})",
            lambda: f"[count {plain()} in {plain()}]",
            lambda: f"[{plain()} contains {of('n')}]",
            lambda: f"[{self.choice(['highest', 'lowest'])} of {of('n')} and {of('n')}]",
            lambda: f"[maximum of {of('?')}]",
        )

    def s(self, of):
        return self.one_of(
            lambda: f"{{{of('?')}, {of('n')}}}",
            lambda: f"{{{self.choice('012')}..{self.choice('1234')}:{self.choice('012')}, {of('s')}}}",
            lambda: f"{{{of('?')}:2}}",
            lambda: f"[sort {of('s')}]",
            lambda: f"[reverse {{{of('s')}, 1}}]",
        )

    def call(self, of, functions):
        name = self.choice(sorted(functions))
        return "[" + name.format(*(f"({of(kind)})" for kind in functions[name])) + "]"

    def d(self, of):
        return self.one_of(
            lambda: f"({of('d')} {self.choice(SIGNS)} {of('?')})",
            lambda: f"({of('?')} {self.choice(SIGNS)} {of('d')})",
            lambda: f"({self.choice(['0', '1', '2', '-2', 'd2', '(d3-2)', '{1,1}'])} d {of('?')})",
            lambda: f"({self.choice('-!d')} {of('d')})",
            lambda: f"({of(self.choice('ns'))} @ {of('d')})",
            lambda: f"({of('d')} ^ (d3 - 2))",
            lambda: f"(d {{{self.call(of, BUILT_IN)}, 1}})",
            lambda: f"({self.call(of, BUILT_IN)} + 0d1)",
            lambda: f"({self.call(of, self.functions or BUILT_IN)} + 0d1)",
        )

    def block(self, depth, last):
        kind = self.choice("nnsd")
        statements = [
            self.one_of(
                lambda: f"{self.choice(NAMES[kind])}: {self.expression(kind)}",
                lambda: f"if {self.expression('n')} {self.block(depth - 1, last)} else {self.block(depth - 1, last)}",
                lambda: f"if {self.expression('n')} {self.block(depth - 1, last)}",
                lambda: f"loop B over {self.expression('s', 1)} {self.block(depth - 1, last)}",
            )
            for _ in range(self.random.randint(0, 2) if depth else 0)
        ]
        return "{ " + "\n".join([*statements, last() if self.random.random() < 0.4 + depth / 4 else ""]) + " }"

    def result(self):
        called = lambda: self.call(lambda kind: self.expression(kind, 1), self.functions)  # noqa: E731
        return "result: " + self.one_of(lambda: self.expression("?"), lambda: self.expression("n"), called)

    def output(self):
        of = lambda kind: self.expression(kind, 1)  # noqa: E731
        forms = [
            lambda: self.expression("?", 3),
            lambda: self.call(of, BUILT_IN),
            lambda: self.call(of, self.functions),
        ]
        return "output " + self.one_of(*forms, forms[-1])

    def program(self):
        lines = ["A: 1 B: 2 N_: 3 S: {3,1} T: {1..2} D: 2d3 E: d{0,2}", 'set "maximum function depth" to 3']
        lines += ['set "position order" to "lowest first"'] * (self.random.random() < 0.3)
        for word in ["first", "second"][: self.random.randint(1, 2)]:
            kinds = self.random.choices("nssd", k=self.random.randint(1, 2))
            parameters = [f"{self.choice(NAMES[kind])}:{kind}" for kind in kinds]
            # A sequence for a number is left out: dyceum then gives a die where we give a number.
            self.functions[word + " {}" * len(kinds)] = [self.choice("nd" if kind == "n" else "dd?") for kind in kinds]
            lines.append(f"function: {word} {' '.join(parameters)} {self.block(2, self.result)}")
        return "\n".join([*lines, self.block(1, self.output)[1:-1], self.output()])
