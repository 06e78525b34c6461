import hashlib

from handlers.core.messages import Upload
from tests.support.chat import OPERATOR, get_card_text
from tests.support.retraining import make_tickets, save_rows


async def test_services_create_datasets_directory(services):
    assert services.settings.datasets_dir.is_dir()


async def test_retrain_promotes_model_from_upload_without_storing_it(chat, tmp_path):
    upload = Upload("tickets.csv", save_rows(tmp_path / "a.csv", make_tickets()).read_bytes())
    card = await chat.run_command("admin retrain", OPERATOR, feature="topics", file=upload)
    assert card.title == "Version 1 of topics is serving"
    versions = get_card_text(await chat.run_command("admin models", OPERATOR))
    assert f"90 rows of tickets.csv ({hashlib.sha256(upload.content).hexdigest()[:8]})" in versions
    assert not list(chat.services.settings.datasets_dir.iterdir())


async def test_retrain_error_names_chat_option_instead_of_cli_flag(chat):
    upload = Upload("a.csv", b"words,label\nhello,a\n")
    card = await chat.run_command("admin retrain", OPERATOR, feature="topics", file=upload)
    assert "Name the right one with the text_column option." in get_card_text(card)


async def test_retrain_rejects_dataset_together_with_upload(chat):
    options = {"feature": "topics", "dataset": "a.csv", "file": Upload("a.csv", b"text")}
    assert "mutually exclusive" in get_card_text(await chat.run_command("admin retrain", OPERATOR, **options))
