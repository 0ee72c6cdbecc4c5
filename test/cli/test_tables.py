from depthseg_ros.cli.options import print_table


def test_a_narrow_terminal_loses_no_letter_of_a_table(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "30")
    rows = [["[red]Depth", "Kinect-like", "estimated"], ["Calibration", "1234.567", "[b]"]]
    print_table(rows)
    printed = [letter for letter in capsys.readouterr().out if "!" <= letter <= "~"]
    assert sorted(printed) == sorted("".join(cell for row in rows for cell in row))
