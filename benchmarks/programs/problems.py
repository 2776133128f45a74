"""Ten problems from contests and puzzle books."""

from benchmarks.programs.case import best, by_hand, mean
from symdice import Chain, Deck, Die, best_play, d, decide, exact, observe


@exact
def heads_before_tails():
    """AIME 1995, problem 15: five heads in a row before two tails in a row."""
    heads = tails = 0
    while heads < 5 and tails < 2:
        if d(2).roll() == 1:
            heads, tails = heads + 1, 0
        else:
            heads, tails = 0, tails + 1
    return heads == 5


def heads_chain():
    chain = Chain(0, lambda run: None if run in (5, -2) else Die([max(run, 0) + 1, min(run, 0) - 1]))
    return chain.final().map(lambda run: run == 5)


@exact
def lily_pads():
    """AMC 12B 2014, problem 22: on pad k the frog goes back with chance k/10."""
    pad = 1
    while 0 < pad < 10:
        pad += -1 if d(10).roll() <= pad else 1
    return pad


def lily_chain():
    return Chain(1, lambda pad: Die({pad - 1: pad, pad + 1: 10 - pad}) if 0 < pad < 10 else None).final()


@exact
def paper_sheets():
    """Project Euler 151: how often the envelope holds a single sheet, but for the first and last batch."""
    sheets, singles = [2, 3, 4, 5], 0
    while sheets != [5]:
        singles += len(sheets) == 1
        size = Die(sheets).roll()
        sheets.remove(size)
        sheets = sorted(sheets + list(range(size + 1, 6)))
    return singles


def paper_chain():
    def cut(sheets, size):
        at = sheets.index(size)
        return tuple(sorted((*sheets[:at], *sheets[at + 1 :], *range(size + 1, 6))))

    chain = Chain((2, 3, 4, 5), lambda sheets: None if sheets == (5,) else Die(sheets).map(lambda s: cut(sheets, s)))
    return chain.total(lambda sheets, _: int(len(sheets) == 1))


@exact
def the_chase(players):
    """Project Euler 227: two dice start opposite each other, and move on a 1 or a 6 until they meet."""
    gap, turns = players // 2, 0
    while gap:
        first, second = d(6).roll(), d(6).roll()
        gap = (gap + (first == 6) - (first == 1) - (second == 6) + (second == 1)) % players
        turns += 1
    return turns


def chase_chain(players):
    move = 2 @ Die({-1: 1, 0: 4, 1: 1})
    return Chain(players // 2, lambda gap: (gap + move) % players if gap else None).duration()


@exact
def disc_game(turns):
    """Project Euler 121: the bag gains a red disc each turn, and more blue than red wins."""
    blue = 0
    for turn in range(turns):
        if d(turn + 2).roll() == 1:
            blue += 1
    return blue > turns - blue


def disc_chain(turns):
    def step(state):
        turn, blue = state
        return Die({(turn + 1, blue + 1): 1, (turn + 1, blue): turn + 1})

    return Chain((0, 0), step).after(turns).map(lambda state: 2 * state[1] > turns)


@exact
def dirac_dice(first, second):
    """Advent of Code 2021, day 21, with fair dice and to 12 points."""
    places, scores, player = [first, second], [0, 0], 0
    while True:
        places[player] = (places[player] + (3 @ d(3)).roll() - 1) % 10 + 1
        scores[player] += places[player]
        if scores[player] >= 12:
            return player
        player = 1 - player


def dirac_chain(first, second):
    dice = 3 @ d(3)

    def step(state):
        if state in (0, 1):
            return None
        place, score, other_place, other_score, player = state

        def moved(roll):
            to = (place + roll - 1) % 10 + 1
            return player if score + to >= 12 else (other_place, other_score, to, score + to, 1 - player)

        return dice.map(moved)

    return Chain((first, 0, second, 0, 0), step).final()


@exact
def sushi(ones, twos, threes):
    """AtCoder's Educational DP Contest, J: roll for a plate, and eat a piece from it, until all are empty."""
    plates, rolls = ones + twos + threes, 0
    while ones + twos + threes:
        rolls += 1
        plate = d(plates).roll()
        if plate <= ones:
            ones -= 1
        elif plate <= ones + twos:
            ones, twos = ones + 1, twos - 1
        elif plate <= ones + twos + threes:
            twos, threes = twos + 1, threes - 1
    return rolls


def sushi_chain(*start):
    def step(state):
        a, b, c = state
        moves = {(a - 1, b, c): a, (a + 1, b - 1, c): b, (a, b + 1, c - 1): c, state: sum(start) - sum(state)}
        return Die(moves) if any(state) else None

    return Chain(start, step).duration()


@exact
def bag_of_mice(white, black):
    """Codeforces 148D: the first to draw a white mouse wins, and one jumps out after each draw of the dragon."""
    bag = Deck({"white": white, "black": black}).shuffle()
    while len(bag):
        if bag.draw() == "white":
            return "princess"
        if not len(bag) or bag.draw() == "white":
            break
        if len(bag):
            bag.draw()
    return "dragon"


def mice_chain(*start):
    def step(state):
        if isinstance(state, str):
            return None
        white, black, turn = state
        if not white:
            return "dragon"
        after_white = ("princess", "dragon", (white - 1, black, 0))[turn]
        return Die({after_white: white, (white, black - 1, (turn + 1) % 3): black})

    return Chain((*start, 0), step).final()


@exact
def even_rolls():
    """Elchanan Mossel's problem: the rolls until a six, given that all were even."""
    count = 1
    while (face := d(6).roll()) != 6:
        observe(face % 2 == 0)
        count += 1
    return count


def even_chain():
    throw = d(6).map(lambda face: "six" if face == 6 else "odd" if face % 2 else "even")
    return Chain("even", lambda last: throw if last == "even" else None).duration(ending="six")


@exact
def red_and_black():
    """From Crack's "Heard on the Street": a red card pays 1 and a black one costs 1, and you may stop at any time."""
    pile, gain = Deck({1: 26, -1: 26}).shuffle(), 0
    while len(pile) and decide(["draw", "stop"]) == "draw":
        gain += pile.draw()
    return gain


def red_and_black_by_hand():
    def moves(state):
        if isinstance(state, int):
            return {}
        red, black = state
        draw = {"draw": Die({(red - 1, black): red, (red, black - 1): black})} if red + black else {}
        return draw | {"stop": black - red}

    return best_play((26, 26), moves, lambda gain: gain)


CASES = [
    by_hand("AIME: five heads before two tails", heads_before_tails, heads_chain),
    by_hand("AMC: the frog on lily pads", lily_pads, lily_chain),
    by_hand("Euler 151: paper sheets", paper_sheets, paper_chain, mean),
    by_hand("Euler 227: the chase", lambda: the_chase(100), lambda: chase_chain(100), mean),
    by_hand("Euler 121: the disc game", lambda: disc_game(15), lambda: disc_chain(15)),
    by_hand("Advent of Code: Dirac dice", lambda: dirac_dice(4, 8), lambda: dirac_chain(4, 8)),
    by_hand("AtCoder: sushi on 15 plates", lambda: sushi(5, 5, 5), lambda: sushi_chain(5, 5, 5), mean),
    by_hand("Codeforces: a bag of 100 mice", lambda: bag_of_mice(20, 80), lambda: mice_chain(20, 80)),
    by_hand("a six, given only even rolls", even_rolls, even_chain, mean),
    best("stopping in a deck of red and black", red_and_black.plan, red_and_black_by_hand),
]
