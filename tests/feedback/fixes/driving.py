from tests.feedback.driving import edited, on, run_of

WIFI = "What is the guest wifi password?"
REWORDED = "whats the wifi password for guests"


def answered_from(run):
    sources = {item["passage"]: item["source"] for item in run["evidence"]}
    cited = [citation["passage"] for sentence in run["answer"]["sentences"] for citation in sentence["citations"]]
    return sources[cited[0]] if cited else None


def corrected(api, op="pin", source="visitors", question=WIFI, **fields):
    run = run_of(api, question)
    return edited(api, run, on(run, source, op, **fields))


def written(api, text, *sources, question=WIFI):
    run = run_of(api, question)
    passages = [on(run, source, "")["passage"] for source in sources]
    return edited(api, run, {"op": "write_answer", "text": text, "passages": passages})


def answer(api, question=WIFI, **fields):
    return run_of(api, question, **fields)["answer"]
