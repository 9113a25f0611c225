"""Scripts that begin by measuring colours. Each takes the image and whether to slip."""

from typing import Any

from scripts.samples.policy import Call, Script, call
from scripts.samples.reading import calculate, crop, text_of


def _count(image: str, *colours: str) -> list[Call]:
    return [call("images/count_color", path=image, color=colour) for colour in colours]


def _around(box: dict[str, int], radius: int) -> dict[str, int]:
    return {
        "center_x": (box["x1"] + box["x2"]) // 2,
        "center_y": (box["y1"] + box["y2"]) // 2,
        "radius": radius,
    }


def fruit(image: str, sloppy: bool) -> Script:
    found = yield "Count each colour.", _count(image, "red", "green", "orange")
    counts, names = [one["count"] for one in found], ["red apples", "green apples", "oranges"]
    chart = call(f"charts/{'pie' if sloppy else 'bar'}", labels=names, values=counts, output_path="fruit.png")
    _, summary = yield "Chart the counts and add them up.", [chart, call("math/summarize", numbers=counts)]
    kinds = ", ".join(f"{count} {name}" for count, name in zip(counts, names, strict=True))
    return f"The crate holds {summary['sum']} pieces: {kinds}. The chart is fruit.png."


def pills(image: str, sloppy: bool) -> Script:
    blue, yellow = yield "Count both kinds.", _count(image, "blue", "red" if sloppy else "yellow")
    [days] = yield (
        "The scarcer kind decides.",
        [calculate(f"min({blue['count']} // 3, {yellow['count']} // 1)")],
    )
    note = call("files/write_text", output_path="refill.txt", content=f"Refill in {days} days.")
    yield "Write the reminder.", [note]
    if sloppy:
        yield "Make sure that it is there.", [call("files/list_folder", path=".")]
    return f"{blue['count']} blue and {yellow['count']} yellow pills last {days} days. See refill.txt."


def _heights(found: Any) -> list[int]:
    return [(box["y2"] - box["y1"]) // 2 for box in found["boxes"]]


def rainfall(image: str, sloppy: bool) -> Script:
    found = yield "Measure both series; 25 mm is 50 pixels.", _count(image, "blue", "orange")
    series = [[2 * h for h in _heights(one)] if sloppy else _heights(one) for one in found]
    coast, hills = yield "Total each.", [call("math/summarize", numbers=values) for values in series]
    gap = hills["sum"] - coast["sum"]
    [inches] = yield "Convert the gap.", [call("math/convert", value=gap, from_unit="mm", to_unit="in")]
    return f"The hills got {hills['sum']} mm and the coast {coast['sum']} mm: {inches:.1f} inches more."


def profit(image: str, sloppy: bool) -> Script:
    sales, costs = yield "Measure both series; 25 is 50 pixels.", _count(image, "green", "red")
    pairs = zip(_heights(sales), _heights(costs), strict=True)
    gains = yield "Subtract, quarter by quarter.", [calculate(f"{a} - {b}") for a, b in pairs]
    title = {"caption" if sloppy else "title": "Profit, thousand euros"}
    chart = call(
        "charts/line", labels=["Q1", "Q2", "Q3", "Q4"], values=gains, **title, output_path="profit.png"
    )
    yield "Draw the line.", [chart]
    return f"Profit peaked in Q{gains.index(max(gains)) + 1} at {max(gains)} thousand euros; see profit.png."


def parking(image: str, sloppy: bool) -> Script:
    [free] = yield "Free bays show a green light.", _count(image, "green")
    if sloppy:
        yield "Count again to be sure.", _count(image, "green")
    rings = [_around(box, 30) for box in free["boxes"]]
    marked = call("images/draw", input_path=image, circles=rings, color="yellow", output_path="free.png")
    _, share = yield (
        "Circle them and work out the share.",
        [marked, calculate(f"(16 - {free['count']}) / 16 * 100")],
    )
    return f"{free['count']} of 16 bays are free, circled in free.png; the car park is {share}% full."


def racks(image: str, sloppy: bool) -> Script:
    boxes = {"rack-a.png": (40, 16, 300, 384), "rack-b.png": (340, 16, 600, 200 if sloppy else 384)}
    yield "Cut out each rack.", [crop(image, box, name) for name, box in boxes.items()]
    a, b = yield "Count the red lights in each.", [_count(name, "red")[0] for name in boxes]
    rings = [_around(box, 18) for box in a["boxes"]]
    report = f"Faults: {a['count']} in rack A, {b['count']} in rack B."
    yield (
        "Rack A is worse: mark it, and write the ticket.",
        [
            call(
                "images/draw",
                input_path="rack-a.png",
                circles=rings,
                color="yellow",
                output_path="faults.png",
            ),
            call("files/write_text", output_path="ticket.txt", content=report),
        ],
    )
    return f"{report} Rack A's are circled in faults.png, and the ticket is ticket.txt."


def crops(image: str, sloppy: bool) -> Script:
    found = yield "Measure each crop's area.", _count(image, "yellow", "green", "purple")
    metres = [one["pixels"] * (2 if sloppy else 4) for one in found]
    turns = [call("math/convert", value=area, from_unit="m2", to_unit="ha") for area in metres]
    hectares = [round(area) for area in (yield "A pixel is 2 m by 2 m. Convert to hectares.", turns)]
    names = ["wheat", "pasture", "lavender"]
    yield "Chart the shares.", [call("charts/pie", labels=names, values=hectares, output_path="crops.png")]
    areas = ", ".join(f"{area} ha of {name}" for area, name in zip(hectares, names, strict=True))
    return f"The farm has about {areas}. The chart is crops.png."


def flooring(image: str, sloppy: bool) -> Script:
    oak, tiles = yield "Measure both floors.", _count(image, "orange", "blue")
    sums = [calculate(f"round({one['pixels']} / 50 ** 2)") for one in (oak, tiles)]
    if sloppy:
        *_, cost = yield "Get the areas and guess the cost at once.", [*sums, calculate("30 * 55 + 12 * 40")]
    else:
        areas = yield "A metre is 50 pixels.", sums
        [cost] = yield "Price them.", [calculate(f"{areas[0]} * 55 + {areas[1]} * 40")]
    return f"The oak and the tiles cost about {cost:,} euros."


def stocktake(colour: str, image: str, sloppy: bool) -> Script:
    look = [call("barcodes/read", path=image), *_count(image, colour)]
    read, found = yield "Read the bin's label and count its parts.", look
    where, count = f"WHERE bin = '{text_of(read)}'", found["count"]
    ask = call("catalogue/query", sql=f"SELECT part, quantity, minimum FROM stock {where}")
    everywhere = sloppy and colour == "red"
    update = call(
        "catalogue/execute", sql=f"UPDATE stock SET quantity = {count} {'' if everywhere else where}".strip()
    )
    if sloppy and not everywhere:
        yield "Store the count.", [update]
        [books] = yield "See what the books say.", [ask]
    else:
        [books] = yield "See what the books say.", [ask]
        yield "Store the count.", [update]
    row = books["rows"][0]
    if colour == "blue":
        return (
            f"Bin {text_of(read)} holds {count} washers; the books said {row['quantity']} and are corrected."
        )
    order = f"Order {row['minimum'] - count} x {row['part']}"
    yield "Write the order.", [call("files/write_text", output_path="order.txt", content=order)]
    return (
        f"Bin {text_of(read)} holds {count}, under its minimum of {row['minimum']}. {order}: see order.txt."
    )


def trench(image: str, sloppy: bool) -> Script:
    cones, holes = yield "Find the cones and the red trench cover.", _count(image, "orange", "red")
    hole = holes["boxes"][0]
    offsets = [(cone["x1"] - hole["x1"], cone["y2"] - hole["y2"]) for cone in cones["boxes"]]
    gaps = [calculate(f"round(sqrt({abs(x)} ** 2 + {abs(y)} ** 2))") for x, y in offsets]
    lengths = yield "Measure from each cone to the cover.", [calculate("640/4")] if sloppy else gaps
    nearest = cones["boxes"][lengths.index(min(lengths))]
    marked = call("images/draw", input_path=image, boxes=[hole, nearest], output_path="hazard.png")
    yield "Box the cover and its nearest cone.", [marked]
    return (
        f"There are {cones['count']} cones. The nearest is {min(lengths)} pixels from the cover: hazard.png."
    )


def spills(image: str, sloppy: bool) -> Script:
    puddles, signs = yield "Find the puddles and the warning signs.", _count(image, "blue", "yellow")
    reach = 200 if sloppy else 100
    bare = [p for p in puddles["boxes"] if all(abs(p["x1"] - s["x1"]) > reach for s in signs["boxes"])]
    report = f"{len(bare)} of {puddles['count']} puddles have no sign."
    calls = [call("files/write_text", output_path="report.txt", content=report)]
    if bare:
        calls.append(
            call("images/draw", input_path=image, boxes=bare, color="red", output_path="unmarked.png")
        )
    yield "Report the puddles that have no sign near.", calls
    return f"{report} See report.txt{' and unmarked.png' if bare else ''}."
