"""Words that say nothing about a text's subject."""

ENGLISH = frozenset(
    """a about all also am an and any are as at be been being both but by can could did do does doing for from had has
    have having he her here hers him his how i if in into is it its me my of on or our ours s shall she should so some
    such t than that the their theirs them then there these they this those to us very was we were what when where
    whether which while who whom whose why will with would you your yours""".split()
)

# Longest first, so that a pattern built from them takes the whole word.
CHINESE_QUESTION_WORDS = tuple(
    """什么时候 什麼時候 为什么 為什麼 怎么样 怎麼樣 什么样 有没有 是不是 请问 請問 什么 什麼 怎么 怎麼 怎样 如何
    哪里 哪裡 哪儿 哪些 哪个 哪一 多少 是否 为何 何时 何处 哪 谁 誰 吗 嗎 呢""".split()
)
