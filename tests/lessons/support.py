"""Builds memories, and failures to learn from."""

import json

from PIL import Image

from inspector.align.encoders.choice import choose_encoder
from inspector.core.settings import LessonSettings
from inspector.lessons.lesson import Lesson, LessonSource
from inspector.lessons.memory import Memory
from inspector.lessons.retrieval.embedder import Embedder
from inspector.lessons.retrieval.retriever import LessonRetriever
from inspector.lessons.stored_image import StoredImage
from tests.support import ROOT, call, record, write

IMAGES = ROOT / "tasks" / "images"
GOLD = ROOT / "tasks" / "gold.jsonl"
SLOPPY = ROOT / "sample_runs" / "scripted-sloppy.jsonl"


def refuse(warning):
    raise AssertionError(warning)


EMBEDDER = Embedder(choose_encoder(), refuse)


def snapshot(name):
    return StoredImage.of(Image.open(IMAGES / f"{name}.png"))


def library(folder, **settings):
    return LessonRetriever(Memory(folder), EMBEDDER, LessonSettings(**settings))


def remember(folder, guideline, task="old", question="", image=None, regions=()):
    """A visual lesson if there is an image, else a logical one."""
    source = LessonSource(
        task, question, "run", guideline=guideline, picture=image.digest if image else "", regions=regions
    )
    with Memory(folder).changing() as contents:
        if image:
            contents.add_picture(image.digest, image.png)
        return contents.add(
            Lesson("", "visual" if image else "logical", guideline, "2026", sources=(source,))
        )


def failures(folder, count, reply="", **fields):
    """A run in which task `tN` skips the tool `s/toolN`."""
    fields = [{"id": f"t{n}", "question": f"Question {n}?", **fields} for n in range(count)]
    write(
        folder / "gold.jsonl",
        *(
            record(call("s/start"), call(f"s/tool{n}"), final_reply=reply, demands={"calls": "all"}, **f)
            for n, f in enumerate(fields)
        ),
    )
    return write(folder / "run.jsonl", *(record(call("s/start"), **one) for one in fields))


def said(visual=None, logical=None, **more):
    """A model's attribution."""
    streams = {"visual": visual, "logical": logical}
    found = {name: {"guideline": one} if isinstance(one, str) else one for name, one in streams.items()}
    return f"Here it is:\n```json\n{json.dumps(found | more)}\n```"
