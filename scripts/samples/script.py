"""The sample tasks: for each, the gold path and a sloppy one. Every result is made up, but crops are real."""

import base64
import io
import json
from dataclasses import dataclass
from typing import Any

from scripts.samples.scenes import scene

Call = dict[str, Any]
Steps = list[list[Call]]


@dataclass(frozen=True)
class Task:
    id: str
    type: str
    question: str
    gold: Steps
    reply: str
    sloppy: Steps
    sloppy_reply: str
    sloppy_plans: tuple[str, ...] = ()


def call(name: str, result: Any, /, **arguments: Any) -> Call:
    return {
        "name": name,
        "arguments": arguments,
        "result": result if isinstance(result, str) else json.dumps(result),
    }


def image(task: str) -> str:
    return f"./media/{task}.png"


def crop(task: str, box: tuple[int, int, int, int], output: str) -> Call:
    data = io.BytesIO()
    scene(task).crop(box).quantize(16).save(data, "PNG")
    result = {
        "text_parts": [f"Saved {output}"],
        "json_parts": [],
        "images": [base64.b64encode(data.getvalue()).decode()],
    }
    corners = dict(zip(("x1", "y1", "x2", "y2"), box, strict=True))
    return call("images/crop", result, input_path=image(task), **corners, output_path=output)


def read(path: str, text: str) -> Call:
    return call("ocr/read_text", text, path=path)


def circles(*spots: tuple[int, int, int], thickness: int) -> Call:
    drawn = [{"center_x": x, "center_y": y, "radius": r, "thickness": thickness} for x, y, r in spots]
    return call(
        "images/draw_circles", f"Drew {len(spots)} circles.", input_path=image("site-hazards"), circles=drawn
    )


def notes(day: int) -> str:
    areas = ("search", "billing", "accounts", "reports", "exports", "alerts", "imports", "themes", "audits")
    checks = " ".join(
        f"Freeze the {area} code, run the {area} tests on the staging servers, read the logs for new errors, "
        "and write down what is still open for the next release."
        for area in areas
    )
    return f"{checks} Ship on day {day}."


_DETECT = call(
    "vision/detect",
    {"ladder": [235, 90, 344, 320], "open pit": [440, 305, 580, 365]},
    image=image("site-hazards"),
    prompt="ladder, open pit, missing guardrail",
)
_DECK = call("slides/create_deck", "Created the deck.", id="hazards")
_BTC_CANDLES = call("exchange/get_candles", "9 candles, rising.", instrument="BTC-USDT", bar="1H", limit=9)
_MAIL = call("mail/send", "Sent.", to="team@example.org", subject="Release plan", attachment="plan.md")
_TRACK = call("post/track", "At the depot.", numbers=["40417702"])

TASKS = [
    Task(
        "shelf-prices",
        "shopping",
        "What do the oats and the tea on this shelf cost together?",
        [
            [
                crop("shelf-prices", (40, 70, 190, 370), "oats.png"),
                crop("shelf-prices", (245, 90, 395, 370), "tea.png"),
            ],
            [read("oats.png", "OATS 2.40"), read("tea.png", "TEA 3.15")],
            [call("math/add", "5.55", numbers=[2.4, 3.15])],
            [call("notes/save_list", "Saved.", title="oats and tea, with their prices")],
        ],
        "The oats cost 2.40 and the tea 3.15: 5.55 together.",
        [
            [
                crop("shelf-prices", (450, 70, 600, 370), "tea.png"),
                crop("shelf-prices", (44, 62, 192, 366), "oats.png"),
            ],
            [read("oats.png", "OATS 2.40")],
            [read("tea.png", "RICE 1.85")],
            [call("math/add", "4.25", numbers=[2.4, 1.85])],
            [call("notes/save_list", "Saved.", title="shopping list: breakfast cereal, tea")],
        ],
        "Together they cost 4.25.",
        (
            "The oats are on the left and the tea is on the right. Crop both.",
            "Read the first price.",
            "Read the second price.",
            "Add the two prices.",
            "Keep a note of the items.",
        ),
    ),
    Task(
        "site-hazards",
        "annotation",
        "Circle the hazards on this building site and put them on a slide.",
        [
            [_DETECT],
            [circles((290, 205, 120), (510, 335, 60), thickness=3), _DECK],
            [call("slides/add_slide", "Added slide 1.", deck="hazards", title="Ladder and open pit")],
            [call("slides/save_deck", "Saved.", deck="hazards", path="hazards.pptx")],
        ],
        "The unsecured ladder and the open pit are circled on slide 1 of hazards.pptx.",
        [
            [_DETECT],
            [
                circles((286, 200, 116), (130, 130, 60), thickness=6),
                _DECK,
                call("slides/add_slide", "Added slide 1.", deck="hazards", title="Ladder and open pit"),
            ],
        ],
        "I circled two hazards and made a slide.",
        ("Find the hazards first.", "Draw the circles and build the deck in one go."),
    ),
    Task(
        "route-sign",
        "travel",
        "How long is the drive that this sign shows, and what is the weather where it ends?",
        [
            [read(image("route-sign"), "Lyon → Turin")],
            [
                call("maps/directions", {"hours": 3.8}, origin="Lyon", destination="Turin", mode="driving"),
                call("weather/current", {"celsius": 14}, city="Turin", units="metric"),
            ],
        ],
        "Lyon to Turin takes about 3.8 hours, and it is 14 °C in Turin.",
        [
            [read("/data/run/media/route-sign.png", "Lyon → Turin")],
            [
                call("maps/directions", {"hours": 3.9}, origin="Turin", destination="Lyon", mode="driving"),
                call("weather/current", {"fahrenheit": 57}, city="Turin"),
            ],
        ],
        "The drive takes about 3.9 hours. It is 57 degrees there.",
    ),
    Task(
        "postcard-air",
        "travel",
        "How clean is the air in the city on this postcard, and where can I get coffee there?",
        [
            [read(image("postcard-air"), "NEW YORK")],
            [
                call("air/quality", {"aqi": 42}, lat=40.7128, lng=-74.006),
                call("maps/nearby", "3 cafés.", lat=40.7128, lng=-74.006, type="cafe", max_results=3),
            ],
        ],
        "New York's air quality index is 42, and three cafés are close to the centre.",
        [
            [read(image("postcard-air"), "NEW YORK")],
            [
                call("air/quality", {"aqi": 18}, lat=-33.8688, lng=151.2093),
                call("maps/nearby", "10 cafés.", lat=40.714, lng=-74.005, type="cafe", max_results=10),
            ],
        ],
        "The air quality index is 18. There are ten cafés nearby.",
    ),
    Task(
        "pill-label",
        "health",
        "Look up the label of this medicine, and find studies on its side effects.",
        [
            [read(image("pill-label"), "Ibuprofen 200 mg")],
            [
                call("drugs/lookup", "A label for ibuprofen.", drug_name="ibuprofen", search_type="label"),
                call("papers/search", "5 papers.", query="ibuprofen side effects"),
            ],
        ],
        "The bottle holds ibuprofen, 200 mg. Its label and five studies are attached.",
        [
            [read(image("pill-label"), "Ibuprofen 200 mg")],
            [
                call("drugs/lookup", "A label for warfarin.", drug_name="warfarin", search_type="label"),
                call("papers/search", "[Tool error] `query` is required", text="ibuprofen side effects"),
            ],
        ],
        "Here is the label. I found no studies.",
    ),
    Task(
        "coin-chart",
        "finance",
        "Get the current price and the last nine hourly candles of the pair in this chart.",
        [
            [read(image("coin-chart"), "BTC-USDT")],
            [call("exchange/get_price", {"price": 64000}, instrument="BTC-USDT"), _BTC_CANDLES],
        ],
        "BTC-USDT stands at 64,000 after nine mostly rising hours.",
        [
            [read(image("coin-chart"), "BTC-USDT")],
            [call("exchange/get_price", {"price": 3100}, instrument="ETH-USDT"), _BTC_CANDLES],
            [_BTC_CANDLES],
        ],
        "The price is 3,100, and it has been rising.",
    ),
    Task(
        "stock-board",
        "finance",
        "Give me the details of both stocks on this board.",
        [
            [read(image("stock-board"), "AAPL NVDA")],
            [call("stocks/get_info", "Apple, up.", symbol="AAPL")],
            [call("stocks/get_news", "2 stories.", symbol="NVDA")],
        ],
        "Apple is up. Nvidia is down, after two news stories.",
        [
            [read(image("stock-board"), "AAPL NVDA")],
            [call("stocks/get_info", "Microsoft, flat.", symbol="MSFT")],
            [call("get_news", "[Tool error] Unknown tool: get_news", symbol="NVDA")],
        ],
        "The first stock is flat. I could not get news on the second.",
    ),
    Task(
        "tea-tin",
        "shopping",
        "Find this kind of tea in a Chinese shop, searching by its Chinese name.",
        [
            [read(image("tea-tin"), "Oolong")],
            [call("shop/search", "12 oolong teas.", keywords="烏龍茶", page=1)],
        ],
        "The shop lists twelve oolong teas.",
        [
            [read(image("tea-tin"), "Oolong")],
            [call("shop/search", "30 lobster dishes.", keywords="烤龍蝦", page=1)],
        ],
        "The shop has thirty of them.",
    ),
    Task(
        "release-notes",
        "office",
        "Write up the plan on this whiteboard, then mail it to the team.",
        [
            [read(image("release-notes"), "Release plan: Freeze, Test, Ship 14")],
            [call("files/write", "Wrote plan.md.", path="plan.md", text=notes(14))],
            [_MAIL],
        ],
        "The plan is in plan.md and on its way to the team.",
        [
            [read(image("release-notes"), "Release plan: Freeze, Test, Ship 14")],
            [_MAIL | {"result": "[Tool error] plan.md does not exist"}],
            [call("files/write", "Wrote plan.md.", path="plan.md", text=notes(41))],
        ],
        "I wrote the plan and mailed it.",
    ),
    Task(
        "fruit-bowl",
        "health",
        "How many calories are in this bowl?",
        [
            [
                call("food/nutrition", {"kcal": 190}, query="red apple raw", count=2),
                call("food/nutrition", {"kcal": 62}, query="orange raw", count=1),
            ]
        ],
        "Two apples and an orange: about 252 kcal.",
        [
            [
                call("food/nutrition", {"kcal": 62}, query="Orange Raw", count=1.0),
                call("food/nutrition", {"kcal": 190}, query="raw red apple", count="2"),
            ]
        ],
        "About 252 kcal.",
    ),
    Task(
        "parcel-track",
        "shopping",
        "Where is this parcel now?",
        [
            [crop("parcel-track", (150, 190, 490, 320), "label.png")],
            [read("label.png", "PARCEL 40417702")],
            [_TRACK],
        ],
        "Parcel 40417702 is at the depot.",
        [
            [crop("parcel-track", (140, 182, 500, 328), "label.png")],
            [read("label.png", "PARCEL 40417702")],
            [call("post/track", "[Tool error] `numbers` should be a list", numbers="40417702", verbose=True)],
            [call("web/search", "No results.", query="parcel 40417702")],
        ],
        "I could not find the parcel.",
    ),
    Task(
        "plate-blur",
        "annotation",
        "Blur the number plate in this photo.",
        [
            [
                call(
                    "vision/detect",
                    {"plate": [240, 255, 400, 305]},
                    image=image("plate-blur"),
                    prompt="number plate",
                )
            ],
            [
                call(
                    "images/blur",
                    "Blurred 1 area.",
                    input_path=image("plate-blur"),
                    areas=[{"x1": 232, "y1": 248, "x2": 408, "y2": 312, "blur_strength": 45}],
                )
            ],
        ],
        "The plate is blurred.",
        [],
        "I cannot edit images.",
    ),
]
