"""Words that turn up on the web whatever the topic is."""

# What Chinese sites and search engines print around their content: "next page", "click", "cached copy" and the like.
_BOILERPLATE = "下一页 上一页 点击 首页 百度快照 网页快照 查看更多 阅读全文 版权所有 组图 图文 (图)"
BOILERPLATE = tuple(_BOILERPLATE.split())

# These stay in a phrase, as in "New York", but add nothing to its score.
_WEB_WORDS = """
www com org net http https html htm wikipedia encyclopedia free site website web page home homepage official
information info online click welcome find include provide offer feature contact copyright read search link news
review new inicio página sitio oficial información enciclopedia libre gratis noticia bienvenido
"""
WEB_WORDS = frozenset(_WEB_WORDS.split())

# Lemmas that can be frequent in one cluster and still say nothing about it.
_VAGUE_WORDS = """
use make get take know call say see go come give start base refer consider describe implement contain locate need
one two three first second last many various additional good best great high large small well like way time year term
type término llamar conocido conocer denominar utilizar usar forma tipo año nombre situar referir
可能 正式 明显 表示 今日 今年 昨日 进行 成为 出现 继续 没有 不会 问题 相关 最新 目前 已经 首次
揭秘 揭晓 发现 发布 公布 宣布 曝光
"""
VAGUE_WORDS = frozenset(_VAGUE_WORDS.split())

# The 250 commonest characters by the counts in jieba's dictionary. Each is in too many words to be a phrase by itself.
COMMON_CHARACTERS = frozenset(
    "一是人了不在有大中国和为这上他个地年来我会以到时要出的生学说道民家子也成行下们于后就发自之对得主长可"
    "过天作分方用多你着部能市等业全里工公经本都而高政法面门动日进区事代那去心小同北定开产前其军还然起种所"
    "如现理机体表力好外与文当两实重新三么只山水关明从化平建又制南内西没此将员名手最东头者月间无安看见各城"
    "十相但已些正口通想度加第她合院物性战由位常点海意场武使次二向治因立数样身情入原问把路被并利石老教万知"
    "级量任江及应省资委务元美特期世湖回系比气汉总展电科金先声提品设或义王社很统处四首共马形己儿司太目基领"
)
