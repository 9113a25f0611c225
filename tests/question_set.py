"""A small question set in VLMEvalKit's form, with drawn images."""

import base64
import csv
import io

from PIL import Image, ImageDraw

COLOURS = ("red", "green", "blue")


def discs(count, colour, format="PNG"):
    """An image in base64."""
    image, saved = Image.new("RGB", (240, 120), "white"), io.BytesIO()
    for n in range(count):
        ImageDraw.Draw(image).ellipse((10 + 56 * n, 35, 60 + 56 * n, 85), colour)
    image.save(saved, format)
    return base64.b64encode(saved.getvalue()).decode()


def write_table(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [*{name: 0 for row in rows for name in row}], delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_discs(path):
    """Questions 0 to 3 ask for a count. Questions 4 to 7 ask for the colour of the same images."""
    drawn = [(2, "red"), (3, "blue"), (4, "green"), (1, "red")]
    counts = [
        {"question": "How many discs are there?", "answer": count, "image": discs(count, colour)}
        | {"category": "count"}
        for count, colour in drawn
    ]
    colours = [
        {"question": "What colour are the discs?", "answer": "ABC"[COLOURS.index(colour)], "image": n}
        | {"category": "colour"}
        | dict(zip("ABC", COLOURS, strict=True))
        for n, (_, colour) in enumerate(drawn)
    ]
    return write_table(path, *({"index": n} | row for n, row in enumerate(counts + colours)))
