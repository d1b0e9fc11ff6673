from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from made_machines import RATE, entries, recording, write_wav
from polars.testing import assert_frame_equal

import swashplate as sp
from swashplate.features import MHDGaborHistogram, SlidingWindowSpectrum


@pytest.mark.parametrize(
    ("method", "transformer", "window"),
    [("mhd-gabor-svm", MHDGaborHistogram(), 4095), ("swsf-dbn", SlidingWindowSpectrum(), 2048)],
)
def test_a_paper_table_has_the_transformer_row_of_every_window(method, transformer, window):
    made = recording("knock", 0, channels=2, seconds=2.5)
    table = sp.feature_table(made, method=method)
    count = made.samples.shape[1] // window
    windows = made.samples[:, : count * window].reshape(2, count, window).swapaxes(0, 1)
    np.testing.assert_allclose(
        table[:, 5:].to_numpy(), transformer.fit_transform(windows), rtol=1e-5, atol=1e-6
    )
    assert table["start_s"].to_list() == pytest.approx(np.arange(count) * window / RATE)


def test_auto_columns_hold_what_they_are_named():
    tone = 30000 * np.sin(2 * np.pi * 333 * np.arange(RATE) / RATE)
    both = np.array([tone, 100 * recording("whine", 0, seconds=1).samples[0]]).astype(np.int16)
    [row] = sp.feature_table(sp.Recording(both, RATE, ["x", "y"], rpm=1500)).to_dicts()
    assert np.exp(row["indicators:x:log_rms"]) == pytest.approx(21213, rel=1e-3)
    assert np.exp(row["indicators:x:log_kurtosis"]) == pytest.approx(1.5, rel=1e-3)
    envelope = {name: value for name, value in row.items() if name.startswith("envelope:y:")}
    assert max(envelope, key=envelope.get) == "envelope:y:5.35x"
    assert [row] == sp.feature_table(sp.Recording(both.astype(float), RATE, ["x", "y"], rpm=1500)).to_dicts()


@pytest.mark.parametrize(("name", "read"), [("table.parquet", pl.read_parquet), ("table.CSV", pl.read_csv)])
def test_a_table_written_in_parts_is_whole_and_keeps_bad_files_as_rows(tmp_path, monkeypatch, name, read):
    listed = [
        *entries(pumps=2),
        sp.Entry(tmp_path / "missing.wav", "missing.wav"),
        *entries(["rattle"], pumps=1),
    ]
    expected = sp.feature_table(listed)
    monkeypatch.setattr("swashplate.diagnosis.tables._VALUES_IN_A_PART", 2000)
    written = sp.write_features(listed, tmp_path / name)
    assert (written.rows, [scan.name for scan in written.skipped]) == (15, ["missing.wav"])
    assert_frame_equal(read(tmp_path / name), expected, check_dtypes=False)
    assert expected.row(12)[:3] + expected.row(12)[-1:] == ("missing.wav", None, "unreadable", None)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_names_do_not_become_spreadsheet_formulas(tmp_path):
    sp.write_features(replace(entries()[0], name="=1+1.wav", label="@x"), tmp_path / "table.csv")
    assert pl.read_csv(tmp_path / "table.csv").row(0)[:2] == ("'=1+1.wav", "'@x")


def test_a_large_file_waits_on_disk_and_gives_the_same_rows(tmp_path, monkeypatch):
    files = [
        write_wav(tmp_path / "long.wav", recording("knock", 0, seconds=500)),
        write_wav(tmp_path / "flat.wav", sp.Recording(np.zeros(RATE), RATE)),
    ]
    expected = sp.feature_table(files, method="swsf-dbn")
    monkeypatch.setattr("swashplate.diagnosis.tables._LARGE_FILE_BYTES", 0)
    assert_frame_equal(sp.feature_table(files, method="swsf-dbn"), expected)


def test_a_recording_without_a_speed_changes_no_other_row():
    fast = recording("knock", 0, rpm=3000, seconds=1)
    table = sp.feature_table([fast, replace(recording("knock", 1, seconds=1), rpm=None)])
    assert_frame_equal(table[:1], sp.feature_table(fast))
    assert table.select("^orders:.*$").row(1)[0] is None
