"""Ten models from the published rules of games."""

from functools import cache

from benchmarks.games.turns import JUMPS
from benchmarks.programs.case import best, by_hand, mean
from symdice import Chain, Deck, Die, Pool, best_play, d, decide, exact


@exact
def death_saves():
    successes = failures = 0
    while successes < 3 and failures < 3:
        roll = d(20).roll()
        if roll == 20:
            return "awake"
        if roll >= 10:
            successes += 1
        else:
            failures += 2 if roll == 1 else 1
    return "stable" if successes == 3 else "dead"


def death_saves_chain():
    def after(successes, failures, roll):
        successes, failures = successes + (roll >= 10), failures + (roll < 10) + (roll == 1)
        return (
            "awake"
            if roll == 20
            else "stable"
            if successes == 3
            else "dead"
            if failures >= 3
            else (successes, failures)
        )

    return Chain((0, 0), lambda s: None if isinstance(s, str) else d(20).map(lambda roll: after(*s, roll))).final()


@exact
def ladders():
    square = turns = 0
    while square != 100:
        turns += 1
        target = square + d(6).roll()
        if target <= 100:
            square = JUMPS.get(target, target)
    return turns


def ladders_chain():
    def step(at):
        return None if at == 100 else (at + d(6)).map(lambda to: at if to > 100 else JUMPS.get(to, to))

    return Chain(0, step).duration()


@exact
def cherry_o():
    cherries = spins = 0
    while cherries < 10:
        spins += 1
        spin = Die([1, 2, 3, 4, "bird", "dog", "bucket"]).roll()
        if spin == "bucket":
            cherries = 0
        elif spin in ("bird", "dog"):
            cherries = max(cherries - 2, 0)
        else:
            cherries += spin
    return spins


def cherry_o_chain():
    spin = Die([1, 2, 3, 4, -2, -2, -10])
    return Chain(0, lambda cherries: None if cherries == 10 else (cherries + spin).clip(0, 10)).duration()


@exact
def tennis_set():
    """The first player wins 3 points in 5 on serve, and 2 in 5 against it. The set stops at six all."""
    games = [0, 0]
    while sum(games) < 12 and (max(games) < 6 or abs(games[0] - games[1]) < 2):
        ours = theirs = 0
        while max(ours, theirs) < 4 or abs(ours - theirs) < 2:
            if d(5).roll() <= (2 if sum(games) % 2 else 3):
                ours += 1
            else:
                theirs += 1
            if ours == theirs == 4:
                ours = theirs = 3
        games[ours < theirs] += 1
    return tuple(games)


def tennis_chain():
    def point(a, b, ours, theirs):
        if max(ours, theirs) >= 4 and abs(ours - theirs) >= 2:
            return a + (ours > theirs), b + (ours < theirs), 0, 0
        return (a, b, 3, 3) if ours == theirs == 4 else (a, b, ours, theirs)

    def step(state):
        a, b, ours, theirs = state
        if a + b == 12 or (max(a, b) >= 6 and abs(a - b) >= 2):
            return None
        wins = 2 if (a + b) % 2 else 3
        return Die({point(a, b, ours + 1, theirs): wins, point(a, b, ours, theirs + 1): 5 - wins})

    return Chain((0, 0, 0, 0), step).final().map(lambda state: state[:2])


@exact
def monopoly(turns):
    """Doubles roll again, and a third in a row goes to jail, which the player pays to leave."""
    square = 0
    for _ in range(turns):
        for throw in range(3):
            first, second = d(6).roll(), d(6).roll()
            square = (square + first + second) % 40
            if square == 30 or (first == second and throw == 2):
                square = 10
                break
            if first != second:
                break
    return square


def monopoly_chain(turns):
    dice = Pool(d(6), 2).map(lambda roll: (sum(roll), roll[0] == roll[1]))

    @cache
    def turn(square, throw=0):
        def moved(roll):
            to, is_double = (square + roll[0]) % 40, roll[1]
            return 10 if to == 30 or (is_double and throw == 2) else turn(to, throw + 1) if is_double else to

        return dice.map(moved)

    return Chain(0, turn).after(turns)


@exact
def ship_captain_crew():
    needed, cargo = [6, 5, 4], 0
    for _ in range(3):
        dice = list(Pool(d(6), 2 + len(needed)).roll())
        while needed and needed[0] in dice:
            dice.remove(needed.pop(0))
        if not needed:
            cargo = sum(dice)
            break
    return cargo


def ship_chain():
    def step(state):
        found, _ = state
        return None if found == 3 else Pool(d(6), 5 - found).map(lambda dice: after(found, list(dice)))

    def after(found, dice):
        while found < 3 and 6 - found in dice:
            dice.remove(6 - found)
            found += 1
        return found, sum(dice) if found == 3 else 0

    return Chain((0, 0), step).after(3).marginal(1)


@exact
def first_orchard():
    """The basket takes from the fullest tree, and the raven needs five steps."""
    trees, raven = [4, 4, 4, 4], 0
    while any(trees) and raven < 5:
        face = d(6).roll()
        if face == 6:
            raven += 1
        elif face == 5:
            trees[-1] -= 1
        elif trees[face - 1]:
            trees[face - 1] -= 1
        trees.sort()
    return raven < 5


def orchard_chain():
    def step(state):
        trees, raven = state

        def picked(tree):
            return tuple(sorted(max(fruit - (i == tree), 0) for i, fruit in enumerate(trees))), raven

        return Die([*map(picked, (0, 1, 2, 3, 3)), (trees, raven + 1)]) if any(trees) and raven < 5 else None

    return Chain(((4, 4, 4, 4), 0), step).final().map(lambda state: state[1] < 5)


CHIPS = {("white", 1): 4, ("white", 2): 2, ("white", 3): 1, ("orange", 1): 1, ("green", 1): 1}


@exact
def quacks():
    """The first bag of The Quacks of Quedlinburg. The pot explodes above 7 in white, and then scores nothing."""
    bag, white, distance = Deck(CHIPS).shuffle(), 0, 0
    while decide(["draw", "stop"]) == "draw":
        colour, value = bag.draw()
        distance += value
        if colour == "white":
            white += value
        if white > 7:
            return 0
    return distance


def quacks_by_hand():
    def moves(drawn):
        if not isinstance(drawn, tuple):
            return {}

        def with_chip(chip):
            chips = tuple(sorted((*drawn, chip)))
            return 0 if sum(value for colour, value in chips if colour == "white") > 7 else chips

        bag = Die({chip: copies - drawn.count(chip) for chip, copies in CHIPS.items()})
        return {"draw": bag.map(with_chip), "stop": sum(value for _, value in drawn)}

    return best_play((), moves, lambda distance: distance)


def covers(tiles, total):
    """The sets of tiles that are left after shutting some with this total."""
    if total <= 0 or not tiles:
        return [tiles] if total == 0 else []
    return covers(tiles[1:], total - tiles[0]) + [(tiles[0], *rest) for rest in covers(tiles[1:], total)]


@exact
def shut_the_box():
    tiles = tuple(range(1, 10))
    while tiles:
        options = covers(tiles, (2 @ d(6)).roll())
        if not options:
            return 0
        tiles = decide(options)
    return 1


def box_by_hand():
    dice = 2 @ d(6)
    rolled = cache(lambda tiles: dice.map(lambda total: (tiles, total)))

    def moves(state):
        return {rest: rolled(rest) for rest in covers(*state)}

    return best_play(rolled(tuple(range(1, 10))), moves, lambda state: int(not state[0]))


@exact
def threes():
    """Each throw keeps at least one die, a three counts nothing, and the least total is best."""
    left, total = 5, 0
    while left:
        dice = Pool(Die([0, 1, 2, 4, 5, 6]), left).roll()
        count = decide(range(1, left + 1))
        total += sum(dice[:count])
        left -= count
    return -total


def threes_by_hand():
    rolled = cache(lambda left: Pool(Die([0, 1, 2, 4, 5, 6]), left).map(lambda dice: dice))

    def moves(dice):
        return {count: rolled(len(dice) - count) for count in range(1, len(dice) + 1)}

    return best_play(rolled(5), moves, lambda dice: 0, cost=lambda dice, count: sum(dice[:count]))


CASES = [
    by_hand("D&D: death saves", death_saves, death_saves_chain),
    by_hand("snakes and ladders: the mean length", ladders, ladders_chain, mean),
    by_hand("Hi Ho! Cherry-O: the mean length", cherry_o, cherry_o_chain, mean),
    by_hand("a set of tennis", tennis_set, tennis_chain),
    by_hand("Monopoly: 10 turns with doubles", lambda: monopoly(10), lambda: monopoly_chain(10)),
    by_hand("Ship, Captain and Crew", ship_captain_crew, ship_chain),
    by_hand("First Orchard", first_orchard, orchard_chain),
    best("Quacks of Quedlinburg: the first bag", quacks.plan, quacks_by_hand),
    best("Shut the Box", shut_the_box.plan, box_by_hand),
    best("Threes", threes.plan, threes_by_hand),
]
