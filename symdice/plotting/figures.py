"""`plot`: it chooses the kind of picture, finds a place for it, and saves it."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from symdice.algebra.scalars import exact, is_rational
from symdice.arguments import brief, one_of, plain_name
from symdice.budget import backstop, require
from symdice.engine import Parameter, Subjects, Sweep, dice_by_name, shown_outcome, sweep
from symdice.errors import SymdiceError
from symdice.nontransitive import Tournament
from symdice.plotting import captions, distributions, tournaments

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ABREAST = 3  # heat maps
_SECOND_SCALE = 0.65  # inches


def _panels(axes: Any, count: int, is_saved: bool, height: float = 4) -> list[Any]:
    """The axes that were given, or those of a new figure."""
    try:
        from matplotlib import axes as kinds
        from matplotlib import figure, pyplot
    except ModuleNotFoundError:
        raise SymdiceError('pictures need matplotlib: install the extra, as in pip install ".[plot]"') from None
    if axes is not None:
        if not isinstance(axes, kinds.Axes):
            raise TypeError(f"axes must be one of matplotlib's Axes, not {brief(axes)}")
        return [axes]
    rows, columns = -(-count // _MOST_ABREAST), min(count, _MOST_ABREAST)
    make = figure.Figure if is_saved else pyplot.figure  # a picture that is only saved needs no window
    picture = make(figsize=(max(7, 4 * columns), height * rows), layout="constrained")
    return [picture.add_subplot(rows, columns, place + 1) for place in range(count)]


def _second_scale(axes: Any) -> Any:
    """For chances that stand beside means."""
    from matplotlib.ticker import PercentFormatter

    right = axes.twinx()
    right.set_ylabel("chance")
    right.yaxis.set_major_formatter(PercentFormatter(1))
    right.spines["top"].set_visible(False)
    return right


def _curves(axes: Any, found: Sweep) -> None:
    """Lines against numbers, and grouped bars against anything else."""
    numbers: list[Any] = list(map(exact, found.values))
    are_numbers = all(map(is_rational, numbers)) and not all(isinstance(value, bool) for value in found.values)
    measure = next((each for each in found.measures.values() if each != "chance"), "chance")
    scales = {each: axes if each == measure else _second_scale(axes) for each in set(found.measures.values())}
    handles = {}
    for k, (name, heights) in enumerate(found.curves.items()):
        scale = scales[found.measures[name]]
        label = name if scale is axes else f"{name} (right scale)"
        if are_numbers:
            points = sorted(zip(captions.floats(numbers), captions.floats(heights)))
            line = "-" if scale is axes else "--"
            [handles[label]] = scale.plot(*zip(*points), linestyle=line, **captions.style(k, len(points)))
        else:
            handles[label] = captions.grouped_bars(scale, heights, k, len(found.curves))
    if not are_numbers:
        captions.named_ticks(axes.xaxis, list(map(shown_outcome, found.values)))
    elif all(number.denominator == 1 for number in numbers):
        captions.whole_ticks(axes.xaxis)
    for each, scale in scales.items():
        if all(min(heights) >= 0 for name, heights in found.curves.items() if found.measures[name] == each):
            scale.update_datalim([(0, 0)], updatex=False)
            scale.autoscale_view()
            scale.set_ylim(0, None)
    gap = _SECOND_SCALE * (len(scales) - 1)
    captions.finish(axes, handles, found.parameter, measure, percent=measure == "chance", gap=gap)


def _save(picture: Any, file: str | PathLike[str]) -> None:
    path = Path(file)
    existed = path.exists()
    try:
        picture.savefig(path, dpi=130)
    except OSError:
        raise
    except Exception as error:  # each format fails in its own way, as .pgf does without TeX
        if not existed:
            path.unlink(missing_ok=True)
        cause = str(error).partition("\n")[0]
        raise SymdiceError(f"cannot save {file}: {cause}; .png, .svg and .pdf need nothing more") from None


@backstop()
def plot(
    *dice: Subjects | Tournament,
    kind: Literal["exactly", "at least", "at most"] = "exactly",
    normal: bool = False,
    over: Parameter | None = None,
    title: str | None = None,
    ylabel: str | None = None,
    file: str | PathLike[str] | None = None,
    axes: "Axes | None" = None,
) -> "Axes":
    """Draw dice, or a dict of them, as chances of "exactly", "at least" or "at most"; or a `Tournament` as a graph.

    With `over={"name": values}` it draws functions of that parameter, or dice and formulas with it as their symbol:
    a die by its mean, and an event by its chance. `normal` adds the normal curve with the same mean and variance.
    It returns the matplotlib axes, and saves to `file`.

    >>> from symdice import d
    >>> plot({"3d6": 3 @ d(6), "d20": d(20)}, kind="at least").get_ylabel()
    'chance of at least this'
    >>> plot({"sword": lambda armour: (d(8) - armour).clip(low=0)}, over={"armour": range(5)}).get_ylabel()
    'mean'
    """
    shown = one_of(plain_name(str(kind)), "kind", *distributions.KINDS)
    if over is not None:
        if shown != "exactly" or normal:
            raise TypeError("over= takes neither kind= nor normal=; for a chance, return an event such as die >= 10")
        found = sweep(dice, over)
        panels = _panels(axes, 1, file is not None)
        _curves(panels[0], found)
    elif len(dice) == 1 and isinstance(dice[0], Tournament):
        panels = _panels(axes, 1, file is not None, height=5.5)
        tournaments.draw(panels[0], dice[0])
    else:
        named = dice_by_name(dice, "plot")
        distributions.check(named, shown, normal)
        has_maps = distributions.are_pairs(named) and (axes is None or len(named) == 1)
        require("a picture of this many dice", len(named) * captions.MARK_SECONDS * (20 if has_maps else 1))
        panels = _panels(axes, len(named) if has_maps else 1, file is not None)
        if has_maps:
            distributions.heat_maps(panels, named)
        else:
            distributions.draw(panels[0], named, shown, normal)
    first: Axes = panels[0]
    if title is not None:
        (first.figure.suptitle if panels[1:] else first.set_title)(captions.wrapped(title, 60))
    if ylabel is not None:
        first.set_ylabel(captions.literal(ylabel))
    if file is not None:
        _save(first.figure, file)
    return first
