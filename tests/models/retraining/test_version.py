import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import encoder
from models.features import FEATURES
from models.retraining.version import (
    FORMAT,
    UnusableVersionError,
    VersionArchive,
    VersionRecord,
    pack_version,
    read_record,
    unpack_version,
)
from models.weights import VersionPolicy, Weights, combine_checksums
from nlp.food.types import FoodQuery
from nlp.next.types import NextQuery
from nlp.odds.types import OddsQuery
from nlp.sentiment.types import SentimentQuery
from nlp.topics.types import TopicsQuery

POLICY = VersionPolicy(("features",), requires_encoder=True, format_1_files_checksum="released")
CREATED_AT = datetime(2027, 3, 8, 9, tzinfo=UTC)
# Versions fitted on examples/ by commit 3238927, each with answers that the retrain changed there.
# The odds version's neighbor index is truncated to 40 rows.
FORMAT_1_DIRECTORY = Path(__file__).with_name("format_1")


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    directory = tmp_path_factory.mktemp("weights")
    (directory / "head").write_bytes(b"old")
    (directory / "features").write_bytes(b"same")
    return Weights(directory, version_policy=POLICY)


def build_version(shipped, **record_fields):
    record = VersionRecord(CREATED_AT, "a.csv", "00", 90, "Accuracy", 0.5, 0.9, shipped.base_checksum)
    return pack_version(replace(record, **record_fields), {"head": b"new", "rows": b"keys"})


def build_format_1_version(shipped, files_checksum="released"):
    basis = combine_checksums(files_checksum, encoder.compute_encoder_checksum())
    return build_version(shipped, format=1, basis=basis)


def replace_shipped_file(shipped, directory, name):
    shutil.copytree(shipped.directory, directory, dirs_exist_ok=True)
    (directory / name).write_bytes(b"changed")
    return replace(shipped, directory=directory)


def test_unpack_version_overrides_shipped_files(shipped):
    weights = unpack_version(build_version(shipped), shipped)
    assert (weights.read_bytes("head"), weights.read_bytes("features")) == (b"new", b"same")
    assert read_record(build_version(shipped).record).rows == 90


@given(index=st.integers(0, 100), field=st.sampled_from(["archive", "record", "checksum"]))
def test_unpack_version_detects_a_deleted_byte(shipped, index, field):
    version = build_version(shipped)
    value = getattr(version, field)
    index %= len(value)
    with pytest.raises(UnusableVersionError, match="damaged"):
        unpack_version(replace(version, **{field: value[:index] + value[index + 1 :]}), shipped)


def test_unpack_version_rejects_a_newer_format(shipped):
    with pytest.raises(UnusableVersionError, match="format"):
        unpack_version(build_version(shipped, format=FORMAT + 1), shipped)


@pytest.mark.parametrize("name", ["head", "added"])
def test_unpack_version_ignores_changes_to_files_that_are_not_required(shipped, tmp_path, name):
    upgraded = replace_shipped_file(shipped, tmp_path, name)
    assert unpack_version(build_version(shipped), upgraded).read_bytes("head") == b"new"
    assert upgraded.shipped_checksum != shipped.shipped_checksum


def test_unpack_version_rejects_a_changed_required_file(shipped, tmp_path):
    with pytest.raises(UnusableVersionError, match="another encoder or shipped model"):
        unpack_version(build_version(shipped), replace_shipped_file(shipped, tmp_path, "features"))


@pytest.mark.parametrize("build", [build_version, build_format_1_version])
def test_unpack_version_checks_the_encoder_only_if_required(shipped, tmp_path, build):
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(UnusableVersionError, match="another encoder"):
        unpack_version(build(shipped), replace(shipped, encoder_directory=tmp_path))
    independent = replace(shipped, version_policy=replace(POLICY, requires_encoder=False))
    weights = unpack_version(build(independent), replace(independent, encoder_directory=tmp_path))
    assert weights.read_bytes("head") == b"new"


def test_unpack_version_migrates_only_format_1(shipped):
    def migrate_files(weights):
        return {"head": weights.read_bytes("head") + weights.read_bytes("features")}

    shipped = replace(shipped, version_policy=replace(POLICY, migrate_format_1=migrate_files))
    migrated = unpack_version(build_format_1_version(shipped), shipped)
    assert migrated.override_files == {"head": b"newsame", "rows": b"keys"}
    assert unpack_version(build_version(shipped), shipped).read_bytes("head") == b"new"


def test_unpack_version_rejects_format_1_fitted_on_unknown_weights(shipped):
    with pytest.raises(UnusableVersionError, match="shipped model"):
        unpack_version(build_format_1_version(shipped, "rebuilt by the operator"), shipped)


def test_encoder_checksum_is_equal_for_a_copy_of_the_pinned_encoder():
    snapshot = encoder._download_file(encoder.TOKENIZER).parent
    encoder._download_file(encoder.GRAPH)
    assert encoder.compute_encoder_checksum(snapshot) == encoder.compute_encoder_checksum()


def predict_answer(name, model, text):
    match name:
        case "odds":
            return pytest.approx(model.predict([OddsQuery(text)])[0].probability, abs=0.02)
        case "sentiment":
            return model.predict([SentimentQuery(text)])[0].label.value
        case "topics":
            result = model.predict([TopicsQuery(text)])[0]
            return max(zip(result.weights, result.labels, strict=True))[1]
        case "next":
            return model.predict([NextQuery(text)])[0].suggestions[0].word
        case "food":
            return model.predict([FoodQuery(text, CREATED_AT, source="kitchen")])[0].free_food


@pytest.mark.parametrize(
    ("name", "min_retained_fraction"),
    [("odds", 1), ("sentiment", 0.7), ("topics", 1), ("next", 1), ("food", 0.9)],
)
def test_format_1_version_retains_its_retrained_answers(name, min_retained_fraction):
    fixture = json.loads((FORMAT_1_DIRECTORY / f"{name}.json").read_text())
    archive = (FORMAT_1_DIRECTORY / f"{name}.zip").read_bytes()
    version = VersionArchive(fixture["record"], archive, fixture["checksum"])
    feature = FEATURES[name]

    def compute_retained_fraction(weights):
        model, answers = feature.load_model(weights), fixture["changed_answers"]
        return sum(predict_answer(name, model, text) == answers[text] for text in answers) / len(answers)

    shipped = feature.get_shipped_weights()
    assert compute_retained_fraction(unpack_version(version, shipped)) >= min_retained_fraction
    assert compute_retained_fraction(shipped) < min_retained_fraction
