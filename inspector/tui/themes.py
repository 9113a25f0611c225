"""The dark and the light theme, made from the palettes that the views use."""

from textual.theme import Theme

from inspector.core.text.palette import DARK, LIGHT, Palette


def _theme(name: str, palette: Palette, panel: str) -> Theme:
    return Theme(
        name=name,
        dark=palette is DARK,
        primary=palette.model,
        secondary=palette.step,
        accent=palette.gold,
        success=palette.strong,
        warning=palette.weak,
        error=palette.bad,
        foreground=palette.text,
        background=palette.background,
        surface=palette.background,
        panel=panel,
        variables={
            "border": palette.model,
            "border-blurred": palette.faint,
            "block-cursor-background": palette.selection,
            "block-cursor-foreground": palette.text,
            "scrollbar": palette.faint,
            "scrollbar-background": palette.background,
        },
    )


DARK_THEME = _theme("m3inspect-dark", DARK, "#1f2431")
LIGHT_THEME = _theme("m3inspect-light", LIGHT, "#e9ebf0")


def palette_of(theme: Theme) -> Palette:
    return DARK if theme.dark else LIGHT
