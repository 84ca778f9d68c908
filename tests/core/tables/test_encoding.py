import pytest

ROWS = "1.5;22.25\n" * 2000
WESTERN = ["Temp (°C)", "Größe", "Año", "Fläche (m²)", "Volume (m³)", "Price (£)", "µg/L", "Durée", "Høyde", "Längd"]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *(("cp1252", name) for name in WESTERN),
        ("cp1250", "Długość"),
        ("cp1251", "Температура"),
        ("cp1253", "Θερμοκρασία"),
        ("cp1254", "Sıcaklık"),
        ("cp932", "空気の温度です"),
        ("utf-8", "µ"),
        ("utf-16", "Größe"),
        ("utf-16-le", "Größe"),
    ],
)
def test_one_name_over_many_digits(read, encoding, name):
    assert read(f"{name};b\n{ROWS}".encode(encoding)).frame.columns[0] == name


def test_the_language_decides_a_close_case_but_not_a_clear_one(read):
    assert read(f"Čas;Teplota\n{ROWS}".encode("cp1250"), language="cs-CZ").frame.columns[0] == "Čas"
    assert read(f"Температура;b\n{ROWS}".encode("cp1251"), language="en").frame.columns[0] == "Температура"
    assert read(f"Größe;b\n{ROWS}".encode(), language="ja").frame.columns[0] == "Größe"


def test_a_letter_far_down_counts(read):
    text = "a;b\n" + "1.5;x\n" * 200_000 + "2.5;Größe\n"
    assert read(text.encode("cp1252")).frame["b"].iloc[-1] == "Größe"


def test_encoding_can_be_chosen(read):
    assert read("ř,b\n1.5,2\n2.5,3\n".encode("cp1250"), encoding="cp1250").frame.columns[0] == "ř"
