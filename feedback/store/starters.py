"""The templates that come with Whetstone: five, each in English and in Chinese."""

from collections.abc import Sequence

from django.db import transaction

from feedback.models import Template
from feedback.schemas.template_spec import TemplateSpec, steps_of
from feedback.store import authoring


def _starter(title: str, description: str, tag: str, patterns: Sequence[str], searches: Sequence[str]) -> TemplateSpec:
    steps = (*steps_of(searches), {"op": "style", "format": "bullets"})
    return TemplateSpec(title, tuple(patterns), steps, description, (tag,))


STARTERS = {
    "comparison": _starter(
        "Comparison",
        "Looks up the same point for each of two things, and lists what it finds.",
        "comparison",
        [
            "compare {a} and {b} on {point}",
            "compare the {point} of {a} and {b}",
            "how do {a} and {b} differ in {point}",
        ],
        ["{a} {point}", "{b} {point}"],
    ),
    "timeline": _starter(
        "Timeline",
        "Looks for how something began, how it changed and where it stands.",
        "history",
        [
            "timeline of {subject}",
            "history of {subject}",
            "what is the history of {subject}",
            "give me a timeline of {subject}",
        ],
        ["{subject} began founded started", "{subject} later changed became", "{subject} now today ended"],
    ),
    "fact-check": _starter(
        "Fact check",
        "Looks for what supports a claim, and then for what speaks against it.",
        "fact check",
        ["is it true that {claim}", "fact check {claim}", "verify that {claim}"],
        ["{claim}", "{claim} not false incorrect however"],
    ),
    "pros-and-cons": _starter(
        "Pros and cons",
        "Searches for the good and the bad apart, so that neither crowds out the other.",
        "decision",
        [
            "pros and cons of {subject}",
            "what are the pros and cons of {subject}",
            "advantages and disadvantages of {subject}",
        ],
        ["{subject} advantages benefits", "{subject} disadvantages problems risks"],
    ),
    "how-to": _starter(
        "How to, with the catches",
        "Adds what you need beforehand, and what can go wrong.",
        "how-to",
        [
            "steps to {task}",
            "what are the steps to {task}",
            "walk me through how to {task}",
            "how to {task}",
            "how do I {task}",
        ],
        ["how to {task}", "{task} requirements before", "{task} errors limits"],
    ),
    "comparison-zh": _starter(
        "对比",
        "就同一个方面分别查找两个对象，并列出结果。",
        "对比",
        ["比较{a}和{b}的{point}", "对比{a}和{b}的{point}", "{a}和{b}的{point}有什么区别"],
        ["{a}的{point}", "{b}的{point}"],
    ),
    "timeline-zh": _starter(
        "时间线",
        "查找一件事如何开始、如何变化、现状如何。",
        "历史",
        ["{subject}的时间线", "{subject}的历史", "{subject}的发展历程", "{subject}的历史是什么"],
        ["{subject} 成立 创建 始于", "{subject} 后来 改为", "{subject} 目前 现在"],
    ),
    "fact-check-zh": _starter(
        "事实核查",
        "先找支持一个说法的内容，再找与它相反的内容。",
        "核查",
        ["{claim}是真的吗", "核实{claim}"],
        ["{claim}", "{claim} 不实 错误 并非"],
    ),
    "pros-and-cons-zh": _starter(
        "优缺点",
        "分别检索好处和坏处，以免一方挤掉另一方。",
        "决策",
        [
            "{subject}的优缺点",
            "{subject}有什么优缺点",
            "{subject}的利弊",
            "{subject}的优缺点是什么",
            "{subject}有哪些优缺点",
        ],
        ["{subject} 优点 好处", "{subject} 缺点 问题 风险"],
    ),
    "how-to-zh": _starter(
        "步骤与注意事项",
        "补充事先需要什么，以及哪里可能出错。",
        "步骤",
        ["{task}的步骤", "{task}的步骤是什么", "{task}有哪些步骤"],
        ["如何{task}", "{task} 条件 需要", "{task} 注意 限制"],
    ),
}


@transaction.atomic
def install() -> None:
    """After each migration. One that has changed gets a new version."""
    current = {
        template.starter: template for template in Template.objects.exclude(starter=None).select_related("published")
    }
    for name, spec in reversed(STARTERS.items()):  # the store lists the newest first
        template = current.get(name) or Template.objects.create(starter=name, visibility=Template.Visibility.EVERYONE)
        if not (template.published and template.published.spec == spec):
            template.published = authoring.add_version(template, spec)
            template.save(update_fields=["published"])
            template.versions.update(audience=Template.Visibility.EVERYONE)
