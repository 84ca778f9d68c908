"""What the words in a column's name say about it."""

import re


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


LABEL_WORDS = vocabulary("class classes label labels target clase classe klasse etiqueta класс")
KIND_WORDS = vocabulary(
    "species diagnosis outcome category cat variety cultivar group cluster type digit attack fault anomaly outlier "
    "failure fraud especie tipo grupo gruppe sorte"
)
CODE_WORDS = vocabulary(
    "protocol proto code status state site station region batch condition treatment mode flag flags qc changepoint "
    "plate block plot fold"
)
ID_WORDS = vocabulary("id uid uuid guid identifier zip zipcode postcode phone ip mac isbn fips barcode")
RECORD_WORDS = vocabulary(
    "subject patient participant specimen user customer serial rownames index idx row record sample case obs "
    "observation key run trial replicate scan instant proben muestra seq sequence rec"
)
NUMBER_WORDS = vocabulary("no nr num number nummer numero número #")
PORT_WORDS = vocabulary("port sport dport srcport dstport dsport spt dpt")
END_WORDS = vocabulary("src dst source dest destination local remote client server in out tcp udp")
WELL_WORDS = vocabulary("well wells plate position pos id sample barcode")
DATE_WORDS = vocabulary("date datetime timestamp fecha datum zeitstempel mjd yyyymmdd yyyymm")
CLOCK_WORDS = vocabulary(
    "time t ts epoch elapsed zeit uhrzeit tiempo hora temps heure seconds secs millis hhmm hhmmss uptime "
    "utc gmt lst mst est cst pst cet"
)
DURATION_WORDS = vocabulary("minutes hours days")
MOMENT_WORDS = CLOCK_WORDS | vocabulary("start end first last seen created updated stime ltime at unix")
AMOUNT_WORDS = vocabulary("count counts n num number total age score size length amount of per")
MEASURE_WORDS = vocabulary(
    "wavelength wavenumber lambda wl nm frequency freq hz depth distance height altitude position "
    "angle theta temperature temp pressure voltage energy mass dose age speed load mm cm km deg concentration conc"
)

_NO_NAME = re.compile(r"(Column|Unnamed:) \d+|\d+")
_BRACKETED = re.compile(r"(?<=.)[(\[].*")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z]|nummer$)")
_WORD = re.compile(r"[^\W\d_]+|\d+")


def words_of(name: str) -> tuple[str, ...]:
    """In lower case and without a unit in brackets. A name that the file did not give has none."""
    if _NO_NAME.fullmatch(name):
        return ()
    return tuple(_WORD.findall(_JOINT.sub(" ", _BRACKETED.sub("", name)).lower())) or (name,)
