"""Words that say nothing about a topic."""

from functools import cache

import stopwordsiso

# Function words only: the stock English lists also drop "computer", "web" and "interest".
_ENGLISH = """
a an the this that these those each every either neither some any no none all both few many much more most less least
other others another such same own several enough
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers herself
it its itself they them their theirs themselves who whom whose which what whoever whatever whichever
anybody anyone anything everybody everyone everything nobody nothing somebody someone something
about above across after against along among amongst around as at before behind below beneath beside besides between
beyond by despite down during except for from in inside into of off on onto out outside over per since through
throughout till to toward towards under underneath unlike until unto up upon via with within without
and or but nor so yet if because although though while whereas whether unless than then once
when whenever where wherever whereby why how however therefore thus hence otherwise moreover furthermore nevertheless
am is are was were be been being have has had having do does did doing done
can cannot could may might must shall should will would ought
not only also too very just even ever never always often again already still almost quite rather here there now else
s t d ll m re ve don doesn didn isn aren wasn weren hasn haven hadn couldn shouldn wouldn mustn etc
"""

# Nouns that other stock lists hold, though they are topics.
_NOUNS = """
gott mann mensch menschen recht rechte uhr zeit état droite force parole pièce valeur вода война глаз голова голос город
дверь деньги дом дорога душа жена женщина жизнь земля книга комната лицо мать машина мир мира москва народ нога отец
путь работа ребенок россия рука русский свет сила слово советский стол страна улица человек
"""
# And Japanese function words that the stock list lacks.
_JAPANESE = "ください ました ません ましょう ですが でしょう しかも すべて ような ように いくつか なければ なります"
# Languages that stopwordsiso lists under a close relative: Norwegian's two forms, Bosnian and Serbian.
_CLOSEST_LIST = {"nb": "no", "nn": "no", "bs": "hr", "sr": "hr", "hbs": "hr"}


@cache
def stop_words(code: str) -> frozenset[str]:
    """The built-in list for a language. It is empty for one that stopwordsiso lacks."""
    if code == "en":
        return frozenset(_ENGLISH.split())
    stock = stopwordsiso.stopwords(_CLOSEST_LIST.get(code, code))
    words = frozenset(stock).difference(_NOUNS.split())
    return words.union(_JAPANESE.split()) if code == "ja" else words
