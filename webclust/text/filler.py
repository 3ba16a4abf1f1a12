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

# What is left of HTML in a text whose punctuation was stripped.
MARKUP_WORDS = frozenset(["lt", "gt", "quot", "nbsp", "href"])

# Lemmas that can be frequent in one cluster and still say nothing about it.
_VAGUE_WORDS = """
use make get take know call say see go come give start base refer consider describe implement contain locate need
one two three first second last many various additional good best great high large small well like way time year term
type término llamar conocido conocer denominar utilizar usar forma tipo año nombre situar referir
可能 正式 明显 表示 今日 今年 昨日 进行 成为 出现 继续 没有 不会 问题 相关 最新 目前 已经 首次
揭秘 揭晓 发现 发布 公布 宣布 曝光
"""
VAGUE_WORDS = frozenset(_VAGUE_WORDS.split())
