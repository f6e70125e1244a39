"""Anchor texts: everyday questions with their answers, each on a subject of its own.

Models score on scales of their own. What one gives these pairs, and the same texts wrongly paired, shows its scale.
"""

from typing import NamedTuple


class Anchor(NamedTuple):
    question: str
    answer: str


ENGLISH = (
    Anchor("why does bread go stale so fast", "Bread hardens within days because its starch crystallises again."),
    Anchor("How do bees tell each other where flowers are?", "A forager dances on the comb to show the direction."),
    Anchor("my tomato leaves are turning yellow", "Yellow leaves on tomato plants usually mean too little nitrogen."),
    Anchor("can a pawn move backwards", "In chess, pawns only advance, and they capture one square diagonally."),
    Anchor("What makes the tide come in?", "Tides rise and fall because the Moon's gravity pulls on the oceans."),
    Anchor("how do i stop wool from shrinking", "Wash woollens in cool water, and dry them flat, away from heat."),
    Anchor("Who painted the Night Watch?", "Rembrandt finished The Night Watch in Amsterdam in 1642."),
    Anchor("bike chain keeps slipping", "A worn bicycle chain skips over the sprockets and should be replaced."),
    Anchor("How high is Kilimanjaro?", "Kilimanjaro, in Tanzania, rises 5,895 metres above sea level."),
    Anchor("is it ok to give my dog grapes", "Grapes and raisins are poisonous to dogs, and can damage the kidneys."),
    Anchor("When did the Vikings reach Iceland?", "Norse settlers came to Iceland in the 870s."),
    Anchor("what temperature do you fire clay at", "Earthenware pottery is fired in a kiln at about 1,000 degrees."),
)
CHINESE = (
    Anchor("面包为什么很快就变硬了", "面包放几天就会发硬，是因为其中的淀粉重新结晶。"),
    Anchor("蜜蜂怎么告诉同伴花在哪里？", "采蜜的工蜂在巢脾上跳舞，以此指示方向。"),
    Anchor("我种的番茄叶子发黄了", "番茄植株的叶片变黄，通常是缺少氮肥。"),
    Anchor("象棋里的兵能往回走吗", "中国象棋的兵只能向前，过河以后才可以横着走。"),
    Anchor("海水为什么会涨潮？", "潮汐的涨落是月球引力作用于海洋的结果。"),
    Anchor("毛衣怎么洗才不缩水", "羊毛衣物要用凉水洗，平铺晾干，远离热源。"),
    Anchor("《清明上河图》是谁画的？", "《清明上河图》是北宋画家张择端的作品。"),
    Anchor("自行车链条老是打滑", "磨损的自行车链条会在飞轮上跳齿，应当更换。"),
    Anchor("泰山有多高？", "泰山位于山东，主峰海拔一千五百多米。"),
    Anchor("能给狗吃葡萄吗", "葡萄和葡萄干对犬类有毒，会损伤肾脏。"),
    Anchor("郑和第一次下西洋是哪一年？", "郑和的船队于1405年首次出海远航。"),
    Anchor("陶器要烧到多少度", "陶器在窑里的烧成温度约为一千摄氏度。"),
)
TRANSLATED = (9, 4, 0)  # the places of some whose answers say the same in both languages
