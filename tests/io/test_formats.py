"""The formats other than delimited text, written by their own libraries."""

import gc
import re
import struct
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import h5py
import nptdms
import numpy as np
import polars as pl
import pytest
import pyuff
import soundfile
import xlsxwriter
from saved_files import COUNT, SIGNALS, assert_holds, messages, refusal, rows, saved
from scipy.io import savemat

from swashplate.errors import SwashplateError
from swashplate.io import looks_like_recording, read_blocks, read_cells, read_file, request

START = datetime(2024, 3, 25, 10, tzinfo=UTC)
TIMES = np.arange(COUNT) / 1000
X, Y, Z = SIGNALS


def write_wav(path):
    soundfile.write(path, SIGNALS.T, 1000, "FLOAT")


def write_tdms(path, segments=3):
    properties = {
        "wf_increment": 0.001,
        "unit_string": "g",
        "wf_start_time": np.datetime64("2024-03-25T10:00:00"),
    }
    with nptdms.TdmsWriter(path) as writer:
        for part in np.split(SIGNALS, segments, axis=1):
            channels = zip("xyz", part, strict=True)
            writer.write_segment(
                [nptdms.ChannelObject("run", name, row, properties) for name, row in channels]
            )


def write_hdf5(path):
    with h5py.File(path, "w") as file:
        file["settings/fs"] = 1000
        file["settings/window"] = np.hanning(64)
        file.create_dataset("run/data", data=SIGNALS.T, compression="gzip").attrs.update(
            {"channel_names": ["x", "y", "z"], "units": "g", "start_time": START.isoformat()}
        )


def write_mat(path):
    channels = {"x": X, "y": Y, "z": Z, "unit": "g", "StartTime": "25-Mar-2024 10:00:00"}
    savemat(path, {"run": channels, "Fs": 1000, "rate": 25}, do_compression=True)


def write_npz(path):
    np.savez_compressed(
        path, signal=SIGNALS, t=TIMES, channels=["x", "y", "z"], units=["g"] * 3, start=START.isoformat()
    )


def write_parquet(path):
    times = [START + timedelta(milliseconds=count) for count in range(COUNT)]
    frame = pl.DataFrame({"x (g)": X, "y (g)": Y, "z (g)": Z, "note": "ok", "when": times})
    frame.with_columns(pl.col("when").dt.convert_time_zone("Asia/Tokyo")).write_parquet(path)


def write_workbook(path, sheets=("Data",)):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("About").write_row(0, 0, ["Speed (rpm)", 1480])
        style = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss.000"})
        for name in sheets:
            sheet = book.add_worksheet(name)
            sheet.write(0, 1, "Pump 3")
            sheet.write_row(2, 1, ["Time", "x (g)", "y (g)", "z (g)"])
            for count, values in enumerate(SIGNALS.T):
                sheet.write_datetime(
                    3 + count, 1, START.replace(tzinfo=None) + timedelta(milliseconds=count), style
                )
                sheet.write_row(3 + count, 2, values)


def write_uff(path, channels="xyz", **changes):
    functions = [
        {
            "type": 58,
            "binary": 0,
            "func_type": 1,
            "id1": name,
            "id3": "25-Mar-24 10:00:00",
            "data": row,
            "x": TIMES,
        }
        | {"rsp_node": 1, "rsp_dir": axis, "ref_node": 0, "ref_dir": 0, "abscissa_spacing": 1}
        | {"abscissa_spec_data_type": 17, "orddenom_spec_data_type": 0, "ordinate_axis_units_lab": "g"}
        | changes
        for axis, (name, row) in enumerate(zip(channels, SIGNALS, strict=False), 1)
    ]
    file = pyuff.UFF(str(path))
    write = getattr(file, "write_datasets", None) or file.write_sets  # Python 3.11 gets an older pyuff
    write(functions, mode="add")


def write_binary_uff(path, channels="xyz", line_end=b""):
    write_uff(path, channels)
    headers = [text.split(b"\n")[1:12] for text in re.split(rb"-1\n +58", path.read_bytes())[1:]]
    first = b"    -1\n    58b     2     2          11%12d     0     0           0           0" % X.nbytes
    datasets = (
        b"\n".join([first, *header, row.astype(">f8").tobytes()])
        for header, row in zip(headers, SIGNALS, strict=False)
    )
    path.write_bytes(b"".join(dataset + line_end + b"    -1\n" for dataset in datasets))


def lvm_text(second_start):
    def segment(start, lines):
        header = {
            "Samples": 300,
            "Date": "2024/03/25",
            "Time": f"10:00:0{start}",
            "Y_Unit_Label": "g",
            "X0": 0,
            "Delta_X": 0.001,
        }
        top = "".join(f"{key}\t{value}\t{value}\t{value}\t\n" for key, value in header.items())
        return (
            f"\t\nChannels\t3\t\t\t\n{top}***End_of_Header***\t\t\t\t\nX_Value\tx\ty\tz\tComment\n"
            + "".join(lines)
        )

    lines = rows("\t{x}\t{y}\t{z}").splitlines(keepends=True)
    return (
        "LabVIEW Measurement\t\nSeparator\tTab\n***End_of_Header***\t\n"
        + segment(0, lines[:300])
        + segment(second_start, lines[300:])
    )


WRITERS = {
    "tdms": write_tdms,
    "h5": write_hdf5,
    "mat": write_mat,
    "npz": write_npz,
    "parquet": write_parquet,
    "xlsx": write_workbook,
    "uff": write_uff,
    "bunv": write_binary_uff,
    "lvm": lambda path: path.write_text(lvm_text(0.3)),
}
UNNAMED_WRITERS = {
    "wav": write_wav,
    "flac": lambda path: soundfile.write(path, np.tile(SIGNALS.T / 8, (20, 1)), 1000),
    "npy": lambda path: np.save(path, SIGNALS),
}


def written(folder, suffix):
    path = folder / f"pump [1].{suffix}"
    (WRITERS | UNNAMED_WRITERS)[suffix](path)
    return path


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_recording(tmp_path, suffix):
    path = written(tmp_path, suffix)
    recording = read_file(path)
    assert_holds(recording, 3)
    assert (recording.channels, recording.units, recording.time) == (("x", "y", "z"), ("g",) * 3, START)
    assert not recording.problems
    np.testing.assert_array_equal(read_file(path, channels=["z", 1]).samples, recording.samples[[2, 0]])
    assert looks_like_recording(path)


@pytest.mark.parametrize("suffix", ["wav", "tdms", "h5", "mat", "parquet", "uff", "lvm"])
def test_the_first_bytes_tell_the_format(tmp_path, suffix):
    assert_holds(read_file(written(tmp_path, suffix).rename(tmp_path / "pump.dat")), 3)


@pytest.mark.parametrize("suffix", ["wav", "flac", "npy", "npz", "tdms", "h5", "parquet"])
def test_blocks_join_to_the_whole(tmp_path, monkeypatch, suffix):
    path = written(tmp_path, suffix)
    whole = read_file(path)
    monkeypatch.setattr(request, "BLOCK_VALUES", 700)
    blocks = list(read_blocks(path))
    assert len(blocks) > 2
    assert {(block.sample_rate_hz, block.time, *block.gaps) for block in blocks} == {
        (whole.sample_rate_hz, whole.time)
    }
    np.testing.assert_array_equal(np.hstack([block.samples for block in blocks]), whole.samples)


def test_one_long_tdms_segment_in_small_blocks(tmp_path, monkeypatch):
    write_tdms(tmp_path / "a.tdms", segments=1)
    monkeypatch.setattr(request, "BLOCK_VALUES", 39)
    np.testing.assert_allclose(read_file(tmp_path / "a.tdms").samples, SIGNALS, rtol=1e-6)


def test_threads_read_at_once(tmp_path):
    paths = [written(tmp_path, suffix) for suffix in [*WRITERS, "wav"]]
    with ThreadPoolExecutor(8) as pool:
        for recording in pool.map(read_file, paths * 4):
            assert_holds(recording, 3)


@pytest.mark.parametrize("suffix", ["wav", "flac", "tdms"])
def test_a_file_cut_short_is_reported_with_counts_and_not_padded(tmp_path, suffix):
    path = written(tmp_path, suffix)
    whole = read_file(path).samples
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 7 // 10])
    recording = read_file(path)
    held = recording.samples.shape[1]
    assert 0.3 < held / whole.shape[1] <= 0.7
    np.testing.assert_array_equal(recording.samples, whole[:, :held])
    assert f"{held:,}" in messages(recording, "cut_short")
    assert recording.problems[0].fatal


@pytest.mark.parametrize("suffix", ["h5", "mat", "npy", "npz", "parquet", "xlsx", "uff", "bunv"])
def test_other_files_cut_short_are_refused(tmp_path, suffix):
    path = written(tmp_path, suffix)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 8 // 10])
    assert "cut short" in refusal(path)


@pytest.mark.parametrize("suffix", [*WRITERS, *UNNAMED_WRITERS])
def test_damaged_files_give_a_recording_or_our_error_and_no_noise(tmp_path, capfd, caplog, suffix):
    path = written(tmp_path, suffix)
    sound, generator, refused = path.read_bytes(), np.random.default_rng(0), 0
    for _ in range(25):
        data = bytearray(sound[: generator.choice([len(sound), generator.integers(1, 400)], p=[0.7, 0.3])])
        for at in generator.integers(-300, 300, 4):
            data[at % len(data)] = generator.integers(256)
        path.write_bytes(data)
        try:
            assert read_file(path).samples.size
        except SwashplateError:
            refused += 1
    gc.collect()
    assert refused
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


@pytest.mark.parametrize(("subtype", "step"), [("PCM_U8", 2**-7), ("PCM_16", 2**-15), ("PCM_24", 2**-23)])
@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64"])
def test_whole_numbers_in_wav_are_fractions_of_full_scale(tmp_path, container, subtype, step):
    soundfile.write(tmp_path / "a.wav", SIGNALS.T / 8, 1000, subtype, format=container)
    recording = read_file(tmp_path / "a.wav", channels=[2])
    np.testing.assert_allclose(recording.samples, [Y / 8], atol=1.01 * step)
    assert (recording.samples.dtype, recording.problems) == (np.float32, [])


def test_wav_with_a_rate_of_zero_has_none(tmp_path):
    data = written(tmp_path, "wav").read_bytes()
    path = saved(tmp_path, data[:24] + bytes(4) + data[28:], "a.wav")
    assert_holds(read_file(path), 3, None)
    assert_holds(read_file(path, sample_rate_hz=0.5), 3, 0.5)


def test_broadcast_wav_has_a_start_time(tmp_path):
    data = written(tmp_path, "wav").read_bytes()
    chunk = b"bext" + struct.pack("<I", 602) + (bytes(320) + b"2024-03-2510:00:00").ljust(602, b"\0")
    path = saved(
        tmp_path, b"RIFF" + struct.pack("<I", len(data) + 602) + b"WAVE" + chunk + data[12:], "a.wav"
    )
    assert read_file(path).time == START


@pytest.mark.parametrize("line_end", [b"", b"\n", b"\r\n"])
def test_binary_uff_with_any_line_end_before_the_marker(tmp_path, line_end):
    write_binary_uff(tmp_path / "a.uff", line_end=line_end)
    assert_holds(read_file(tmp_path / "a.uff"), 3)
    cut = saved(tmp_path, (tmp_path / "a.uff").read_bytes()[:3000], "b.uff")
    assert "of 600 samples" in messages(read_file(cut), "cut_short")


def test_a_matlab_variable_of_unknown_type_does_not_crash_the_process(tmp_path):
    savemat(tmp_path / "a.mat", {"x": X})
    data = (
        (tmp_path / "a.mat")
        .read_bytes()
        .replace(struct.pack("<II", 9, X.nbytes), struct.pack("<II", 200, X.nbytes))
    )
    assert "damaged" in refusal(saved(tmp_path, data, "a.mat"))


def test_uff_with_uneven_steps_and_one_title(tmp_path):
    write_uff(tmp_path / "a.uff", abscissa_spacing=0, id1="Time")
    recording = read_file(tmp_path / "a.uff")
    assert_holds(recording, 3)
    assert recording.channels == ("point 1+X", "point 1+Y", "point 1+Z")


def test_uff_spectra_are_refused_unless_a_waveform_comes_with_them(tmp_path):
    write_uff(tmp_path / "a.uff", func_type=2, abscissa_spec_data_type=18)
    assert "spectrum" in refusal(tmp_path / "a.uff")
    write_uff(tmp_path / "a.uff", channels="x")
    assert_holds(read_file(tmp_path / "a.uff"), 1)


def test_lvm_segments_with_a_pause_between_them(tmp_path):
    recording = read_file(saved(tmp_path, lvm_text(2.5), "a.lvm"))
    assert_holds(recording, 3)
    assert list(recording.gaps) == [300]


def test_lvm_channels_that_were_given_no_samples(tmp_path):
    header = (
        "LabVIEW Measurement\nSeparator\tTab\nSamples\t600\t0\t600\nTime\t10:00:00\t10:00:00\t10:00:00\n"
        "X0\t0\t0\t0\nDelta_X\t0.001\t1.0\t0.001\n***End_of_Header***\nX_Value\tx\tUntitled\ty\tComment\n"
    )
    assert_holds(read_file(saved(tmp_path, header + rows("{t}\t{x}\t\t{y}"), "a.lvm")), 2)


def test_lvm_without_a_header_may_have_commas(tmp_path):
    assert_holds(read_file(saved(tmp_path, rows("{t},{x},{y}"), "a.lvm")), 2)


@pytest.mark.parametrize("share", [0, 0.5, 2])
def test_binary_uff_that_miscounts_its_bytes(tmp_path, share):
    write_binary_uff(path := tmp_path / "a.uff")
    path.write_bytes(path.read_bytes().replace(b"11%12d" % X.nbytes, b"11%12d" % (X.nbytes * share)))
    assert_holds(read_file(path), 3)


def test_a_header_beside_each_array_describes_that_one(tmp_path):
    variables = {"File_Header": {"Comment": "pump"}}
    for number, (name, unit, values) in enumerate([("Time", "s", TIMES), ("DE", "g", X), ("Mic", "Pa", Y)]):
        variables[f"Channel_{number}_Header"] = {"SignalName": name, "Unit": unit}
        variables[f"Channel_{number}_Data"] = values
    savemat(path := tmp_path / "a.mat", variables)
    assert_holds(recording := read_file(path), 2)
    assert (recording.channels, recording.units) == (("DE", "Mic"), ("g", "Pa"))


def test_a_group_that_describes_the_axis_tells_waveform_from_spectrum(tmp_path):
    def function(values, step, unit):
        return {"x_values": {"increment": step, "quantity": {"label": unit}}, "y_values": {"values": values}}

    savemat(path := tmp_path / "a.mat", {"Level": function(Y, 0.5, "Hz")})
    assert "spectrum" in refusal(path)
    savemat(path, {"Level": function(Y, 0.5, "Hz"), "Signal": function(X, 1.0, "ms")})
    assert_holds(read_file(path), 1)


def test_open_document_spreadsheet(tmp_path):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{{{}}}"/>'
    row = "<table:table-row>{}{}</table:table-row>"
    table = row.format(text.format("time"), text.format("x")) + rows(row.format(*map(number.format, "tx")))
    with zipfile.ZipFile(path := tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<table:table table:name="a">{table}</table:table>'.replace("\n", "")
        )
    assert_holds(read_file(path), 1)


def test_sheets(tmp_path):
    assert read_file(written(tmp_path, "xlsx")).rpm == 1480
    write_workbook(tmp_path / "b.xlsx", ["Before", "After"])
    assert "--channels, from: Before, After" in refusal(tmp_path / "b.xlsx")
    assert_holds(read_file(tmp_path / "b.xlsx", channels=["after", "x"]), 1)
    assert_holds(read_file(saved(tmp_path, "t\tx\n" + rows("{t}\t{x}"), "text.xls")), 1)


def test_a_workbook_keeps_small_numbers_and_empty_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(1, 0, ["x", 3.0, *(X * 1e-9)])
    np.testing.assert_allclose(read_file(tmp_path / "a.xlsx").samples[0, 1:], X * 1e-9, rtol=1e-6)
    assert read_cells(tmp_path / "a.xlsx")[:3] == [[""], ["x"], ["3"]]


@pytest.mark.parametrize(
    ("array", "channels", "rate"),
    [
        (X, 1, None),
        (SIGNALS.T, 3, None),
        (np.asfortranarray(SIGNALS).astype(">f4"), 3, None),
        (SIGNALS[None], 3, None),
        (np.column_stack([TIMES, X, Y]), 2, 1000),
        (np.rec.fromarrays([TIMES, X], names="time,x"), 1, 1000),
        (np.array(list(zip(TIMES, SIGNALS.T, strict=True)), [("t", float), ("acc", float, 3)]), 3, 1000),
    ],
)
def test_layouts_of_one_array(tmp_path, array, channels, rate):
    np.save(tmp_path / "a.npy", array)
    assert_holds(read_file(tmp_path / "a.npy"), channels, rate)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"x": np.array([{"a": 1}])}, "pickled"),
        ({"x": np.zeros((100, 300))}, "stack of recordings"),
        ({"x": np.zeros((4, 3, 300))}, "stack of recordings"),
        ({"x": X + 1j * Y}, "spectrum"),
        ({"f": TIMES, "pxx": X}, "spectrum"),
        ({"freq": TIMES, "response": X + 1j * Y}, "spectrum"),
        ({"run1": X, "run2": Y[:500]}, "--channels"),
        ({"acc": SIGNALS, "gyro": SIGNALS}, "--channels"),
        ({"a": X, "a_fs": 1000, "b": Y, "b_fs": 500}, "--channels"),
        ({"fs": 1000}, "no array"),
    ],
)
def test_arrays_that_are_no_one_recording(tmp_path, arrays, cause):
    np.savez(tmp_path / "a.npz", **arrays)
    assert cause in refusal(tmp_path / "a.npz")


def test_channels_choose_arrays_and_groups(tmp_path):
    np.savez(tmp_path / "a.npz", acc=SIGNALS, gyro=-SIGNALS, time=TIMES)
    assert_holds(read_file(tmp_path / "a.npz", channels=["acc"]), 3)
    savemat(tmp_path / "a.mat", {"before": {"x": Z, "y": Z, "fs": 50}, "after": {"x": X, "y": Y, "fs": 1000}})
    assert "after/x" in refusal(tmp_path / "a.mat")
    assert_holds(read_file(tmp_path / "a.mat", channels=["after"]), 2)
    assert_holds(read_file(tmp_path / "a.mat", channels=["after/x"]), 1)


def test_struct_arrays_with_a_time_base_for_each_rate(tmp_path):
    def structs(*members):
        return np.array(list(members), [("Name", object), ("Unit", object), ("Data", object)])

    long = np.tile(SIGNALS, 8)
    bases = structs(("", "", np.arange(1200) / 250), ("", "", np.arange(4800) / 1000))
    signals = structs(("force", "N", long[2, :1200]), ("current", "A", long[0]), ("vibration", "g", long[1]))
    savemat(tmp_path / "a.mat", {"run": {"X": bases, "Y": signals}})
    recording = read_file(tmp_path / "a.mat")
    assert (recording.channels, recording.units, recording.sample_rate_hz) == (
        ("current", "vibration"),
        ("A", "g"),
        1000,
    )
    assert "force" in messages(recording, "left_out")
    assert read_file(tmp_path / "a.mat", channels=["force"]).sample_rate_hz == 250


@pytest.mark.parametrize(
    ("name", "rpm"), [("X097RPM", 1797), ("speed_rpm", 1797), ("speed", None), ("max_rpm", None)]
)
def test_a_speed_counts_only_if_it_is_in_rpm(tmp_path, name, rpm):
    savemat(tmp_path / "a.mat", {"X097_DE_time": X[:, None], name: 1797})
    recording = read_file(tmp_path / "a.mat")
    assert_holds(recording, 1, None)
    assert recording.rpm == rpm


def test_matlab_7_3(tmp_path):
    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        file["run/x"], file["run/Fs"] = X[None], [[1000.0]]
        file["run/unit"] = np.array([[ord(letter)] for letter in "mm/s"], np.uint16)
        file["run/unit"].attrs["MATLAB_class"] = np.bytes_("char")
        file["#refs#/a"] = np.zeros(5000)
    with (tmp_path / "a.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    recording = read_file(tmp_path / "a.mat")
    assert_holds(recording, 1)
    assert recording.units == ("mm/s",)


def test_hdf5_counts_are_scaled_as_each_channel_says(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        for name, row in zip("xy", SIGNALS, strict=False):
            file[f"{name}/data"] = np.round((row - 1) * 1e4).astype(np.int32)
            file[name].attrs.update({"XInc": 0.001, "YInc": 1e-4, "YOrg": 1.0})
        file["elsewhere"] = h5py.ExternalLink("other.h5", "/")
    recording = read_file(tmp_path / "a.h5")
    np.testing.assert_allclose(recording.samples, SIGNALS[:2], atol=1e-6)
    assert (recording.channels, recording.sample_rate_hz) == (("x", "y"), 1000)


def test_declared_sizes_are_refused_before_anything_is_read(tmp_path):
    for length, cause in [(10**12, "over the limit"), (10**9, "read_blocks"), (10**6, "cut short")]:
        with h5py.File(tmp_path / "a.h5", "w") as file:
            file.create_dataset("x", (length,), "f4", chunks=(1000,))[:1000] = 1
        assert cause in refusal(tmp_path / "a.h5")
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(1_000_000, 16_000, 1)
    assert "over the limit" in refusal(tmp_path / "a.xlsx")
    packed = zlib.compress(struct.pack("<II", 14, 4 * 10**9))
    header = written(tmp_path, "mat").read_bytes()[:128]
    assert "over the limit" in refusal(
        saved(tmp_path, header + struct.pack("<II", 15, len(packed)) + packed, "a.mat")
    )


def test_what_is_no_file_at_all(tmp_path):
    assert "does not exist" in refusal(tmp_path / "gone.wav")
    assert "not a file" in refusal(tmp_path)
    assert "empty" in refusal(saved(tmp_path, b""))
    assert "a format that swashplate reads" in refusal(saved(tmp_path, bytes(range(256)) * 9, "a.bin"))


@pytest.mark.parametrize(
    ("name", "content", "is_recording"),
    [
        (".DS_Store", bytes(100), False),
        ("._a.wav", bytes(100), False),
        ("~$book.xlsx", bytes(100), False),
        ("a.csv.part", rows("{x}"), False),
        ("a.tdms_index", b"TDSh", False),
        ("pump.model", b"PK\3\4", False),
        ("notes.txt", "Pump 3 ran at 1480 rpm.\nCheck the coupling.\n", False),
        ("logger.log", "2024-03-25 10:00:00 saved the file\n" * 20, False),
        ("notes.csv", "who,what\nfitter,changed the filter\n", False),
        ("labels.csv", "file,label\n" + "a1.wav,healthy\n" * 20, False),
        ("2004.02.12.10.32.39", rows("{x}\t{y}"), True),
        ("a.txt", rows("{x}\t{y}").encode("utf-16"), True),
        ("failed.csv", "", True),
        ("damaged.WAV", "?", True),
    ],
    ids=lambda value: str(value)[:20],
)
def test_stray_files_are_told_from_recordings(tmp_path, name, content, is_recording):
    assert looks_like_recording(saved(tmp_path, content, name)) == is_recording
