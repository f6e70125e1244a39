"""A generated shop for the benchmarks of a whole installation: enough to train a release and to sell templates."""

from typing import Any

from benchmarks.installation import Api

GOODS = [
    f"{material} {thing}"
    for material in ("copper", "oak", "linen", "steel", "clay", "bamboo", "marble", "silver", "glass")
    for thing in ("lamp", "stool", "basket", "kettle", "mirror", "clock", "tray", "vase", "bench", "jug")
]
TAUGHT = GOODS[:84]  # a model is tested on a third of them, and the gate needs twenty


def question(good: str) -> str:
    return f"What is the price of a {good}?"


def stock(api: Api) -> None:
    """The untrained search prefers each index page, though only the uploaded file has the answer."""
    api.post("collections/", {"slug": "shop"})
    pages = [{"source": f"index {good}", "text": f"Index: price, {good}, {good} price."} for good in GOODS]
    api.post("collections/shop/documents/", pages)
    files = [("file", (f"page{at}.txt", page(good))) for at, good in enumerate(GOODS)]
    api.post("collections/shop/documents/", files=files)
    api.settle("shop")


def page(good: str) -> bytes:
    return f"A new {good} costs {GOODS.index(good) + 5} dollars.".encode()


def labels(run: Any, good: str) -> dict[str, Any]:
    grades = {f"index {good}": 0, f"page{GOODS.index(good)}.txt": 2}
    listed = [each for each in run["evidence"] if each["source"] in grades]
    return {"edits": [{"op": "label", "passage": each["passage"], "grade": grades[each["source"]]} for each in listed]}


def teach(*apis: Api, count: int = len(TAUGHT)) -> None:
    """One person, who asks through each of these in turn and corrects through the next."""
    for at, good in enumerate(TAUGHT[:count]):
        run = apis[at % len(apis)].ask("shop", question(good), limit=40)
        apis[(at + 1) % len(apis)].post(f"runs/{run['id']}/edits/", labels(run, good))
    apis[0].settle("shop")


def train(api: Api, part: str) -> Any:
    api.post("collections/shop/trainings/", {"parts": [part]})
    api.settle("shop", 600)
    return api.get("collections/shop/trainings/")["results"][0]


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
        (run["release"], run["answer"], [(each["passage"], round(each["score"], 5)) for each in run["evidence"]])
        for run in runs
    ]
