"""Model-written questions on everyday subjects that no data set is about."""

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
""".strip().splitlines()
