"""Writes the built-in dialogue domains and the sample catalogue. Every entry is invented.

Each domain has about the size and skew of a benchmark's. As there, the rules list values that no
row has, which users can still ask for and be misheard as. Run: python tools/make_domains.py
"""

import csv
import json
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from random import Random

FOLDER = Path(__file__).parents[1] / "scme_tf" / "dialogue" / "domain" / "built_in"
SAMPLE = Path(__file__).parents[1] / "examples" / "products.csv"
MISSING = "not available"
PRICE_RANGES = ["moderate", "cheap", "expensive"]

Row = dict[str, str]
Values = dict[str, list[str]]


def words(text: str) -> list[str]:
    return text.split(", ")


COLOURS = words("amber, blue, copper, golden, green, little, old, quiet, red, silver, white, wild")
EMBLEMS = words(
    "acorn, anchor, badger, bell, bridge, compass, crown, feather, fox, gate, harp, heron, kettle, "
    "lantern, meadow, mill, oak, orchard, otter, sparrow, thistle, willow"
)
PLACES = words(
    "alder, ash, birch, brook, cedar, clay, elm, fern, flint, hazel, holly, marsh, mill, rose, "
    "stone, thorn"
)


def phrases(rng: Random, count: int, *parts: Sequence[str], joint: str = " ") -> list[str]:
    return rng.sample([joint.join(choice) for choice in product(*parts)], count)


def skewed(rng: Random, values: Sequence[str], skew: float = 1.0) -> str:
    """Picks a value by Zipf's law: early ones are common."""
    return rng.choices(values, [rank**-skew for rank in range(1, len(values) + 1)])[0]


def contact(rng: Random) -> Row:
    return {
        "address": f"{rng.randint(1, 99)} {rng.choice(PLACES)} {rng.choice(['lane', 'road'])}",
        "phone": f"555 01{rng.randrange(100):02}",
        "postcode": f"zq{rng.randint(1, 9)} {rng.randint(10, 99)}",
    }


def cafes(rng: Random) -> tuple[Values, list[Row]]:
    flavours = words(
        "almond, apple, cheese, cherry, chocolate, cinnamon, ginger, honey, lemon, maple, plum, "
        "pumpkin, walnut"
    )
    bakes = words("bagels, buns, cake, pancakes, scones, tarts, waffles")
    values = {
        "area": words("old town, harbour, campus, riverside, uptown"),
        "food": phrases(rng, 91, flavours, bakes),
        "pricerange": PRICE_RANGES,
    }
    rows = [
        {
            "name": f"the {name}",
            "area": skewed(rng, values["area"], 1.6),
            "food": skewed(rng, values["food"][:25]),
            "pricerange": skewed(rng, PRICE_RANGES, 0.7),
            **contact(rng),
            "hours": f"{rng.randint(6, 10)} am to {rng.randint(3, 9)} pm",
            "seating": rng.choice(words("armchairs, a terrace, a garden, shared tables, booths")),
        }
        for name in phrases(rng, 110, COLOURS, EMBLEMS)
    ]
    return values, rows


def hotels(rng: Random) -> tuple[Values, list[Row]]:
    endings = words("bury, dale, field, ford, gate, ham, haven, side, ton, wick")
    moods = words("bright, classic, cosy, grand, modern, plain")
    looks = words(
        "alpine, art deco, baroque, coastal, cottage, gothic, loft, nordic, rustic, tudor"
    )
    values = {
        "allowspets": ["no", "yes"],
        "area": phrases(rng, 155, PLACES, endings, joint=""),
        "decor": phrases(rng, 59, moods, looks),
        "mealplan": words("breakfast, room only, half board, full board"),
        "near": words("station, airport, beach, castle, park, stadium, museum, market, zoo"),
        "pricerange": PRICE_RANGES,
    }
    rows = []
    for name in phrases(rng, 242, COLOURS, EMBLEMS, words("hotel, inn, lodge")):
        row = {"name": name} | {
            "allowspets": skewed(rng, values["allowspets"], 0.5),
            "area": skewed(rng, values["area"][:70], 0.8),
            "decor": skewed(rng, values["decor"], 0.8),
            "mealplan": skewed(rng, values["mealplan"], 1.3),
            "near": skewed(rng, values["near"]),
            "pricerange": skewed(rng, PRICE_RANGES),
            "price": f"{rng.randrange(40, 136)} a night",
            **contact(rng),
        }
        for slot, share in [("near", 0.6), ("decor", 0.08), ("allowspets", 0.04)]:
            if rng.random() < share:
                row[slot] = MISSING
        rows.append(row)
        if rng.random() < 0.12:  # A second meal plan takes a second row.
            others = [plan for plan in values["mealplan"] if plan != row["mealplan"]]
            rows.append(row | {"mealplan": rng.choice(others)})
    return values, rows


def cameras(rng: Random) -> tuple[Values, list[Row]]:
    values = {
        "autofocus": words("basic, fast, tracking"),
        "batterylife": words("average, long, short"),
        "body": words("compact, mirrorless, reflex, bridge"),
        "hasflash": ["yes", "no"],
        "lens": words("standard zoom, wide angle, telephoto, macro, pancake"),
        "pricerange": PRICE_RANGES,
        "resolution": [f"{n} megapixels" for n in (24, 20, 16, 26, 12, 33, 40, 45, 50, 61)],
        "storage": [f"{n} gb" for n in (64, 32, 128, 16, 256, 8, 512)],
        "use": words("travel, family, portraits, sport, video, wildlife, studio"),
        "warranty": words("1 year, 2 years, 5 years"),
        "weightrange": words("medium, light, heavy"),
    }
    # Models of one series share most of their features.
    makers = words("lumora, optara, veltrix, zenmark")
    series = phrases(rng, 14, makers, words("aero, field, nova, pro, scout"))
    typical = {name: {slot: skewed(rng, values[slot]) for slot in values} for name in series}
    rows = []
    for number in rng.sample(range(100, 1000), 123):
        name = skewed(rng, series, 0.5)
        row = {"name": f"{name} {number}"} | {
            slot: skewed(rng, values[slot]) if rng.random() < 0.3 else value
            for slot, value in typical[name].items()
        }
        row |= {
            "price": str(rng.randrange(199, 2999, 50)),
            "colour": rng.choice(words("black, silver, graphite, olive")),
            "screen": rng.choice(words("fixed, tilting, swivelling")),
            "viewfinder": rng.choice(words("optical, electronic, screen only")),
            "video": rng.choice(words("1080p, 4k, 6k, 8k")),
            "burst": f"{rng.randint(3, 30)} frames a second",
            "iso": f"up to {3200 * 2 ** rng.randrange(5)}",
            "weight": f"{rng.randrange(200, 990, 5)} g",
            "size": f"{rng.randint(100, 150)} x {rng.randint(60, 110)} mm",
        }
        rows.append(row)
    return values, rows


def products(rng: Random) -> list[Row]:
    colours = words("Black, Navy, Olive, Red, Écru") + ["Blue, striped"]
    kinds = words("Jacket, Parka, Fleece, Gilet, Anorak")
    return [
        {
            "Name": name.title(),
            "Brand": skewed(rng, words("Fellgate, Norrvik, Tarn & Tor, Vélan"), 0.5),
            "Colour": skewed(rng, colours, 0.7),
            "Size": skewed(rng, words("M, L, S, XL"), 0.5),
            "Price": f"{rng.randrange(39, 240, 10)}.90",
            "Material": rng.choice([*words("Wool, Nylon, Cotton, Down"), ""]),
        }
        for name in phrases(rng, 60, PLACES, kinds)
    ]


def write_table(path: Path, rows: list[Row]) -> None:
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def write(name: str, values: Values, rows: list[Row], also_informable: Sequence[str] = ()) -> None:
    extra = {slot: {row[slot] for row in rows} for slot in ("name", *also_informable)}
    rules = {
        "type": name.lower().removesuffix("s"),
        "system_requestable": list(values),
        "requestable": list(rows[0]),
        "informable": {slot: sorted(known) for slot, known in (values | extra).items()},
    }
    (FOLDER / f"{name}-rules.json").write_text(json.dumps(rules, indent=1) + "\n")
    write_table(FOLDER / f"{name}.csv", rows)


if __name__ == "__main__":
    write("Cafes", *cafes(Random(0)))
    write("Hotels", *hotels(Random(0)), also_informable=["price"])
    write("Cameras", *cameras(Random(0)))
    write_table(SAMPLE, products(Random(0)))
