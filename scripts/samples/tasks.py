"""The sample tasks."""

from functools import partial

from PIL.Image import Transpose

from scripts.samples import counting, reading, scenes
from scripts.samples.policy import Sample
from scripts.samples.scenes import BLUE, GREEN, ORANGE, RED

_SHELF = "images/crop each product with its label, barcodes/read the crops, catalogue/find_product the codes"
_ROUTE = "barcodes/read the codes, catalogue/find_city both, take the math/distance"
_BIN = (
    "barcodes/read the label and images/count_color, catalogue/query the stock, catalogue/execute the update"
)
_JAR = "images/rotate, barcodes/read, catalogue/find_product and images/crop, math/calculate and math/convert"
_RATES = "barcodes/read the totals, catalogue/query each rate, math/calculate each in euros"
_JAR_QUESTION = (
    "Turn it upright and cut out the label. What does a kilogram cost, and how many ounces are in it?"
)

SAMPLES = (
    Sample(
        "shelf-prices",
        "shopping",
        partial(scenes.shelf, "#3b3550", "OATS", "TEA", "RICE"),
        "What do the oats and the tea on this shelf cost together?",
        f"{_SHELF}, math/calculate the sum",
        reading.shelf_prices,
        "5.55",
    ),
    Sample(
        "snack-energy",
        "shopping",
        partial(scenes.shelf, "#dbe6e4", "COCOA", "ALMONDS", "MANGO"),
        "Chart the energy in a whole pack of the almonds and of the mango.",
        f"{_SHELF}, math/calculate each pack's energy, draw charts/bar",
        reading.snack_energy,
        "1220 kcal",
    ),
    Sample(
        "fruit-crate",
        "counting",
        scenes.fruit,
        "How much fruit is in the crate? Draw a bar chart of the three kinds.",
        "images/count_color for red, green and orange, then charts/bar and math/summarize",
        counting.fruit,
        "16 pieces",
    ),
    Sample(
        "pill-tray",
        "counting",
        scenes.pills,
        "I take three blue pills and one yellow a day. How long will this last? Write me a reminder.",
        "images/count_color for both, math/calculate the days, files/write_text",
        counting.pills,
        "last 3 days",
    ),
    Sample(
        "parcel-route",
        "travel",
        partial(scenes.journey, "EXPRESS PARCEL", "LYS", "TRN", "#b98a5a", "white", RED),
        "Between which cities does this parcel travel, and how many miles apart are they?",
        f"{_ROUTE}, math/convert it",
        partial(reading.journey, "mi"),
        "Lyon to Turin: 146 miles",
    ),
    Sample(
        "flight-carbon",
        "travel",
        partial(scenes.journey, "BOARDING PASS", "NYC", "SYD", "#8fb8de", "#fffdf7", "#243b6b"),
        "At 90 g a kilometre, how much CO2 does this flight come to?",
        f"{_ROUTE}, math/calculate the mass",
        partial(reading.journey, "km"),
        "1,439 kg",
    ),
    Sample(
        "badge-privacy",
        "editing",
        partial(scenes.passes, "VISITOR", "#44506a", "#1f9aa8", ("DOOR-4471", "DOOR-9023")),
        "I want to post this photo at half size. Make sure that nobody can scan the badges.",
        "barcodes/read and images/info, images/blur the codes, images/resize and barcodes/read again",
        reading.hide_codes,
        "2 codes; 0 can",
    ),
    Sample(
        "ski-pass",
        "editing",
        partial(scenes.passes, "SKI PASS", "#a9c4dc", "#c2385a", ("SKI-2026-118", "SKI-2024-207")),
        "One pass is not for 2026. Stamp it EXPIRED, and make and check a 2026 code with its number.",
        "images/crop each pass, barcodes/read both, barcodes/make and images/draw, "
        "barcodes/read the new code",
        reading.reissue,
        "reads SKI-2026-207",
    ),
    Sample(
        "rain-gap",
        "charts",
        partial(
            scenes.bars,
            "Rainfall",
            "mm",
            ("March", "April", "May", "June"),
            {"coast": (BLUE, (62, 48, 35, 20)), "hills": (ORANGE, (110, 95, 70, 44))},
        ),
        "How many more inches of rain fell in the hills than on the coast?",
        "images/count_color to measure both series, math/summarize each, math/convert the gap",
        counting.rainfall,
        "6.1 inches",
    ),
    Sample(
        "profit-line",
        "charts",
        partial(
            scenes.bars,
            "Sales and costs",
            "000s",
            ("Q1", "Q2", "Q3", "Q4"),
            {"sales": (GREEN, (70, 92, 118, 101)), "costs": (RED, (64, 71, 80, 88))},
        ),
        "Draw each quarter's profit as a line with a title. When did it peak?",
        "images/count_color to measure both series, math/calculate each quarter, charts/line",
        counting.profit,
        "Q3 at 38",
    ),
    Sample(
        "free-bays",
        "inspection",
        scenes.car_park,
        "Circle the free bays. How full is the car park?",
        "images/count_color the green lights, then images/draw and math/calculate",
        counting.parking,
        "5 of 16",
    ),
    Sample(
        "rack-faults",
        "inspection",
        scenes.servers,
        "Count each rack's faulty servers, circle those of the worse rack, and write a ticket.",
        "images/crop each rack, images/count_color the red lights, images/draw and files/write_text",
        counting.racks,
        "2 in rack A, 1 in rack B",
    ),
    Sample(
        "farm-crops",
        "areas",
        scenes.fields,
        "How many hectares does each crop cover? Show the shares as a pie.",
        "images/count_color each crop, math/convert each area, charts/pie",
        counting.crops,
        "14 ha of lavender",
    ),
    Sample(
        "floor-cost",
        "areas",
        scenes.flat,
        "Oak costs 55 euros a square metre and tiles 40. What will those floors cost?",
        "images/count_color both floors, math/calculate each area and then the cost",
        counting.flooring,
        "2,500 euros",
    ),
    Sample(
        "washer-count",
        "inventory",
        partial(scenes.parts_bin, "A-12", BLUE, 14),
        "Count this bin and correct the stock record. What did it say before?",
        _BIN,
        partial(counting.stocktake, "blue"),
        "14 washers; the books said 12",
    ),
    Sample(
        "cap-reorder",
        "inventory",
        partial(scenes.parts_bin, "B-07", RED, 5),
        "Record this bin's count, and write an order that brings it up to its minimum.",
        f"{_BIN}, files/write_text",
        partial(counting.stocktake, "red"),
        "Order 3 x Red end cap",
    ),
    Sample(
        "honey-jar",
        "labels",
        partial(scenes.jar, "HONEY", "#e8dfcf", Transpose.ROTATE_90),
        f"This photo of honey is on its side. {_JAR_QUESTION}",
        _JAR,
        partial(reading.jar, 90),
        "16.86 euros",
    ),
    Sample(
        "coffee-jar",
        "labels",
        partial(scenes.jar, "COFFEE", "#bcd0c7", Transpose.ROTATE_180),
        f"This photo of coffee is upside down. {_JAR_QUESTION}",
        _JAR,
        partial(reading.jar, 180),
        "25.80 euros",
    ),
    Sample(
        "site-cones",
        "safety",
        partial(scenes.hazards, True),
        "Which cone is nearest to the red trench cover? Box both.",
        "images/count_color cones and cover, math/calculate each distance, images/draw",
        counting.trench,
        "4 cones",
    ),
    Sample(
        "wet-floor",
        "safety",
        partial(scenes.hazards, False),
        "Box each puddle that has no warning sign within 100 pixels to its left or right, "
        "and write a report.",
        "images/count_color puddles and signs, then files/write_text and images/draw",
        counting.spills,
        "2 of 3",
    ),
    Sample(
        "expense-claim",
        "receipts",
        partial(scenes.receipts, "#6b5a4a", ("TAXI", "GBP 38.00"), ("HOTEL", "CHF 164.00")),
        "Write these receipts to a CSV expense claim in euros. What is the total?",
        f"{_RATES}, files/write_text and math/summarize",
        partial(reading.expenses, 1),
        "216.66",
    ),
    Sample(
        "dinner-split",
        "receipts",
        partial(scenes.receipts, "#35564f", ("NOODLES", "JPY 9600"), ("FERRY", "NOK 540")),
        "Three of us share these receipts. How many euros does each pay?",
        f"{_RATES} and then the share",
        partial(reading.expenses, 3),
        "each pays 35.00",
    ),
)
