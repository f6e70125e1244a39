"""Word classes: the words that frame a question, as against those that say what it is about."""

import re
from typing import Literal

WordClass = Literal[
    "determiner", "conjunction", "preposition", "interrogative", "function", "light", "content", "slot", "break"
]

_LISTED: dict[WordClass, str] = {
    "determiner": """a an the my our your their his her its this these those any some each every both either 这个
        那个 这款 这种 每""",
    "conjunction": "and or vs versus than nor & 和 跟 与 同 及 以及 或 或者 还是 比",
    "preposition": """about across after against alongside among around as at before behind between by concerning
        during for from in inside into near of off on onto out over per re regarding since through till to towards
        under until up via with within without 的 在 从 到 给 对 把 由 往 向 于 关于 对于 按 被 为 归 至 自 针对
        有关""",
    "interrogative": """what whats which who whos whom whose when whens where wheres why how hows whether 什么 啥
        哪 哪个 哪些 哪里 哪儿 哪位 哪种 哪家 哪款 哪边 哪天 谁 怎么 怎样 怎么样 怎么办 咋 咋办 咋样 如何 多少
        多少钱 多久 多长 多长时间 多大 几 几天 几点 几个 何时 为什么 为啥 为何 因何 是否 是不是 有没有 能不能 能否
        可不可以 要不要""",
    "function": """am is are was were be been being do does did doing done have has had having can could may might
        must shall should will would i im id ive me we us you he she it they them there theres here one ones s d m
        re ll ve t not no cant dont doesnt isnt wont didnt if that then so but because also too just still ever
        even again already yet now currently today please pls plz thanks hi hey hello ok okay anyone anybody
        someone somebody anything something more most less least much many very really exactly actually roughly
        approximately usually normally typically originally generally overall rather instead else u ur quick
        quickly ago soon 是 有 了 吗 么 嘛 呢 吧 啊 呀 啦 哈 不 没 没有 我 我们 咱们 咱 你 您 你们 他 她 它 他们
        大家 这 那 这边 那边 这里 个 些 一些 点 一点 点儿 一下 下 上 里 中 内 时 后 前 之间 之前 之后 以后 的话 得
        地 着 过 会 能 可以 可 要 该 应该 应 需要 需 必须 想 还 也 都 就 才 又 再 更 最 很 比较 到底 究竟 大概 大约
        一般 通常 一共 总共 现在 目前 请 请问 麻烦 谢谢 你好 您好 如果 要是 万一 假如 来 去 让 方面 来说 具体 已经
        分别 可能 想要 每隔""",
    "light": """get gets got getting go goes going make makes made take takes need needs needed want wants wanted
        know knows tell show give gives explain describe list find look looking see say says think wonder wondering
        curious ask help use using used let like come comes put keep pick choose mean means happen happens work
        works try trying supposed allowed able possible way ways thing things option options choice kind sort info
        information details question person people idea terms compared comparing comparison better best right good
        long often times two steps process exist reason summarise summarize 问 问问 问下 知道 了解 告诉 帮 帮忙
        帮我 看 看看 说 说说 讲 讲讲 介绍 解释 说明 查 找 用 使用 做 弄 搞 办 买 选 算 进行 操作 处理 相比 对比
        问题 事 事情 情况 东西 地方 时候 时间 人 方法 办法 步骤 流程 好 多 一 一个 两个 原因 导致 列出 总结 推荐
        建议 合适""",
}
_CLASSES = {word: name for name, listed in _LISTED.items() for word in listed.split()}
# By the first letter of a Chinese word's part of speech.
_TAGGED: dict[str, WordClass] = {"p": "preposition", **dict.fromkeys("cdruye", "function")}
# English words that a question more often has as a verb than in the name of a thing.
VERBS = """accept add afford agree allow answer appear apply arrange arrive attend avoid become begin believe belong
    borrow break bring build buy call carry catch cause change charge check claim close collect compare complete
    confirm connect consider contact contain continue cost count cover create cut deal decide deliver depend differ do
    drop earn enable end enter expect expire fail fall feel fill finish fit fix follow forget grab hand handle head
    hear hold include install involve join last launch lead learn let live locate log lose manage meet miss move name
    obtain offer open own pay perform permit play prefer prepare provide raise reach read receive recommend remain
    remember remove renew replace report request require return run save scrap sell send serve set share ship sign sit
    speak spend stack stand start stay stop submit suggest suit switch talk teach turn understand visit wait walk win
    write""".split()
COMPARATIVE = ("than", "比")  # the conjunctions whose sides cannot change places
NEGATIONS = frozenset("not t never cant dont doesnt isnt wont didnt without 不 不能 不是 无法".split())
# In words that are joined by spaces.
ANSWER_KINDS = {
    kind: re.compile(words)
    for kind, words in {
        "person": r"\b(?:whos?|whom|whose|(?:which|what) (?:person|team))\b|谁|哪 ?位|哪个 (?:人|部门)",
        "time": r"\b(?:whens?|(?:what|which) (?:time|date|day|month|year))\b"
        r"|何时|几 ?[点号月]|(?:什么|啥) ?时|哪 ?一? ?[天年]",
        "place": r"\b(?:wheres?|(?:what|which) (?:place|city|town))\b|哪里|哪儿|何地|在 ?哪(?!个)|(?:什么|啥) 地方",
        "reason": r"\b(?:why|reasons?|how come)\b|为什么|为啥|为何|原因",
        "amount": r"\bhow (?:many|much|big|large)\b|多少(?! ?天)|多大|几(?! ?[点号月天])",
        "duration": r"\bhow (?:long|often|soon|many (?:days|weeks|months))\b|多久|多长|几 ?天|多少 ?天",
        "method": r"\b(?:how (?:do|can|to|should|would)|steps|way to)\b|怎么(?!样)|怎样|如何|咋|步骤",
    }.items()
}


def word_class(word: str, tag: str = "") -> WordClass:
    """Of a word in lower case. A lone character that is not listed may be part of any name."""
    return _CLASSES.get(word) or (_TAGGED.get(tag[:1], "content") if len(word) > 1 else "content")
