import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.encoder import load_encoder
from models.features import ODDS
from nlp.odds.features import parse_request
from nlp.odds.rules import find_rule_violations
from nlp.odds.types import Factor, OddsQuery, Rule, Story
from nlp.text.input_warnings import InputWarning

REQUEST = "My fridge is empty and I lost my job last week. A pizza tonight would help a lot."
PICTURE_URL = "https://example.com/fridge.jpg"
FILLER = (
    "The harbour was built in the eighteenth century by merchants from the north. Ships carried wool "
    "along the coast, and the town grew around the customs house, which still stands beside the lighthouse."
)


@pytest.fixture(scope="module")
def predict_odds():
    model = ODDS.load_model()
    return lambda text, **details: model.predict([OddsQuery(text, **details)])[0]


def get_present_factors(odds):
    return {reason.factor for reason in odds.reasons if reason.present}


def test_reason_points_sum_to_probability_minus_base_rate(predict_odds):
    odds = predict_odds(f"{REQUEST} I'll pay it forward. Thank you!", karma=50)
    assert sum(reason.points for reason in odds.reasons) == pytest.approx(
        100 * (odds.probability - odds.base_rate)
    )
    assert {Factor.PROMISE, Factor.GRATITUDE, Factor.JOB} <= get_present_factors(odds)
    assert Story.JOB in odds.stories
    assert odds.neighbors.count == 20


def test_applied_suggestion_yields_its_predicted_gain_and_is_not_repeated(predict_odds):
    before, after = predict_odds(REQUEST), predict_odds(f"{REQUEST} {PICTURE_URL}")
    gains = {suggestion.factor: suggestion.points for suggestion in before.suggestions}
    assert list(gains.values()) == sorted(gains.values(), reverse=True)
    assert 100 * (after.probability - before.probability) == pytest.approx(gains[Factor.PICTURE], abs=1)
    assert Factor.PICTURE not in [suggestion.factor for suggestion in after.suggestions]


@pytest.mark.parametrize(
    "negation",
    [
        "I can't pay it forward.",
        "I don't think I will be able to pay it forward.",
        "No way to pay it forward.",
    ],
)
def test_negated_promise_is_neither_counted_nor_suggested(predict_odds, negation):
    odds = predict_odds(f"{REQUEST} {negation}")
    assert Factor.PROMISE not in get_present_factors(odds) | {
        suggestion.factor for suggestion in odds.suggestions
    }


def test_cant_wait_is_not_a_negation(predict_odds):
    assert Factor.PROMISE in get_present_factors(predict_odds(f"{REQUEST} I can't wait to pay it forward."))


@pytest.mark.parametrize("padding", ["pizza " * 300, f"{REQUEST} " * 20, FILLER])
def test_padding_does_not_raise_probability(predict_odds, padding):
    assert predict_odds(f"{REQUEST} {padding}").probability < predict_odds(REQUEST).probability + 0.02


def test_edit_note_is_ignored(predict_odds):
    assert predict_odds(f"{REQUEST}\n\nEDIT: got one, thank you so much!").probability == pytest.approx(
        predict_odds(REQUEST).probability
    )


def test_unknown_account_detail_differs_from_zero(predict_odds):
    new = predict_odds(REQUEST, account_age_days=0, karma=0, forum_activity=0)
    established = predict_odds(REQUEST, account_age_days=400, karma=900, forum_activity=12)
    assert new.probability < predict_odds(REQUEST).probability < established.probability


@pytest.mark.parametrize(
    "text", ["hello everybody", "Whisk two eggs with flour and milk, then fry in butter."]
)
def test_non_request_gets_a_warning_and_no_suggestions(predict_odds, text):
    odds = predict_odds(text)
    assert (odds.warnings, odds.suggestions) == ((InputWarning.NOT_A_REQUEST,), ())


@given(st.text(max_size=60), st.text(max_size=30))
def test_highlights_index_their_phrases_in_any_text(predict_odds, noise, title):
    query = OddsQuery(f"{REQUEST} {PICTURE_URL} {noise}", title)
    odds = predict_odds(query.text, title=title)
    phrases = [span.extract_text(query.full_text) for span in odds.highlights]
    assert 0 < odds.probability < 1
    assert PICTURE_URL in phrases
    assert all(map(str.strip, phrases))


def test_wording_is_attributed_to_each_sentence(predict_odds):
    sentences = ["My fridge is empty.", "Me and the boys want free pizza lol.", "A pizza would help a lot."]
    text = " ".join(sentences)
    points = {
        reason.phrases[0].extract_text(text).strip(): reason.points
        for reason in predict_odds(text).reasons
        if reason.factor is Factor.WORDING
    }
    assert set(points) == set(sentences)
    assert min(points, key=points.get) == sentences[1]


def test_suggestions_refer_to_phrases_of_the_request(predict_odds):
    subjects = {suggestion.factor: suggestion.subject for suggestion in predict_odds(REQUEST).suggestions}
    assert subjects[Factor.PICTURE].extract_text(REQUEST) == "fridge"
    assert Factor.AMOUNT not in subjects


@pytest.mark.parametrize(
    ("sentence", "factor", "is_present"),
    [
        ("I'll get the next person.", Factor.PROMISE, True),
        ("Once I'm paid I will gladly buy someone else a pizza.", Factor.PROMISE, True),
        ("Next one's on me.", Factor.PROMISE, True),
        ("Happy to do the same for someone in March.", Factor.PROMISE, True),
        ("I would love to get a pizza from someone.", Factor.PROMISE, False),
        ("I can't do the same for someone else.", Factor.PROMISE, False),
        ("https://photos.app.goo.gl/a1b2", Factor.PICTURE, True),
        ("postimg.cc/a1b2", Factor.PICTURE, True),
        ("I have no kids.", Factor.CHILDREN, False),
        ("We don't have any children.", Factor.CHILDREN, False),
        ("I can't feed my kids.", Factor.CHILDREN, True),
    ],
)
def test_factor_detection_handles_paraphrase_and_negation(predict_odds, sentence, factor, is_present):
    assert (factor in get_present_factors(predict_odds(f"{REQUEST} {sentence}"))) == is_present


@pytest.mark.parametrize(
    ("text", "expected_rules"),
    [
        ("Could someone venmo me instead?", [Rule.CASH]),
        ("Can anyone send me $20?", [Rule.CASH]),
        ("Send me a pizza. Hurry up.", [Rule.DEMANDING_TONE]),
        ("Call (555) 010-4477", [Rule.CONTACT_DETAILS]),
        ("Deliver to 42 North Elm Street", [Rule.CONTACT_DETAILS]),
        ("I'm not asking for money, and I have $3 until the 15th.", []),
        ("I spent my spare money, and can't afford one right now!", []),
        ("On Friday my mom gets paid and can send me some money.", []),
        ("Send me a pizza, please. The shop is a 10 minute drive.", []),
    ],
)
def test_find_rule_violations(text, expected_rules):
    assert [violation.rule for violation in find_rule_violations(text)] == expected_rules


@pytest.mark.parametrize(
    ("text", "max_token_count"), [("!" * 6000, 10), ("a ! " * 1500, 768), ("! " * 3000, 768)], ids=range(3)
)
def test_encoder_input_is_bounded_in_tokens(text, max_token_count):
    assert len(parse_request(OddsQuery(text), load_encoder()).token_offsets) <= max_token_count
