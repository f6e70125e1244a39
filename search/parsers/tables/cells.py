"""What a cell's own text tells: whether it is a figure and of what form, or a word that usually names a field."""

import re
from functools import lru_cache

from search.core.rows import MAX_LABEL_CHARS

YEAR, DATE, NUMBER, MISSING = "<year>", "<date>", "<number>", "<missing>"
COLONS = (":", "：")

_VALUE = re.compile(
    r"(?i:[-–—]+|n/?a|tb[cd]|null)|[^\w]{0,3}\d[\d\s.,:/'’%()+\-–€$£¥年月日]*(?:[Ee][+-]?\d+|[KkM万亿]|bn)?"
    r"|\S+@\S+|https?://\S+"
)
_MISSING = re.compile(  # what stands in the place of a figure
    r"\W{1,3}|n/?a|tb[acd]|null|nil|none|unknown|varies|unlimited|included|free of charge|sold out|poa"
    r"|(?:price )?(?:up)?on (?:request|application)|not (?:available|applicable|offered)"
    r"|暂?无|未知|待定|不限|面议|售罄",
    re.IGNORECASE,
)
_STAND_IN = re.compile(r"free|closed|cancell?ed|pending|full|免费|关闭|停业|休息|取消", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/–](?:20)?\d\d| ?年度?)?")
_DATE = re.compile(
    r"\d{4} ?[-/.年] ?\d\d? ?[-/.月][\d 日:T]*|\d\d?[-/.]\d\d?[-/.]\d{2,4}(?: [\d:]+)?|\d\d?月(?:\d\d?日)?"
)
_MEASURE = re.compile(r"(?:[^\w]{1,3}|[A-Z]{3} )?\d[\d.,]*(?:[-–]\d[\d.,]*)? ?(?:[^\W\d]|[°/]){1,8}\)?")
_DIGITS = re.compile(r"[\d\s.,'’()+\-−]+")
_ASIDE = re.compile(r"[(（\[].*|[\s:：.*#?？]+$")
_WORDS = re.compile(r"[\s_/-]+|(?<=[a-z])(?=[A-Z])")

# Names of a column that itself lists fields, or the things that are compared.
_KEYS = frozenset(
    """argument attribute category column criterion feature field indicator item key line measure metric option
    parameter property setting spec specification term topic variable
    事项 功能 参数 字段 属性 指标 术语 科目 类别 选项 配置项 项 项目""".split()
)
_PERIODS = frozenset("date day month period quarter week year 季度 年 年份 年度 日期 时间 月 月份 期间".split())
_FIELDS = (_KEYS | _PERIODS) | frozenset(
    """abbreviation account action address age allowance amount answer applicant approver area article assignee author
    attendee bank buyer chair credit debit discount established expiry founded headquarters host inspector landlord
    organiser organizer output password population profit quota sale seller stock tax tenant trainer turnover venue
    volume yield
    balance benefit birthday born brand budget capacity change city class client code color colour command comment
    company condition contact content contractor cost count country currency customer deadline default definition
    department depth description destination detail due duration effect email employee end error event example
    explanation fee format frequency function gender grade group height hour id invoice issue label language lead length
    level limit location mail manager manufacturer material meaning method mobile model name nationality no note number
    office order organisation organization owner person phone plan policy position postcode price priority product
    project purpose qty quantity question rank rate rating reason reference region remark requirement responsibility
    responsible result revenue reviewer revision risk role room rule salary scope score section service shortcut size
    source speed sponsor staff stage start state status step subject summary supplier surname symbol target task team
    tel telephone time title total translation type unit url usage user value vendor version website weight width
    产品 人数 代码 价格 任务 优先级 住址 作用 供应商 值 公司 内容 单价 单位 原因 名称 含义 员工 品名 品牌
    国家 地区 地址 地点 型号 城市 备注 姓名 学历 定义 审批人 客户 尺寸 岗位 工号 年龄 序号 性别 成本 手机
    描述 操作 收入 数值 数量 方式 方法 条件 来源 标准 标题 步骤 比例 民族 版本 状态 用途 申请人 电话 示例
    种类 等级 答案 籍贯 类型 级别 结果 编号 编码 职位 职务 职责 联系人 范围 要求 规格 角色 说明 负责人 费用
    产量 人口 库存 开户行 利润 经办人 销量 销售额 面积 预算 甲方 乙方
    邮箱 部门 重量 金额 问题 颜色 默认值""".split()
)
_TOTAL = re.compile(r"(?:grand |sub-? ?)?totals?\b|[合总小]计|net (?:profit|income|loss|result)|净利润", re.IGNORECASE)
_TOTAL_OF = re.compile(r"(?:sub-?)?total (.+)|(.+?)(?: (?:sub-?)?total|[合总小]计)")
_SEASON = re.compile(
    r"\b(?:spring|summer|autumn|fall|winter|season|semester|(?:off-)?peak)\b(?= *(?:\W|\d|rates|prices|$))"
    r"|[春夏秋冬旺淡平]季|学期",
    re.IGNORECASE,
)


def is_value(cell: str | None) -> bool:
    """Whether the cell is a number, date or address, which would be an odd name for a column."""
    return bool(cell and len(cell) <= MAX_LABEL_CHARS and _VALUE.fullmatch(cell))


@lru_cache(maxsize=4096)
def form_of(cell: str) -> str:
    """What figures of one column have in common: a kind, or a unit such as `$` or `kg`. Words have no form."""
    if not cell or len(cell) > MAX_LABEL_CHARS:
        return ""
    for form, pattern in ((MISSING, _MISSING), (YEAR, _YEAR), (DATE, _DATE)):
        if pattern.fullmatch(cell):
            return form
    if not (_VALUE.fullmatch(cell) or _MEASURE.fullmatch(cell)):
        return ""
    if "@" in cell or "://" in cell:
        return "@" if "@" in cell else "://"
    return _DIGITS.sub("", cell).rstrip("sKkM万亿") or NUMBER


def is_figure(cell: str) -> bool:
    return form_of(cell) not in ("", MISSING)


def is_words(cell: str) -> bool:
    return bool(cell) and not form_of(cell)


def is_field(cell: str) -> bool:
    """Whether the whole cell is such a word as `Price` or `备注`."""
    return _is_among(_bare(cell), _FIELDS)


@lru_cache(maxsize=4096)
def is_like_field(cell: str) -> bool:
    """Whether it ends as a field's name does: `Unit price`, `联系电话`, `Signed:`. So do some values: `Head office`."""
    if len(cell) > MAX_LABEL_CHARS // 2 or not is_words(cell):
        return False
    bare = _bare(cell)
    words = _WORDS.split(bare)
    ending = words[0] if words[1:2] in (["of"], ["per"]) else words[-1]
    is_chinese = len(bare) <= 8 and (bare[-2:] in _FIELDS or bare[-3:] in _FIELDS)
    return cell.endswith(COLONS) or is_chinese or words[-1] == "by" or (len(words) <= 4 and _is_among(ending, _FIELDS))


def is_key(cell: str) -> bool:
    return _is_among(_bare(cell), _KEYS)


def names_periods(cell: str) -> bool:
    return _is_among(_WORDS.split(_bare(cell))[-1], _PERIODS)


def is_total(cell: str) -> bool:
    return bool(_TOTAL.match(cell))


def totalled_name(cell: str) -> str:
    """`assets` for `Total assets`, and `资产` for `资产合计`. Empty for any other cell."""
    total = _TOTAL_OF.fullmatch(cell[:MAX_LABEL_CHARS].lower())
    return total[1] or total[2] if total else ""


def names_season(cell: str) -> bool:
    return bool(_SEASON.search(cell[:MAX_LABEL_CHARS]))


def stands_for_figure(cell: str) -> bool:
    """Whether it is such a word as `Closed`, which a column of figures may hold as well as have for its name."""
    return bool(_STAND_IN.fullmatch(cell))


def is_proper_name(cell: str) -> bool:
    """Whether it is several capitalised words, of which none names a field: `Willow School`."""
    words = cell.split()
    return len(words) > 1 and all(word.isalpha() and word.istitle() and not is_field(word) for word in words)


def _bare(cell: str) -> str:
    bare = _ASIDE.sub("", cell[:MAX_LABEL_CHARS]).strip()
    return bare if bare.isascii() else bare.replace(" ", "")  # Chinese forms space their labels out


def _is_among(word: str, words: frozenset[str]) -> bool:
    return word.lower() in words or word.lower().removesuffix("s") in words
