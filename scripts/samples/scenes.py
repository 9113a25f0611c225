"""Draws the sample tasks' images."""

from collections.abc import Callable

from PIL import Image, ImageDraw, ImageFont

SIZE = (640, 400)
Draw = ImageDraw.ImageDraw
INK = "#1d2330"


def _write(draw: Draw, x: int, y: int, text: str, size: int, colour: str = INK) -> None:
    draw.text((x, y), text, fill=colour, font=ImageFont.load_default(size), anchor="mm")


def _shelf(draw: Draw) -> None:
    draw.rectangle((0, 0, 640, 400), "#3b3550")
    draw.rectangle((0, 280, 640, 300), "#8a5a33")
    goods = [("#d9483b", "OATS", "2.40"), ("#3f9d58", "TEA", "3.15"), ("#7b5bd6", "RICE", "1.85")]
    for n, (colour, name, price) in enumerate(goods):
        x = 115 + 205 * n
        draw.rounded_rectangle((x - 65, 80 + 20 * (n % 2), x + 65, 280), 10, colour)
        _write(draw, x, 180, name, 40, "white")
        draw.rectangle((x - 55, 306, x + 55, 360), "white")
        _write(draw, x, 333, price, 38)


def _site(draw: Draw) -> None:
    draw.rectangle((0, 0, 640, 280), "#39506e")
    draw.rectangle((0, 280, 640, 400), "#6e5a43")
    draw.rectangle((40, 70, 250, 290), "#8c8f99")
    for x in (65, 155):
        draw.rectangle((x, 100, x + 60, 160), "#2a3345")
    for rail in (0, 44):
        draw.line((300 + rail, 320, 235 + rail, 90), "#e06c3a", 9)
    for n in range(1, 7):
        draw.line((300 - 9 * n, 320 - 33 * n, 344 - 9 * n, 320 - 33 * n), "#e06c3a", 7)
    draw.ellipse((440, 305, 580, 365), "#14110d")


def _sign(draw: Draw) -> None:
    draw.rectangle((0, 0, 640, 400), "#9cc3e0")
    draw.rectangle((305, 250, 335, 400), "#666b75")
    draw.rounded_rectangle((60, 70, 580, 270), 20, "#1f6f43", "white", 8)
    _write(draw, 165, 170, "Lyon", 66, "white")
    _write(draw, 470, 170, "Turin", 66, "white")
    draw.polygon(
        [(265, 160), (330, 160), (330, 135), (378, 172), (330, 209), (330, 184), (265, 184)], "white"
    )


def _postcard(draw: Draw) -> None:
    draw.rectangle((0, 0, 640, 400), "#e8875f")
    draw.ellipse((470, 110, 590, 230), "#ffe0a3")
    for n, height in enumerate((120, 190, 150, 270, 170, 220, 130, 160)):
        draw.rectangle((20 + 76 * n, 400 - height, 86 + 76 * n, 400), "#2b2545")
    _write(draw, 320, 65, "NEW YORK", 72, "white")


def _bottle(draw: Draw) -> None:
    draw.rectangle((0, 0, 640, 400), "#31505a")
    draw.rounded_rectangle((190, 90, 450, 380), 24, "#c9762b")
    draw.rounded_rectangle((210, 30, 430, 95), 8, "#eceff4")
    draw.rectangle((190, 160, 450, 310), "white")
    _write(draw, 320, 210, "Ibuprofen", 48)
    _write(draw, 320, 270, "200 mg", 34)


def _chart(draw: Draw) -> None:
    draw.rectangle((0, 0, 640, 400), "#171c28")
    _write(draw, 150, 50, "BTC-USDT", 46, "white")
    levels = (320, 290, 305, 250, 215, 240, 180, 195, 130, 105)
    for n in range(len(levels) - 1):
        low, high = sorted(levels[n : n + 2])
        colour = "#3fb36b" if levels[n + 1] < levels[n] else "#d9483b"
        draw.line((80 + 60 * n, low - 18, 80 + 60 * n, high + 18), colour, 4)
        draw.rectangle((62 + 60 * n, low, 98 + 60 * n, high), colour)


def _board(draw: Draw) -> None:
    draw.rectangle((0, 0, 640, 400), "#10131a")
    for n, (ticker, up) in enumerate((("AAPL", True), ("NVDA", False))):
        y, tip = 120 + 160 * n, -45 if up else 45
        _write(draw, 230, y, ticker, 110, "white")
        draw.polygon([(470, y - tip), (570, y - tip), (520, y + tip)], "#3fb36b" if up else "#d9483b")


def _tin(draw: Draw) -> None:
    draw.rectangle((0, 0, 640, 400), "#e9dfc8")
    draw.rounded_rectangle((180, 60, 460, 370), 18, "#2f6b4f")
    draw.rectangle((170, 40, 470, 100), "#234f3b")
    draw.ellipse((215, 135, 425, 335), "#f4efe2")
    _write(draw, 320, 235, "Oolong", 52)


def _whiteboard(draw: Draw) -> None:
    draw.rectangle((0, 0, 640, 400), "#5a6272")
    draw.rectangle((24, 24, 616, 376), "#f7f7f2")
    _write(draw, 320, 80, "Release plan", 50, "#27489c")
    for n, (colour, word) in enumerate((("#f7d358", "Freeze"), ("#9fe0a8", "Test"), ("#f5a3b5", "Ship 14"))):
        draw.rectangle((55 + 185 * n, 160, 215 + 185 * n, 320), colour)
        _write(draw, 135 + 185 * n, 240, word, 38)


def _fruit(draw: Draw) -> None:
    draw.rectangle((0, 0, 640, 400), "#f0e6d2")
    for x, y, colour in ((200, 200, "#cf3434"), (320, 170, "#cf3434"), (440, 200, "#f08a1d")):
        draw.ellipse((x - 62, y - 62, x + 62, y + 62), colour)
        draw.line((x, y - 58, x + 10, y - 86), "#4d6b2a", 8)
    draw.chord((110, 90, 530, 370), 0, 180, "#3c6c9c")


def _parcel(draw: Draw) -> None:
    draw.rectangle((0, 0, 640, 400), "#46505e")
    draw.rectangle((90, 50, 550, 360), "#bd8d55")
    draw.rectangle((295, 50, 345, 150), "#e3cfa4")
    draw.rectangle((150, 190, 490, 320), "white")
    _write(draw, 320, 222, "PARCEL", 28)
    _write(draw, 320, 278, "40417702", 62)


def _street(draw: Draw) -> None:
    draw.rectangle((0, 0, 640, 400), "#565d6b")
    draw.rounded_rectangle((190, 60, 450, 200), 40, "#27364f")
    for x in (150, 420):
        draw.rounded_rectangle((x, 300, x + 70, 375), 12, "#14161c")
    draw.rounded_rectangle((120, 160, 520, 335), 36, "#b8323c")
    draw.rectangle((240, 255, 400, 305), "white")
    _write(draw, 320, 280, "M3 4821", 34)


SCENES: dict[str, Callable[[Draw], None]] = {
    "shelf-prices": _shelf,
    "site-hazards": _site,
    "route-sign": _sign,
    "postcard-air": _postcard,
    "pill-label": _bottle,
    "coin-chart": _chart,
    "stock-board": _board,
    "tea-tin": _tin,
    "release-notes": _whiteboard,
    "fruit-bowl": _fruit,
    "parcel-track": _parcel,
    "plate-blur": _street,
}


def scene(task: str) -> Image.Image:
    image = Image.new("RGB", SIZE)
    SCENES[task](ImageDraw.Draw(image))
    return image
