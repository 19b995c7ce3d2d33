from llm_gateway.evidence.language import language_of
from llm_gateway.evidence.terms import Terms


def terms_of(question):
    return Terms(question, language_of(question, ""))


def test_the_grammar_of_a_japanese_question_matches_nothing():
    terms = terms_of("荷物はどのように届きますか？")
    assert terms.found_in("荷物が届く")[0]
    assert not terms.found_in("これはどのように動きますか")[0]


def test_a_question_in_hiragana_alone_keeps_its_words():
    assert terms_of("りんごはどこ？").found_in("りんごは棚にある")[0]
