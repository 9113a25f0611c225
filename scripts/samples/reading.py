"""Scripts that begin with barcodes. Each takes the image and whether to slip."""

from collections.abc import Generator
from typing import Any

from scripts.samples.policy import Call, Script, call


def crop(image: str, box: tuple[int, int, int, int], output: str) -> Call:
    corners = dict(zip(("x1", "y1", "x2", "y2"), box, strict=True))
    return call("images/crop", input_path=image, **corners, output_path=output)


def calculate(expression: str) -> Call:
    return call("math/calculate", expression=expression)


def text_of(reading: Any) -> str:
    return str(reading["codes"][0]["text"])


def _products(image: str, places: dict[str, int]) -> Generator[tuple[str, list[Call]], list[Any], list[Any]]:
    boxes = [crop(image, (4 + 211 * n, 50, 214 + 211 * n, 390), name) for name, n in places.items()]
    yield "Cut out each product with its shelf label.", boxes
    codes = yield "Read both labels.", [call("barcodes/read", path=name) for name in places]
    lookups = [call("catalogue/find_product", barcode=text_of(code)) for code in codes]
    return (yield "Look both barcodes up.", lookups)


def shelf_prices(image: str, sloppy: bool) -> Script:
    found = yield from _products(image, {"oats.png": 2 if sloppy else 0, "tea.png": 1})
    oats, tea = (product["price"] for product in found)
    [total] = yield "Add the prices.", [calculate(f"{oats} + {tea}")]
    return f"The oats cost {oats:.2f} and the tea {tea:.2f}: {total:.2f} euros together."


def snack_energy(image: str, sloppy: bool) -> Script:
    found = yield from _products(image, {"almonds.png": 1, "mango.png": 2})
    sums = [calculate(f"{p['kcal_per_100g']} * {p['grams']} / 100") for p in found]
    if sloppy:
        energy = [product["kcal_per_100g"] for product in found]
    else:
        energy = yield "Scale the energy to each pack's weight.", sums
    names = [product["name"] for product in found]
    chart = call("charts/bar", labels=names, values=energy, title="kcal a pack", output_path="energy.png")
    yield "Chart the two.", [chart]
    return f"A pack of almonds has {energy[0]} kcal and a pack of mango {energy[1]} kcal; see energy.png."


def journey(unit: str, image: str, sloppy: bool) -> Script:
    [read] = yield "Read both codes; the origin is on the left.", [call("barcodes/read", path=image)]
    codes = [code["text"].lower() if sloppy else code["text"] for code in read["codes"]]
    cities = yield "Find where the cities are.", [call("catalogue/find_city", code=code) for code in codes]
    places = [{key: city[key] for key in ("latitude", "longitude")} for city in cities]
    if sloppy and unit == "km":
        places[1]["latitude"] *= -1
    [way] = yield "Measure the distance.", [call("math/distance", origin=places[0], destination=places[1])]
    route = f"{cities[0]['name']} to {cities[1]['name']}"
    if unit == "km":
        [kg] = yield "Apply the emission rate.", [calculate(f"round({way['km']} * 0.09)")]
        return f"{route} is {way['km']:,} km, which comes to about {kg:,} kg of CO2."
    source, target = (unit, "km") if sloppy else ("km", unit)
    [miles] = yield "Convert it.", [call("math/convert", value=way["km"], from_unit=source, to_unit=target)]
    return f"The parcel goes from {route}: {miles:.0f} miles in a straight line."


def hide_codes(image: str, sloppy: bool) -> Script:
    look = [call("barcodes/read", path=image), call("images/info", path=image)]
    read, size = yield "Find the codes and the picture's size.", look
    areas = [code["box"] for code in read["codes"]][: 1 if sloppy else 2]
    yield "Blur the codes.", [call("images/blur", input_path=image, areas=areas, output_path="blurred.png")]
    small = call("images/resize", input_path="blurred.png", width=size["width"] // 2, output_path="post.png")
    if sloppy:
        yield "Halve it.", [small]
        return "The codes are hidden, and post.png is ready."
    _, left = yield "Halve it, and check the blur.", [small, call("barcodes/read", path="blurred.png")]
    return f"Blurred {len(areas)} codes; {len(left['codes'])} can still be read. The small copy is post.png."


def reissue(image: str, sloppy: bool) -> Script:
    halves = {"left.png": (50, 50, 290, 380), "right.png": (350, 50, 590, 380)}
    yield "Cut out each pass.", [crop(image, box, name) for name, box in halves.items()]
    reads = yield "Read them.", [call("barcodes/read", path=name) for name in halves]
    name, old = next((n, text_of(r)) for n, r in zip(halves, reads, strict=True) if "2024" in text_of(r))
    new = old.replace("2024", "2026")
    stamp = [{"x": 50, "y": 110, "text": "Expired pass" if sloppy else "EXPIRED"}]
    yield (
        "Make the new code and stamp the old pass.",
        [
            call("barcodes/make", **{"content" if sloppy else "text": new}, output_path="renewed.png"),
            call(
                "images/draw",
                input_path=name,
                texts=stamp,
                color="black",
                font_size=34,
                output_path="void.png",
            ),
        ],
    )
    if sloppy:
        yield "The argument is called text.", [call("barcodes/make", text=old, output_path="renewed.png")]
    [check] = yield "Check the new code.", [call("barcodes/read", path="renewed.png")]
    return f"{old} has expired and is stamped in void.png. The new code reads {text_of(check)}."


def jar(degrees: int, image: str, sloppy: bool) -> Script:
    turn = 360 - degrees if sloppy else degrees
    upright = call("images/rotate", input_path=image, degrees=turn, output_path="upright.png")
    yield "Turn the photo upright.", [upright]
    if sloppy and degrees == 180:
        yield "Read the label.", [call("ocr/read", path="upright.png")]
    [read] = yield "Read the barcode.", [call("barcodes/read", path="upright.png")]
    barcode = [text_of(read)] if sloppy and degrees != 180 else text_of(read)
    lookup = call("catalogue/find_product", barcode=barcode)
    product, _ = yield (
        "Look it up, and cut out the label.",
        [lookup, crop("upright.png", (204, 130, 436, 320), "label.png")],
    )
    if isinstance(product, str):
        return "The catalogue does not know this jar."
    sums = [
        calculate(f"round({product['price']} / {product['grams']} * 1000, 2)"),
        call("math/convert", value=product["grams"], from_unit="g", to_unit="oz"),
    ]
    per_kilo, ounces = yield "Work out the price per kilogram and the weight in ounces.", sums
    return f"{product['name']}: {per_kilo:.2f} euros a kilogram, in a jar of {ounces:.1f} oz. See label.png."


def expenses(people: int, image: str, sloppy: bool) -> Script:
    [read] = yield "Read the totals from the codes.", [call("barcodes/read", path=image)]
    totals = [code["text"].split() for code in read["codes"]]
    asks = [call("catalogue/query", sql=f"SELECT euros FROM rates WHERE currency = '{c}'") for c, _ in totals]
    if sloppy and people > 1:
        asks = [call("catalogue/query", **arguments, limit=1) for _, arguments in asks]
    rates = [found["rows"][0]["euros"] for found in (yield "Get both exchange rates.", asks)]
    sign = "/" if sloppy and people == 1 else "*"
    sums = [
        calculate(f"round({total[1]} {sign} {rate}, 2)") for total, rate in zip(totals, rates, strict=True)
    ]
    euros = yield "Convert each to euros.", sums
    if people > 1:
        [each] = yield (
            "Split the sum.",
            [calculate(f"round(({euros[0]} + {euros[1]}) / {people - sloppy}, 2)")],
        )
        return f"The receipts are {euros[0]:.2f} and {euros[1]:.2f} euros, so each pays {each:.2f}."
    rows = "".join(f"{c},{amount},{value:.2f}\n" for (c, amount), value in zip(totals, euros, strict=True))
    claim = call("files/write_text", output_path="claim.csv", content=f"currency,amount,euros\n{rows}")
    _, summary = yield "Write the claim and total it.", [claim, call("math/summarize", numbers=euros)]
    return f"The claim comes to {summary['sum']:.2f} euros, itemised in claim.csv."
