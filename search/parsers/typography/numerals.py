"""The numerals of automatic numbering. Formats go by their names in Open XML (ECMA-376, 17.18.59)."""

from string import ascii_lowercase

from roman_numerals import RomanNumeral

MAX_SPELLED = 3999  # larger numbers are written in digits, whatever their format

_CHINESE_DIGITS = "〇一二三四五六七八九"
# The digits from zero, then ten, hundred and thousand.
_CHINESE = "零一二三四五六七八九十百千"
_FINANCIAL = "零壹贰叁肆伍陆柒捌玖拾佰仟"
_FINANCIAL_TRADITIONAL = "零壹貳參肆伍陸柒捌玖拾佰仟"
_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_SEQUENCES = {  # digits follow the last sign
    "decimalEnclosedCircle": _CIRCLED,
    "decimalEnclosedCircleChinese": _CIRCLED,
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
}
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_ALPHABETS = {  # after z come aa, bb and so on
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "russianLower": _RUSSIAN,
    "russianUpper": _RUSSIAN.upper(),
    "chicago": "*†‡§",
}
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINAL_ENDINGS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
    "ty": "tieth",
    "": "th",
}


def numeral(number: int, number_format: str) -> str:
    """`numeral(12, "chineseCounting")` is `十二`. A format that is not known here gives digits."""
    if number_format in ("none", "bullet"):
        return ""
    if number_format == "decimalZero":
        return f"{number:02}"
    if not 0 < number <= MAX_SPELLED:
        return str(number)
    if alphabet := _ALPHABETS.get(number_format):
        rounds, place = divmod(number - 1, len(alphabet))
        return alphabet[place] * (rounds + 1)
    if number <= len(sequence := _SEQUENCES.get(number_format, "")):
        return sequence[number - 1]
    match number_format:
        case "upperRoman":
            return RomanNumeral(number).to_uppercase()
        case "lowerRoman":
            return RomanNumeral(number).to_lowercase()
        case "ordinal":
            return f"{number}{_ordinal_words(number)[-2:]}"
        case "cardinalText":
            return _words(number).capitalize()
        case "ordinalText":
            return _ordinal_words(number).capitalize()
        case "chineseCounting" | "taiwaneseCounting" if number >= 100:
            return numeral(number, "ideographDigital")
        case "ideographDigital" | "taiwaneseDigital":
            return "".join(_CHINESE_DIGITS[int(digit)] for digit in str(number))
        case _ if number_format.startswith(("chineseCounting", "taiwaneseCounting", "japaneseCounting")):
            counted = _chinese(number, _CHINESE)
            return counted[1:] if 10 <= number < 20 else counted
        case "chineseLegalSimplified":
            return _chinese(number, _FINANCIAL)
        case "ideographLegalTraditional":
            return _chinese(number, _FINANCIAL_TRADITIONAL)
    return str(number)


def _chinese(number: int, signs: str) -> str:
    """A run of zeros is read once, and not at the end: 1010 is 一千零一十."""
    zero, places, text = signs[0], ["", *signs[10:]], ""
    for place, digit in reversed(list(enumerate(reversed(str(number))))):
        text = text.removesuffix(zero) + zero if digit == "0" else text + signs[int(digit)] + places[place]
    return text.removesuffix(zero)


def _words(number: int) -> str:
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            return f"{_words(number // size)} {name} {_words(number % size)}".removesuffix(" zero")
    if number < 20:
        return _UNITS[number]
    return f"{_TENS[number // 10 - 2]}-{_UNITS[number % 10]}".removesuffix("-zero")


def _ordinal_words(number: int) -> str:
    words = _words(number)
    ending = next(ending for ending in _ORDINAL_ENDINGS if words.endswith(ending))
    return words.removesuffix(ending) + _ORDINAL_ENDINGS[ending]
