"""Draws the sample tasks' images. Only what a task counts has a strong colour of that hue."""

import random
from collections.abc import Sequence

from PIL import Image

from scripts.samples.canvas import INK, Canvas

RED, GREEN, BLUE, ORANGE, YELLOW, PURPLE = "#dd3b35", "#35a852", "#2f6fe0", "#f5841f", "#f2d21f", "#9446d6"
GOODS = {
    "OATS": ("2000000000015", RED),
    "TEA": ("2000000000022", GREEN),
    "RICE": ("2000000000039", PURPLE),
    "COCOA": ("2000000000046", "#7a4b2a"),
    "ALMONDS": ("2000000000053", "#c9792b"),
    "MANGO": ("2000000000060", "#1f9aa8"),
    "HONEY": ("2000000000077", "#d99a1b"),
    "COFFEE": ("2000000000084", "#5a3a2e"),
}


def shelf(wall: str, *names: str) -> Image.Image:
    c = Canvas(wall)
    c.box((0, 268, 640, 290), "#b98a5a")
    c.box((0, 290, 640, 400), "#6e4d31")
    for n, name in enumerate(names):
        x, top, (barcode, colour) = 109 + 211 * n, 60 + 26 * (n % 2), GOODS[name]
        c.box((x - 70, top, x + 70, 268), colour, 10)
        c.box((x - 70, top + 14, x + 70, top + 22), "#f6efe2")
        c.disc(x, 178, 58, "#f6efe2")
        c.text(x, 178, name, 32 if len(name) < 5 else 22, colour)
        c.box((x - 103, 300, x + 103, 384), "white", 4)
        c.code(x, 334, barcode, "Code128", 1, 52)
        c.text(x, 372, barcode, 14)
    return c.finished()


def _spots(seed: int, count: int, columns: int, rows: int) -> list[tuple[float, float]]:
    """Places in the unit square that keep their distance."""
    dice = random.Random(seed)
    cells = dice.sample([(x, y) for x in range(columns) for y in range(rows)], count)
    return [((x + dice.uniform(0.4, 0.6)) / columns, (y + dice.uniform(0.4, 0.6)) / rows) for x, y in cells]


def fruit() -> Image.Image:
    c = Canvas("#e9e1d2")
    c.card((30, 30, 610, 370), "#8f7b68", "#c8bfae", 22)
    c.box((46, 46, 594, 354), "#4e443c", 14)
    for (u, v), colour in zip(_spots(3, 16, 6, 3), [RED] * 7 + [GREEN] * 4 + [ORANGE] * 5, strict=True):
        x, y = 50 + 540 * u, 50 + 300 * v
        c.disc(x + 3, y + 5, 34, "#352e28")
        c.disc(x, y, 34, colour)
        c.disc(x - 12, y - 12, 7, "#fff3e6")
        c.line("#2b2118", 4, x + 2, y - 24, x + 8, y - 39)
    return c.finished()


def pills() -> Image.Image:
    c = Canvas("#cfdde0")
    c.card((40, 36, 600, 364), "#f7fafb", "#aabcc0", 40)
    for (u, v), colour in zip(_spots(8, 21, 7, 4), [BLUE] * 9 + [YELLOW] * 8 + [RED] * 4, strict=True):
        x, y = 56 + 528 * u, 50 + 300 * v
        c.card((x - 28, y - 14, x + 28, y + 14), colour, "#dbe3e6", 14)
        c.line("white", 3, x - 14, y - 6, x + 6, y - 6)
    return c.finished()


def journey(title: str, origin: str, destination: str, ground: str, paper: str, band: str) -> Image.Image:
    c = Canvas(ground)
    c.card((36, 50, 604, 346), paper, "#2c2f3a", 16)
    c.box((36, 74, 604, 126), band)
    c.text(320, 100, title, 30, "white")
    for x, caption, code in ((150, "FROM", origin), (490, "TO", destination)):
        c.text(x, 156, caption, 22)
        c.code(x, 250, code, module=5)
    c.shape(band, 260, 238, 335, 238, 335, 214, 385, 250, 335, 286, 335, 262, 260, 262)
    return c.finished()


def passes(title: str, ground: str, band: str, codes: Sequence[str]) -> Image.Image:
    c = Canvas(ground)
    for x, code in zip((170, 470), codes, strict=True):
        c.line(band, 14, x - 50, -10, x, 70, x + 50, -10)
        c.card((x - 110, 60, x + 110, 370), "white", "#20232c", 16)
        c.box((x - 110, 92, x + 110, 140), band)
        c.disc(x, 76, 7, ground)
        c.text(x, 116, title, 26, "white")
        c.shape(band, x - 44, 208, x - 14, 158, x + 4, 186, x + 18, 170, x + 44, 208)
        c.code(x, 288, code)
    return c.finished()


def bars(
    title: str, unit: str, labels: Sequence[str], series: dict[str, tuple[str, Sequence[int]]]
) -> Image.Image:
    """A unit is two pixels."""
    c = Canvas("#fbfaf6")
    c.text(60, 34, title, 26, anchor="lm")
    for level in range(0, 126, 25):
        c.line("#d5d8de", 1, 60, 340 - 2 * level, 610, 340 - 2 * level)
        c.text(50, 340 - 2 * level, str(level), 14, "#5b6272", "rm")
    c.text(50, 68, unit, 14, "#5b6272", "rm")
    for k, (name, (colour, values)) in enumerate(series.items()):
        c.disc(440 + 95 * k, 34, 4, colour)
        c.text(450 + 95 * k, 34, name, 16, anchor="lm")
        for n, value in enumerate(values):
            left = 88 + 135 * n + 44 * k
            c.box((left, 340 - 2 * value, left + 38, 339.9), colour)
    for n, label in enumerate(labels):
        c.text(129 + 135 * n, 364, label, 18)
    return c.finished()


def car_park() -> Image.Image:
    c = Canvas("#4a4f59")
    rows = (
        [RED, "", BLUE, "#e8eaee", RED, "", BLUE, "#22252b"],
        [BLUE, "#e8eaee", "", RED, "", BLUE, "", "#aab0ba"],
    )
    for top, cars in zip((16, 254), rows, strict=True):
        for n in range(9):
            c.line("#eceef2", 3, 24 + 74 * n, top, 24 + 74 * n, top + 130)
        for n, colour in enumerate(cars):
            x = 61 + 74 * n
            if colour:
                c.card((x - 25, top + 14, x + 25, top + 114), colour, "#363a42", 16)
                c.box((x - 19, top + 36, x + 19, top + 54), "#2a303b", 5)
                c.box((x - 18, top + 88, x + 18, top + 100), "#2a303b", 4)
            else:
                c.disc(x, top + 65, 11, GREEN)
    for x in range(20, 640, 80):
        c.line("#d9d4b8", 4, x, 200, x + 40, 200)
    return c.finished()


def servers() -> Image.Image:
    c = Canvas("#171b24")
    for rack, (left, faults) in enumerate(((40, (1, 4)), (340, (3,)))):
        c.box((left, 16, left + 260, 384), "#2b3140", 8)
        c.text(left + 130, 36, f"RACK {'AB'[rack]}", 20, "#c9d0de")
        for n in range(6):
            top = 56 + 54 * n
            c.box((left + 12, top, left + 248, top + 46), "#454d60", 5)
            for slot in range(5):
                c.box((left + 24 + 34 * slot, top + 11, left + 52 + 34 * slot, top + 35), "#1f2430", 2)
            c.disc(left + 222, top + 23, 9, RED if n in faults else GREEN)
    return c.finished()


def fields() -> Image.Image:
    c = Canvas("#d8cdb6")
    c.shape(YELLOW, 20, 20, 270, 20, 240, 190, 20, 170)
    c.shape(GREEN, 284, 20, 620, 20, 620, 130, 256, 188)
    c.shape(GREEN, 20, 186, 150, 198, 130, 340, 20, 340)
    c.shape(PURPLE, 166, 200, 400, 182, 380, 340, 146, 340)
    c.shape(YELLOW, 416, 180, 620, 146, 620, 340, 396, 340)
    for x, y, name in ((135, 95, "wheat"), (440, 85, "pasture"), (270, 265, "lavender"), (510, 255, "wheat")):
        c.text(x, y, name, 20)
    c.line(INK, 4, 20, 372, 120, 372)
    c.text(132, 372, "200 m", 18, anchor="lm")
    return c.finished()


def flat() -> Image.Image:
    c = Canvas("#f3f1ec")
    c.box((32, 22, 608, 338), INK)
    rooms = [
        ((40, 30, 340, 330), ORANGE, "living room"),
        ((348, 30, 600, 190), GREEN, "bedroom"),
        ((348, 198, 470, 330), BLUE, "bath"),
        ((478, 198, 600, 330), BLUE, "kitchen"),
    ]
    for box, colour, name in rooms:
        c.box(box, colour)
        c.text((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, name, 22, "white")
    for door in ((340, 80, 348, 125), (340, 250, 348, 295), (520, 190, 565, 198), (150, 330, 205, 338)):
        c.box(door, "#f3f1ec")
    c.line(INK, 4, 40, 372, 140, 372)
    c.text(152, 372, "2 m     oak: orange     carpet: green     tiles: blue", 18, anchor="lm")
    return c.finished()


def parts_bin(label: str, colour: str, count: int) -> Image.Image:
    c = Canvas("#b9bec7")
    c.card((24, 30, 430, 370), "#5b6270", "#8f959f", 18)
    c.box((40, 46, 414, 354), "#2e333d", 10)
    for u, v in _spots(count, count, 5, 4):
        x, y = 44 + 366 * u, 50 + 300 * v
        c.disc(x, y, 26, colour)
        c.disc(x, y, 10, "#2e333d" if colour == BLUE else "#f5d9d6")
    c.card((456, 96, 616, 304), "white", "#8f959f")
    c.text(536, 128, "BIN", 26)
    c.code(536, 222, label)
    return c.finished()


def jar(name: str, ground: str, turn: Image.Transpose) -> Image.Image:
    c, (barcode, colour) = Canvas(ground), GOODS[name]
    c.box((0, 356, 640, 400), "#7d6b5a")
    c.box((190, 70, 450, 362), colour, 34)
    c.box((214, 34, 426, 80), "#3a3f4b", 8)
    c.box((204, 130, 436, 320), "white", 8)
    c.text(320, 172, name, 42, colour)
    c.code(320, 258, barcode, "EAN13", 2, 76)
    return c.finished().transpose(turn)


def hazards(site: bool) -> Image.Image:
    c = Canvas("#c5d6e6" if site else "#dfe3e2")
    c.box((0, 210, 640, 400), "#70747c" if site else "#a9b3b1")
    for n, height in enumerate((120, 170, 100, 150, 130) if site else (150,) * 5):
        c.box((14 + 126 * n, 210 - height, 122 + 126 * n, 210), "#8d97a8")
        for y in range(222 - height, 190, 36):
            c.box((28 + 126 * n, y, 108 + 126 * n, y + 20), "#e6edf5")
    for x, y in ((70, 300), (170, 360), (260, 280), (560, 350)) if site else ((110, 350), (530, 310)):
        c.shape(ORANGE if site else YELLOW, x - 26, y, x - 5, y - 66, x + 5, y - 66, x + 26, y)
        c.text(x, y - 22, "!", 30, "white" if site else INK)
    for x, y in ((400, 310),) if site else ((200, 330), (350, 270), (420, 360)):
        c.box((x - 48, y - 15, x + 48, y + 15), RED if site else BLUE, 15)
        c.box((x - 18, y - 25, x + 36, y + 5), RED if site else BLUE, 15)
    return c.finished()


def receipts(ground: str, *slips: tuple[str, str]) -> Image.Image:
    c = Canvas(ground)
    for n, (shop, amount) in enumerate(slips):
        x, top = 170 + 300 * n, 24 + 14 * n
        c.card((x - 110, top, x + 110, top + 330), "#fffdf7", "#2a2623", 2)
        c.text(x, top + 36, shop, 26)
        for row, length in enumerate((110, 80, 125, 60)):
            y = top + 78 + 22 * row
            c.line("#b5b2aa", 6, x - 88, y, x - 88 + length, y)
            c.line("#b5b2aa", 6, x + 60, y, x + 88, y)
        c.text(x, top + 174, "scan for total", 16)
        c.code(x, top + 254, amount)
    return c.finished()
