"""A generated shop for the benchmarks of a whole installation: enough to train a release and to sell templates."""

from typing import Any

from benchmarks.installation import Api, Installation

GOODS = [
    f"{material} {thing}"
    for material in ("tin", "oak", "clay", "glass")
    for thing in ("lamp", "stool", "basket", "kettle", "mirror", "clock", "tray", "vase", "bench", "jug")
]
TAUGHT = GOODS[:32]


def question(good: str) -> str:
    return f"What is the price of a {good}?"


def stock(api: Api) -> None:
    """The untrained search prefers each index page, though only the uploaded file has the answer."""
    api.call("PATCH", "agent/", {"enabled": False})  # or its reviews would change answers between two readings
    api.post("collections/", {"slug": "shop"})
    pages = [{"source": f"index {good}", "text": f"Price, {good}, {good} price."} for good in GOODS]
    api.post("collections/shop/documents/", pages)
    files = [("file", (f"page{at}.txt", page(good))) for at, good in enumerate(GOODS)]
    api.post("collections/shop/documents/", files=files)
    api.settle("shop")


def page(good: str) -> bytes:
    return f"A new {good} costs {GOODS.index(good) + 5} dollars.".encode()


def labels(run: Any, good: str) -> dict[str, Any]:
    grades = {f"index {good}": 0, f"page{GOODS.index(good)}.txt": 2}
    listed = [item for item in run["evidence"] if item["source"] in grades]
    return {"edits": [{"op": "label", "passage": item["passage"], "grade": grades[item["source"]]} for item in listed]}


def teach(*apis: Api) -> None:
    """One person, who asks through each of these in turn and corrects through the next."""
    for at, good in enumerate(TAUGHT):
        run = apis[at % len(apis)].ask("shop", question(good), limit=40)
        apis[(at + 1) % len(apis)].post(f"runs/{run['id']}/edits/", labels(run, good))
    apis[0].settle("shop")


def tune(machine: Installation) -> None:
    """Add a tuned model to the live release."""
    machine.output("shell", "-v", "0", "-c", "from benchmarks.ungated import release; release()")


def publish(api: Api, number: int, price: int) -> str:
    """A template for sale. Gives its path."""
    steps = [{"op": "add_subquery", "text": "{a} costs dollars"}]
    template = {"format": 1, "title": f"Costs {number}", "patterns": [f"tariff {number} for {{a}}"], "steps": steps}
    path = f"templates/{api.post('templates/', template)['id']}/"
    api.call("PUT", f"{path}publication/", {"visibility": "everyone", "price": price, "version": 1})
    return path


def answers(api: Api) -> list[Any]:
    """Private searches at each depth, for goods with and without feedback."""
    runs = [
        api.ask("shop", question(good), depth=depth, learn=False)
        for good in GOODS[-10:-2]
        for depth in ("fast", "auto", "deep")
    ]
    return [
        (run["release"], run["answer"], [(item["passage"], round(item["score"], 5)) for item in run["evidence"]])
        for run in runs
    ]
