"""The colours of a dark screen, a light screen and plain terminal output."""

from dataclasses import dataclass
from functools import lru_cache

from rich.color import Color, blend_rgb
from rich.style import Style

from inspector.core.trajectory import Side


@dataclass(frozen=True)
class Palette:
    """A theme's colours, as Rich names them. Without a `background`, the terminal keeps its own."""

    text: str
    muted: str
    faint: str
    gold: str
    model: str
    strong: str
    weak: str
    bad: str
    suspect: str
    step: str
    background: str = ""
    selection: str = ""

    def side(self, side: Side) -> str:
        return self.gold if side == "gold" else self.model

    def strength(self, strength: str | None) -> str:
        return self.strong if strength == "strong" else self.weak if strength == "weak" else self.bad

    def score(self, value: float) -> str:
        return self.strong if value >= 0.8 else self.weak if value >= 0.5 else self.bad

    def wash(self, colour: str, share: float) -> Style:
        """A background tinted with the colour; the colour itself where there is no known background."""
        return _wash(self.background, colour, round(share, 2)) if self.background else Style(color=colour)


@lru_cache(maxsize=1024)
def _wash(background: str, colour: str, share: float) -> Style:
    mixed = blend_rgb(Color.parse(background).get_truecolor(), Color.parse(colour).get_truecolor(), share)
    return Style(bgcolor=Color.from_triplet(mixed))


DARK = Palette(
    text="#dde1ea",
    muted="#949cae",
    faint="#4c5366",
    gold="#f2c14e",
    model="#5cc8f5",
    strong="#5fd38d",
    weak="#e9a441",
    bad="#f47272",
    suspect="#ee82d5",
    step="#a99bf7",
    background="#14171f",
    selection="#2b3247",
)
LIGHT = Palette(
    text="#1f2430",
    muted="#5d6577",
    faint="#b4bac7",
    gold="#8a6100",
    model="#0869a3",
    strong="#15793f",
    weak="#a85a00",
    bad="#c22b2b",
    suspect="#ad2492",
    step="#5b46c9",
    background="#fbfbf9",
    selection="#dde4f3",
)
TERMINAL = Palette(
    text="default",
    muted="bright_black",
    faint="bright_black",
    gold="yellow",
    model="cyan",
    strong="green",
    weak="yellow",
    bad="red",
    suspect="magenta",
    step="blue",
)
