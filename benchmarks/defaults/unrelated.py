"""Model-written questions on everyday subjects that no data set is about, from one word to a chatty sentence."""

ENGLISH = """
how often should i water a cactus
who wrote pride and prejudice
what's the capital of peru
how to get red wine out of a carpet
why do cats purr
best time of year to see the northern lights
What is the speed of sound in water?
how many players on a rugby team
recipe for banana pancakes
When did the Roman Empire fall?
how do volcanoes form
is a tomato a fruit
offside rule explained
how to tie a bow tie
what do pandas eat
Who composed The Four Seasons?
why is the sea salty
how long to boil an egg
difference between alligators and crocodiles
What is the longest river in Africa?
how to sharpen ice skates
can you freeze cooked rice
why do leaves change colour
what year did the titanic sink
how do penguins keep warm
knitting a scarf for beginners
How far away is the Andromeda galaxy?
who was cleopatra's brother
what causes hiccups
how to prune roses
rules of backgammon
Which bird lays the biggest egg?
how is cheddar made
why do onions make you cry
tallest building in dubai
how do you train for a marathon
What does a sonnet rhyme like?
my sourdough starter smells odd
who invented the saxophone
how deep is the grand canyon
origami
tarot cards
salmon migration
baroque churches
hedgehog
gothic novels
my goldfish has been floating on its side since this morning, is there anything i can do
we're having eight people over on sunday and i've never roasted a goose, where do i start
i planted a lemon pip last spring and it has thorns now, will it ever give fruit
there was a really bright thing low in the sky just after sunset, was that a planet
my grandmother's recipe says to fold in the egg whites and i have no idea what that means
the kids keep asking why zebras have stripes and i'd like to give them a proper answer
trying to remember the name of that greek hero who had to clean out the stables
Which Renaissance sculptor carved a statue from a block of marble that two others had abandoned?
every time i go up a mountain my ears pop and then i get a headache, what's going on
found a mushroom with a red cap and white spots under a birch, could i have eaten it
i can play three chords on the ukulele, what's an easy song to learn next
What role did the monsoon winds play in trade across the ancient Indian Ocean?
a wasp nest has turned up under the shed roof, should i leave it until winter
my watercolours always come out muddy when i mix green, what am i doing wrong
""".strip().splitlines()

CHINESE = """
仙人掌多久浇一次水
红楼梦的作者是谁
秘鲁的首都在哪
红酒洒在地毯上怎么洗
猫为什么会打呼噜
什么时候去看极光最好
声音在水里传得多快？
一支橄榄球队有几个人
香蕉松饼的做法
罗马帝国是什么时候灭亡的？
火山是怎么形成的
西红柿算水果吗
越位是什么意思
领结怎么打
熊猫吃什么
《二泉映月》是谁创作的？
海水为什么是咸的
鸡蛋要煮几分钟
扬子鳄和湾鳄有什么区别
非洲最长的河是哪一条？
冰刀怎么磨
剩米饭能冻起来吗
树叶为什么会变色
泰坦尼克号哪年沉没的
企鹅怎么保暖
新手织围巾教程
仙女座星系离我们多远？
诸葛亮的哥哥是谁
老打嗝是什么原因
月季怎么修剪
围棋怎么算输赢
哪种鸟的蛋最大？
豆腐是怎么做出来的
切洋葱为什么会流泪
迪拜最高的楼
第一次跑马拉松怎么练
七言绝句怎么押韵？
泡菜坛子长白毛了
萨克斯是谁发明的
雅鲁藏布大峡谷有多深
折纸
塔罗牌
三文鱼洄游
徽派建筑
刺猬
武侠小说
我家金鱼从早上起就一直侧着身子漂，还有没有救
周日家里要来八个客人，我从来没烤过鸭子，该从哪儿下手
去年春天种了一颗柠檬籽，现在长刺了，以后能结果吗
太阳刚落山的时候天边有个特别亮的东西，那是行星吗
奶奶的方子上说要把蛋清翻拌进去，我完全不懂是什么意思
孩子老问斑马身上为什么有条纹，我想给个像样的回答
想不起来神话里那个追着太阳跑最后渴死的巨人叫什么了
文艺复兴时期哪位雕塑家用别人丢下的大理石雕出了名作？
每次上山耳朵都发胀，接着就头疼，这是怎么回事
在桦树底下看到一个红伞白点的蘑菇，这东西能吃吗
尤克里里我只会三个和弦，接下来学哪首歌比较容易
季风在古代印度洋的海上贸易中起了什么作用？
屋檐底下冒出来一个马蜂窝，要不要等到冬天再捅
画水彩调绿色总是发灰发脏，我到底哪里弄错了
""".strip().splitlines()
