from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from made_signals import vibration, write_wav

from swashplate import Recording, SwashplateError
from swashplate.io import list_entries, typed_number
from swashplate.io.entry import Entry

CLEAN = "file,label,rpm,time\nrun/a.wav,healthy,1480.5,2026-03-31T14:05\nrun/b.wav,изношен 2,,2026-04-01\n"
TIMES = [datetime(2026, 3, 31, 14, 5, tzinfo=UTC), datetime(2026, 4, 1, tzinfo=UTC)]


@pytest.fixture
def folder(tmp_path):
    for name in "ab":
        write_wav(tmp_path / "run" / f"{name}.wav", vibration(seconds=0.01))
    return tmp_path


def from_table(folder, text, name="labels.csv", encoding="utf-8", **options):
    (folder / name).write_bytes(text.encode(encoding))
    return list_entries(folder / name, **options)


def test_a_speed_of_0_is_kept_and_a_rate_of_0_is_unknown(folder):
    (entry,) = from_table(folder, "file,rpm,sample_rate_hz\nrun/a.wav,0,0\n")
    assert (entry.rpm, entry.sample_rate_hz) == (0, None)


def test_entries_take_the_cells_of_a_data_frame():
    entry = Entry(Path("a.wav"), "a", label=np.int64(1), rpm=np.nan, pump=np.nan, sample_rate_hz=np.nan)
    assert (entry.label, entry.rpm, entry.pump, entry.sample_rate_hz) == ("1", None, None, None)
    assert Recording(np.zeros(9), rpm=np.nan).rpm is None


@pytest.mark.parametrize("rpm", [-5, "1500", np.inf])
def test_what_is_no_speed_is_refused(rpm):
    with pytest.raises(SwashplateError, match="shaft's speed"):
        Entry(Path("a.wav"), "a", rpm=rpm)
    with pytest.raises(SwashplateError, match="shaft's speed"):
        Recording(np.zeros(9), rpm=rpm)


def test_none_is_no_data():
    with pytest.raises(SwashplateError, match="not a recording"):
        list_entries(None)


def test_padding_with_nul_makes_no_second_state(folder):
    entries = from_table(folder, "file,label\nrun/a.wav,healthy\nrun/b.wav,healthy\0\n")
    assert [entry.label for entry in entries] == ["healthy"] * 2


def assert_clean(entries, folder):
    assert [(entry.source, entry.label, entry.rpm, entry.time) for entry in entries] == [
        (folder / "run" / "a.wav", "healthy", 1480.5, TIMES[0]),
        (folder / "run" / "b.wav", "изношен 2", None, TIMES[1]),
    ]


SAVINGS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("1480.5", "1.480,5"),
    "tabs": CLEAN.replace(",", "\t"),
    "headings": CLEAN.replace("file,label,rpm,time", "File Name, LABEL ,Speed (rpm),Timestamp"),
    "spaces and empty rows": CLEAN.replace(",", " , ").replace("\n", "\r\n,,,\r\n\r\n"),
    "title and remark": f"Pump 7: file list\nFile\n\n{CLEAN}\nChecked in April\n",
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "backslashes and case": CLEAN.replace("run/a.wav", r".\RUN\A.WAV"),
    "copied from Windows": CLEAN.replace("run/", "C:\\Users\\kim\\run\\"),
    "units and no value": CLEAN.replace("1480.5", "1480.5 RPM").replace(",,", ",n/a,"),
    "day first": CLEAN.replace("2026-03-31T", "31/03/2026 ").replace("2026-04-01", "1/4/26"),
    "month first": CLEAN.replace("2026-03-31T14:05", "3/31/2026 2:05 PM").replace("2026-04-01", "4/1/2026"),
    "dots and words": CLEAN.replace("2026-03-31T", "31 Mar 2026 ").replace("2026-04-01", "01.04.2026"),
    "zones and epoch": CLEAN.replace("14:05", "16:05+02:00").replace("2026-04-01", "1775001600"),
    "Excel day numbers": CLEAN.replace("2026-03-31T14:05", "46112.5868055556").replace("2026-04-01", "46113"),
    "full-width digits and an error cell": CLEAN.replace("1480.5", "１４８０．５").replace(",,", ",#DIV/0!,"),
    "date beside time": CLEAN.replace("time", "date,time").replace("T14", ",14"),
}


@pytest.mark.parametrize("name", ["labels.csv", "March.txt"])
@pytest.mark.parametrize("saving", SAVINGS)
def test_savings_of_a_table_give_the_same_entries(folder, saving, name):
    assert_clean(from_table(folder, SAVINGS[saving], name), folder)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings(folder, encoding):
    assert_clean(from_table(folder, CLEAN, "list.csv", encoding), folder)


def test_an_excel_table_in_its_folder(folder):
    with xlsxwriter.Workbook(folder / "Labels.xlsx", {"remove_timezone": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Pump 7"])
        sheet.write_row(2, 1, ["File", "Label", "RPM", "Load", "Time"])
        sheet.write_row(3, 1, ["run\\a.wav", "healthy", 1480.5, 2])
        sheet.write_row(4, 1, ["run\\b.wav", "изношен 2", None, 2.5])
        sheet.write_column(3, 5, TIMES, book.add_format({"num_format": "dd/mm/yy hh:mm"}))
    assert_clean(list_entries(folder), folder)
    assert [entry.label for entry in list_entries(folder, label="LOAD")] == ["2", "2.5"]


def test_names_that_differ_in_case_or_spacing_are_one(folder):
    rows = [
        "a.wav,loose  slipper,P 1",
        "b.wav,Loose slipper,p1",
        "c.wav,Loose slipper,1_12",
        "d.wav,LOOSE_SLIPPER,11_2",
    ]
    entries = from_table(folder, "\n".join(["file,label,pump", *rows]))
    assert {entry.label for entry in entries} == {"Loose slipper"}
    assert [entry.pump for entry in entries] == ["P 1", "P 1", "1_12", "11_2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,time\na.wav,01/02/2026", r"`time` in row 2 .*'01/02/2026'.*either way"),
        ("file,time\n\na.wav,14:05", "row 3 .*not a whole date"),
        ("file,time\na.wav,2026-03-31 14:05 IST", "not a whole date"),
        ("file,rpm\na.wav,fast", "`rpm` in row 2 .*not a number"),
        ("file,rpm\na.wav,-5", "above 0"),
        ("file;sample_rate_hz\na.wav;12.800", "12.8 or 12800"),
        ("file,rpm\na.wav,1480\nb.wav,1480,5\nc.wav,1480", "Row 3 .*more cells"),
        ("file,label,Label\na.wav,x,y", "two columns"),
        ("sample,label\na.wav,x", "no column `file`"),
        ("file,label\n", "lists no recordings"),
    ],
)
def test_what_is_unclear_is_refused_by_name(folder, text, message):
    with pytest.raises(SwashplateError, match=message):
        from_table(folder, text)


def test_an_unknown_label_column_lists_the_others(folder):
    with pytest.raises(SwashplateError, match=r"no column 'fault'.*file, label, rpm, time"):
        from_table(folder, CLEAN, label="fault")
    with pytest.raises(SwashplateError, match="--label fault"):
        list_entries(folder / "run", label="fault")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,480", 1480),
        ("1.480", 1480),
        ("700.000", 700),
        ("1'480", 1480),
        ("1,480.5", 1480.5),
        ("1.5E+03", 1500),
    ],
)
def test_typed_speeds(text, value):
    assert typed_number(text, "rpm", within=(30, 60_000)) == value


def test_sub_folders_name_states_in_natural_order_and_strays_do_no_harm(tmp_path):
    files = ["healthy/run2.wav", "healthy/run10.wav", "worn 2/may/1.wav", "Worn 10/1.WAV"]
    for name in [*files, "healthy/._run2.wav", "__MACOSX/healthy/run2.wav", ".trash/old.wav"]:
        write_wav(tmp_path / name, vibration(seconds=0.01))
    strays = {
        ".DS_Store": "\0\0\0\1Bud1",
        "labels.txt": "healthy\nworn\n",
        "healthy/notes.txt": "Recorded on the test stand.\n",
        "results.csv": "file,status\nhealthy/run2.wav,diagnosed\n",
    }
    for name, text in strays.items():
        (tmp_path / name).write_text(text)
    found = [(entry.source, entry.label) for entry in list_entries(tmp_path)]
    assert found == [(tmp_path / name, name.split("/")[0]) for name in files]
    states = [entry.label for entry in list_entries([tmp_path / "healthy", tmp_path / "W*"])]
    assert states == ["healthy", "healthy", "Worn 10"]


def test_a_recording_whose_preamble_names_a_file_is_no_table(tmp_path):
    rows = "".join(f"{row / 1000},{row % 7}\n" for row in range(50))
    [entry] = from_table(tmp_path, f"File,run1.dat\ntime,x\n{rows}", "run1.csv")
    assert entry.source == tmp_path / "run1.csv"


def test_wildcards_missing_files_and_recordings_keep_their_order(folder, monkeypatch):
    monkeypatch.chdir(folder)
    entries = list_entries(["z.wav", "run/*.wav", Recording(vibration(), name="live")])
    assert [Path(entry.name).name for entry in entries] == ["z.wav", "a.wav", "b.wav", "live"]
    assert entries[0].source == folder / "z.wav"


def test_a_table_given_with_its_own_files_lists_them_once(folder):
    from_table(folder, CLEAN)
    assert_clean(list_entries([folder / "run" / "a.wav", folder / "labels.csv"]), folder)


def test_two_tables_that_differ_are_refused(folder):
    from_table(folder, CLEAN)
    from_table(folder, CLEAN.replace("healthy", "worn").replace(",", "\t"), "labels.tsv")
    with pytest.raises(SwashplateError, match=r"labels\.csv and labels\.tsv differ"):
        list_entries(folder)


@pytest.mark.parametrize("name", [".", "*.wav"])
def test_nothing_found_is_refused(tmp_path, name):
    with pytest.raises(SwashplateError, match="no recordings in"):
        list_entries(tmp_path / name)


PIECES = st.sampled_from(
    [*',;"\n\0\\/:.- ', "..", "C:", "a.wav", "31", "02", "2026", "9" * 400, "Mar", "days", "é"]
)


@settings(max_examples=200)
@given(st.lists(st.lists(PIECES, max_size=6).map("".join), min_size=3, max_size=3))
def test_a_damaged_table_gives_entries_or_our_own_error(tmp_path_factory, cells):
    with suppress(SwashplateError):
        entries = from_table(tmp_path_factory.mktemp("table"), "file,rpm,time\n" + ",".join(cells))
        assert all(
            entry.source.is_absolute() and (entry.rpm is None or 0 <= entry.rpm < 1e300) for entry in entries
        )
