"""Word classes: the words that frame a question, as against those that say what it is about."""

import re
from typing import Literal

WordClass = Literal[
    "determiner", "conjunction", "preposition", "interrogative", "function", "light", "content", "slot", "break"
]
Sense = Literal["", "act", "aspect", "thing", "party", "time"]

_LISTED: dict[WordClass, str] = {
    "determiner": """a an the my our your their his her its this these those any some each every both either 这个
        那个 这款 这种 每 一份 一张 一台 一款 这份 这台""",
    "conjunction": "and or vs versus than nor & 和 跟 与 同 及 以及 或 或者 还是 比",
    "preposition": """about across after against alongside among around as at before behind between by concerning
        during for from in inside into near of off on onto out over per re regarding since through till to towards
        under until up via with within without 的 在 从 到 给 对 把 由 往 向 于 关于 对于 按 被 为 归 至 自 针对
        有关 将 之 替 用于 作为 通过 根据 依据 按照 至于 除了""",
    "interrogative": """what whats which who whos whom whose when whens where wheres why how hows whether 什么 啥 哪
        哪个 哪些 哪里 哪儿 哪位 哪种 哪家 哪款 哪边 哪天 谁 怎么 怎样 怎么样 怎么办 咋 咋办 咋样 如何 多少 多少钱
        多久 多长 多长时间 多大 几 几天 几点 几个 何时 为什么 为啥 为何 因何 是否 是不是 有没有 能不能 能否 可不可以
        要不要 哪样 哪条 哪年 哪一 何处 何地 几时 几年 几月 几号 几种 几次 几周 几张 几分钟 咋整 怎么回事 咋回事
        行不行 可否 如何是好 多会儿 有多大 有何""",
    "function": """am is are was were be been being do does did doing done have has had having can could may might
        must shall should will would i im id ive me we us you he she it they them there theres here s d m re ll ve t
        not no cant dont doesnt isnt wont didnt if that then so but because also too just still ever even again
        already yet now currently today please pls plz thanks hi hey hello ok okay anyone anybody someone somebody
        anything something more most less least much many very really exactly actually roughly approximately usually
        normally typically originally generally overall rather instead else u ur quick quickly ago soon everything
        everyone those sorry excuse kindly folks guys asap btw fyi lol um hmm thank cheers greetings maybe perhaps
        possibly tomorrow yesterday tonight recently lately nowadays anymore anywhere somewhere basically simply
        properly officially definitely only whenever while 是 有 了 吗 么 嘛 呢 吧 啊 呀 啦 哈 不 没 没有 我 我们
        咱们 咱 你 您 你们 他 她 它 他们 大家 这 那 这边 那边 这里 个 些 一些 点 一点 点儿 一下 里 时 之间 之前 之后
        以后 的话 得 地 着 过 会 能 可以 可 要 该 应该 应 需要 需 必须 想 还 也 都 就 才 又 再 更 最 很 比较 到底
        究竟 大概 大约 一般 通常 一共 总共 现在 目前 请 请问 麻烦 谢谢 你好 您好 如果 要是 万一 假如 来 去 让 方面
        来说 具体 已经 分别 可能 想要 每隔 呗 哦 噢 哇 喔 咯 所 才能 劳驾 不好意思 打扰 打扰一下 求助 求教 求问 请教
        大佬 各位 哈喽 嗨 有人 一般来说 按规定 如此 这么 那么 这样 那样 这块 起来 下来 出来 上去 最近 今年 今天 明天
        昨天 下周 本周 预计 打算 至少 最多 最少 顶多 最晚 最早 最迟 直接 特别 非常 是不是 不能 不了 不可 不用 一定
        还有 还要 只能 就是 都有 会不会 需不需要 用不用 得了 等等 哪怕 咱家 大致 差不多 同时 一起 一块儿 平时 当前
        之内 以内 可行 而言 接下来 然后 上次 上回 那次 这次 下次 当初 最初 原来 以前 从前 后来 如今 至今 能够 应当
        须 尚 仍 已 并 且 而 但 但是 不过 因为 所以 谢 多谢 感谢""",
    "light": """get gets got getting go goes going make makes made take takes need needs needed want wants wanted
        know knows tell show give gives explain describe list find look looking see say says think wonder wondering
        curious ask help use using used let like come comes put keep pick choose mean means happen happens work
        works try trying supposed allowed able possible way ways thing things option options choice kind sort info
        information details question person people idea terms compared comparing comparison better best right good
        long often times two steps process exist reason summarise summarize one ones wondered asking asks asked
        understand hoping checking clue pointers procedure instructions guide step method 下 上 中 内 后 前 问 问问
        问下 知道 了解 告诉 帮 帮忙 帮我 看 看看 说 说说 讲 讲讲 介绍 解释 说明 查 找 用 使用 做 弄 搞 办 买 选 算
        进行 操作 处理 相比 对比 问题 事 事情 情况 东西 地方 时候 时间 人 方法 办法 步骤 流程 好 多 一 一个 两个
        原因 导致 列出 总结 推荐 建议 合适 解释一下 了解一下 介绍一下 说一下 问一下 看一下 查一下 查查 想问 问一问
        弄清楚 搞清楚 清楚 确认 打听 科普 教 教教 告知 梳理 比一比 比比 听说 叫 叫做 指 意思 含义 定义 方式 途径
        教程 求 拿 算是 属于 公司""",
}
_CLASSES = {word: name for name, listed in _LISTED.items() for word in listed.split()}
_GRAMMAR_TAGS = tuple("pcruye")  # first letters of Chinese parts of speech. The dictionary gives some nouns these too
# What is done with a thing, what is asked about it, and the nouns that end its name.
_SENSES: dict[Sense, str] = {
    "act": """accept activate add afford agree allow announce appear apply approve arrange arrive assign attend
        avoid become begin began believe belong borrow bought bring brought built buy calculate cancel carry choose
        come coming commit compare complete configure confirm connect consider consist contain continue cover create
        decide delete deliver depend describe determine differ disable earn eligible enable enrol enroll enter
        entitled exceed expect expire fail fall feel fill finish fit follow forget forgot found gave given gone
        gotten grab handle happen hear heard held hold include install integrate involve join kept last learn let
        locate lose lost maintain meet mention miss modify obtain occur offer operate own perform prefer prepare
        promise provide qualify raise reach receive recommend remain remember remove renew replace require reside
        responsible retain save seem seen sell send sent serve sit situated sold speak spend spent stand stay stored
        submit suggest suit taken talk teach tell told took turn use wait went win write written wrote available
        allowed mandatory compulsory optional valid due ahead aside away back down different same cheaper cheap
        expensive bigger larger smaller faster slower longer shorter higher lower earlier later older newer worse
        broken stuck wrong ready 卖 选 挑 找 管 批 办 送 寄 拿 借 还给 支撑 采用 代表 表示 引起 造成 影响到 涉及
        经过 发放 到达 进入 加入 退出 成立 创立 提出 处于 来自 归属 承担 担任 执行 实现 解决 满足 接受 同意 批准
        拒绝 位于 坐落 所在 提供 包含 包括 涵盖 支持 允许 适用 适用于 符合 享受 享有 获得 得到 拿到 收到 找到 查到
        看到 用到 用上 负责 具备 拥有 配备 设有 带 靠 放 跑 存 留 装 开 关 改 换 发 交 领 花 等 写 填 点 打 收 选择
        准备 提交 完成 开始 结束 持续 为期 出 出现 发生 遇到 碰到 变成 成为 达到 超过 存放 保存 保留 留存 查看 查找
        寻找 联系 打开 开启 启用 关闭 开通 设置 修改 更改 更换 添加 删除 取消 安装 卸载 下载 购买 领取 获取 办理
        参加 遵守 计算 推出 过期 失效 到期 提前 坏 挂 崩 丢 忘 忘记 贵 便宜 快 慢 高 低 大 小 长 短 强 久 早 晚 划算
        不同 一样 打不开 用不了""",
    "aspect": """address allowance amount availability benefit cap capacity cause charge cost criteria date deadline
        definition difference duration eligibility eta fee formula frequency guarantee guideline hours length
        lifetime limit location max maximum meaning min minimum name number owner percentage period point policy
        price pricing purpose quota range rate requirement responsibility restriction rule schedule setup size sla
        speed stance status threshold timeline timeframe total turnaround validity value window comparison overview
        summary 价格 价钱 售价 费用 收费 成本 金额 额度 上限 下限 限额 限制 期限 时长 周期 频率 日期 地址 位置 地点
        电话 号码 联系人 联系方式 负责人 标准 规定 规则 政策 制度 要求 条件 资格 范围 区别 差别 差异 数量 人数 大小
        速度 状态 入口 路径 材料 资料 清单 内容 作用 用途 好处 优点 缺点 后果 影响 比例 水平 具体位置 有效期 截止
        关系 故障 类型 种类 天数 次数 重量 尺寸 颜色 容量 性能 角度 方向 方面 效果 风险 特点 特性 手续 渠道 目的
        理由 根因 时效""",
    "thing": """account agent api app application assistant badge board bonus bot branch building bundle campus card
        center centre certificate claim client cloud cluster console contract course dashboard data database desk
        device drive edition endpoint engine environment equipment event expense feature file form gateway hub
        insurance invoice job key kit lab laptop leave licence license lite max membership migration mini model
        module monitor network office package pass phone pipeline plan platform plugin plus portal premium printer
        pro product program programme project queue record release report request review room server service site
        software stipend storage store studio subscription suite system tablet ticket tier token tool training unit
        version voucher warehouse website workspace 系统 平台 服务 中心 版本 套餐 方案 计划 项目 产品 模块 接口 网关
        引擎 集群 环境 数据库 服务器 客户端 软件 工具 应用 插件 账号 账户 权限 会员 补贴 补助 津贴 奖金 保险 福利
        合同 报告 报表 记录 数据 信息 文件 档案 日志 设备 电脑 手机 耳机 相机 办公室 园区 基地 工厂 仓库 门店 会议室
        培训 活动 任务 功能 模式 申请 订单 发票 证书 证明 协议 网络 网站 页面 后台 实例 型号 系列 资源""",
    "party": """admin analyst apprentice candidate colleague consultant contractor customer department designer
        developer director division employee engineer executive freelancer graduate group guest hire intern manager
        member partner squad staff student supplier team temp trainee user vendor visitor volunteer worker 团队 部门
        小组 员工 人员 经理 主管 工程师 总监 分公司 客户 用户 同事 顾问 专家 代表 供应商 伙伴 新人 访客 外包""",
    "time": """day days week weeks month months year years hour minute minutes night morning afternoon evening
        monday friday weekend next advance 天 年 月 周 日 号 小时 分钟 秒 次 一次 一年 一天 一周 一个月 一分钟 每天
        每周 每月 每年 每秒 工作日 半夜 早上 晚上""",
}
_SENSE_OF = {word: sense for sense, listed in _SENSES.items() for word in listed.split()}
_SENSE_BY_END: dict[str, Sense] = {
    **dict.fromkeys("版室厂店馆园楼区假卡券证单表费金险税器机仪盘库网云端台站包款型会课", "thing"),
    **dict.fromkeys("部组处科队员师生工者", "party"),
}
_ENDINGS = (("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("d", ""), ("ed", ""), ("ied", "y"))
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
        r"|何时|几 ?[点号月时]|(?:什么|啥) ?时|哪 ?一? ?[天年]",
        "place": r"\b(?:wheres?|(?:what|which) (?:place|city|town))\b"
        r"|哪里|哪儿|何[地处]|[在去从上] ?哪(?! ?[个些天年])|(?:什么|啥) 地方",
        "reason": r"\b(?:why|reasons?|how come|caus(?:e[ds]?|ing)|led to)\b"
        r"|为什么|为啥|为何|原因|因何|根因|缘由|导致|造成|引起|回事|(?:怎么|咋) ?[这那]么",
        "amount": r"\bhow (?:many|much|big|large|expensive)\b"
        r"|多少(?! ?[天年])|多大|几(?! ?(?:[点号月时天年周]|个 ?[月工小]|分钟))",
        "duration": r"\bhow (?:long|often|soon|quickly|many (?:hours|days|weeks|months|years))\b"
        r"|多久|多长|几 ?(?:[天年周]|个 ?[月工小]|分钟)|多少 ?[天年]",
        "method": r"\b(?:how (?:do|can|to|should|would)|steps|way to)\b"
        r"|(?:怎么|咋)(?!样|回事| ?[这那]么)|怎样|如何|步骤|流程|方法|办法",
    }.items()
}


def word_class(word: str, tag: str = "") -> WordClass:
    """Of a word in lower case. A lone character that is not listed may be part of any name."""
    return _CLASSES.get(word) or ("light" if len(word) > 1 and tag.startswith(_GRAMMAR_TAGS) else "content")


def word_sense(word: str) -> Sense:
    """Of a word in lower case. Blank if it is not known."""
    bases = (word.removesuffix(ending) + restored for ending, restored in _ENDINGS if word.endswith(ending))
    return next((_SENSE_OF[base] for base in bases if base in _SENSE_OF), _SENSE_BY_END.get(word[-1:], ""))
