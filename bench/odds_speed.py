"""An odds card's CPU time relative to one encoder pass, and the report's at 400 and 4,000 rows."""

from functools import partial
from pathlib import Path

from bench.timing import measure_cpu_seconds, measure_milliseconds_per_item, parse_data_directory, print_table
from handlers.commands.odds.cards import build_odds_card
from models.encoder import load_encoder
from models.features import ODDS, SENTIMENT
from models.odds.dataset import LabelledRequest, read_reddit_requests
from models.odds.report.analysis import analyze_dataset
from models.odds.report.page import render_odds_report
from models.sentiment.load import load_model


def main(data_directory: Path) -> None:
    requests, model, encoder = read_reddit_requests(data_directory), ODDS.load_model(), load_encoder()
    queries = [request.query for request in requests if 95 <= len(request.query.full_text.split()) <= 105][
        :100
    ]
    card_ms = measure_milliseconds_per_item(
        lambda query: build_odds_card(query, model.predict([query])[0]), queries
    )
    encoder_ms = measure_milliseconds_per_item(lambda query: encoder.embed_texts([query.full_text]), queries)
    print_table(("100 words", "ms", "encoder passes"), [("whole card", card_ms, card_ms / encoder_ms)])

    predict_sentiment = load_model(SENTIMENT.get_shipped_weights()).model.score_text

    def render_report(subset: list[LabelledRequest]) -> str:
        return render_odds_report(
            "", analyze_dataset(subset, encoder, predict_sentiment, lambda fraction, step: None), {}
        )

    small_seconds, large_seconds = (
        measure_cpu_seconds(partial(render_report, requests[:row_count])) for row_count in (400, 4000)
    )
    print_table(
        ("report, seconds", "400 rows", "4,000", "ratio"),
        [("", small_seconds, large_seconds, large_seconds / small_seconds)],
    )


if __name__ == "__main__":
    main(parse_data_directory(__doc__))
