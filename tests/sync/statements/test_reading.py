import csv
import io
import zipfile
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finance.money import format_number
from sync.statements.reading.amounts import minor_in
from sync.statements.reading.balances import Gap, check_balances
from sync.statements.reading.columns import Role
from sync.statements.reading.dates import day_in
from sync.statements.reading.files import read_file
from sync.statements.reading.statement import LARGEST_FILE, MOST_ROWS, Answers, Locked, TooLarge, Unreadable
from tests.sync.statements.files import encoded, nubank, ofx, xlsx


def read(content, **answers):
    return read_file("extrato", encoded(content), Answers(**answers))


def rows(content, **answers):
    reading = read(content, **answers)
    assert reading.question is None, reading.question.message
    return [(str(line.day), line.amount, line.description) for part in reading.statements for line in part.lines]


def complaint(content):
    with pytest.raises(Unreadable) as caught:
        read(content)
    return caught.value.message


@pytest.mark.parametrize(
    "text",
    ["-1.234,50", "-1,234.50", "-1234.5", "- 1 234,50", "R$ -1.234,50", "−R$\xa01.234,50", "(1.234,50)", "1.234,50-",
     "1.234,50 D", "-1234.500000000001", "-1.2345E+3"],
)  # fmt: skip
def test_an_amount_is_the_same_however_it_is_spelled(text):
    assert minor_in(1, text, None, "BRL") == -123450


@pytest.mark.parametrize("text", ["", ".", "1.23.4", "12,34,5", "1,2345", "(12", "NaN", "US$ 5,00", "9" * 40])
def test_what_is_no_exact_amount_is_refused(text):
    with pytest.raises(Unreadable):
        minor_in(1, text, ",", "BRL")


@pytest.mark.parametrize(
    "text",
    ["17/03/2026", "17/3/26", "17.03.2026", "17-03-2026 22:10", "2026-03-17", "2026/03/17", "20260317", "17032026",
     "2026-03-18T01:00:00Z", "17 de março de 2026", "17-Mar-26", "Mar 17, 2026", "ter, 17/03/2026", "46098"],
)  # fmt: skip
def test_a_date_is_the_same_however_it_is_spelled(text):
    assert day_in(text) == date(2026, 3, 17)


# Each has a purchase or payment of 80,50 at the Quitanda on 17 March.
LAYOUTS = [
    ("Nubank", False, nubank(("17/03/2026", "-80.50", "Quitanda"))),
    ("Nubank", True, 'date,title,amount\n2026-03-17,Quitanda,"80,50"'),
    ("Itaú", True, "data,lançamento,valor,id\n2026-03-17,Quitanda,80.5,7"),
    ("Itaú", False, xlsx(L=[
        ["Conta:", "1-2"], ["data", "lançamento", "ag./origem", "valor (R$)", "saldos (R$)"],
        ["16/03/2026", "SALDO ANTERIOR", "", "", 100], ["17/03/2026", "Quitanda", "", -80.5, ""],
        ["lançamentos futuros"], ["20/03/2026", "LUZ", "", -9, ""],
    ], Resumo=[["data", "valor"], ["17/03/2026", 19.5]])),
    ("Bradesco", False, "Data;Histórico;Docto.;Crédito (R$);Débito (R$);Saldo (R$)\n17/03/26;Quitanda;7;;80,50;1,00\n"
     "Últimos Lancamentos\nData;Histórico;Docto.;Crédito (R$);Débito (R$);\n17/03/26;Quitanda;7;;80,50;1,00\n"
     ";;Total;0,00;80,50"),
    ("Bradesco", True, "Data: 05/04/2026\rANA;;;1234\rData;Histórico;Valor(US$);Valor(R$);\r"
     "10/03;SALDO ANTERIOR;0,00;5,00\rRUI;;;5678\rData;Histórico;Valor(US$);Valor(R$);\r17/03;Quitanda;0,00;80,50\r"
     "Lançamentos programados\rData;Histórico;Valor(US$);Valor(R$);\r17/04;Loja 2/3;0,00;9,00".encode("cp1252")),
    ("Banco do Brasil", False, "Data,Lançamento,Detalhes,Nº documento,Valor,Tipo Lançamento\n"
     '17/03/2026,Quitanda,,1,"80,50",Saída\n00/00/0000,Saldo do dia,,,"1,00",'),
    ("Caixa", False, "Conta;Data_Mov;Nr_Doc;Historico;Valor;Deb_Cred\n012;20260317;1;Quitanda;80.50;D"),
    ("Inter", True, 'Data,Lançamento,Categoria,Tipo,Valor\n17/03/2026,Quitanda,OUTROS,Compra à vista,"R$ 80,50"'),
    ("C6 Bank", False, "Data Lançamento,Data Contábil,Título,Descrição,Entrada(R$),Saída(R$)\n"
     "17/03/2026,18/03/2026,Quitanda,,0.00,80.50"),
    ("Sicoob", False, "Data;Documento;Histórico;Valor\n17/03/2026;1;;80,50D\n;;Quitanda;"),
    ("XP", True, "Data;Estabelecimento;Portador;Valor;Parcela\n17/03/2026;Quitanda;ANA;R$ 80,50;-".encode("utf-16")),
    ("Tabela", False, "17/03/2026;Quitanda;-80,50"),
    ("Tabela", False, "Memo|Posted Date|Debit|Credit\nQuitanda|03/17/2026|80.50|"),
    ("Tabela", False, xlsx(A=[["Data;Descrição;Valor"], ["17/03/2026;Quitanda;-80,50"]])),
    ("Tabela", False, "<html><table><tr><th>Data<th colspan=2>Hist&oacute;rico<th>Valor"
     "<tr><td>17/03/2026<td>Quitanda<td><td>-80,50</table>"),
    ("OFX", False, ofx(("00021130", "9.00", "Saldo do dia"), ("20260317230000[-3:BRT]", " -80,50", "Quitanda"))),
    ("OFX", True, ofx(("20260317", "80.5", "<![CDATA[Quitanda]]>"), card=True).replace("OTHER", "DEBIT")),
]  # fmt: skip


@pytest.mark.parametrize(("layout", "card", "content"), LAYOUTS, ids=lambda value: str(value)[:16])
def test_each_layout_gives_the_holders_sign_and_only_transactions(layout, card, content):
    assert rows(content) == [("2026-03-17", -8050, "Quitanda")]
    assert [(part.layout, part.is_card) for part in read(content).statements] == [(layout, card)]


WORDS = st.sampled_from(["Pão", "açaí", "São João", 'Bar "Zé"', "a;b", "x, y", "Saldo Modas", "=1+1", "P&G", "<3"])
ROWS = st.lists(
    st.tuples(
        st.dates(date(2001, 1, 1), date(2060, 1, 1)),
        st.integers(-(10**12), 10**12),
        st.lists(WORDS, min_size=1, max_size=3).map(" ".join),
    ),
    max_size=12,
)


@given(
    ROWS,
    st.sampled_from(";,\t|"),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", "%d.%m.%y", "%d/%m/%Y %H:%M"]),
    st.sampled_from([format_number, lambda minor: format_number(minor).replace(".", "").replace(",", ".")]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
    st.sampled_from([str.upper, str.lower, str]),
    st.booleans(),
)
def test_rows_survive_any_way_of_saving_them(lines, separator, day, amount, newline, encoding, case, titled):
    lines = [(date(2026, 3, 17), -1, "Padaria"), *lines]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=newline)
    writer.writerows([["Extrato da conta"], []] * titled + [map(case, ["Data", "Valor", "Identificador", "Descrição"])])
    writer.writerows([when.strftime(day), amount(minor), "x", words] for when, minor, words in lines)
    expected = [(str(when), minor, words) for when, minor, words in lines]
    assert rows(text.getvalue().encode(encoding)) == expected
    tagged = ofx(*((f"{when:%Y%m%d}", amount(minor), words) for when, minor, words in lines))
    assert rows(tagged.replace("\n", newline).encode(encoding)) == expected


@pytest.mark.parametrize(
    ("content", "topic", "answer", "row"),
    [
        ("Data;Descrição;Valor\n03/04/2026;Bar;-5,00", "day_first", False, ("2026-03-04", -500, "Bar")),
        ("Data;Descrição;Valor\n17/03/2026;Bar;5,00", "purchases_positive", True, ("2026-03-17", -500, "Bar")),
        ("Data;Descrição;Valor\n17/03/2026;Bar;-1.500", "decimal_mark", ",", ("2026-03-17", -150000, "Bar")),
        ("Data;Descrição;Valor\n17/12;Bar;-5,00", "last_day", date(2026, 1, 9), ("2025-12-17", -500, "Bar")),
        (
            "Quando;O quê;Quanto\n17/03/2026;Bar;-5,00",
            "columns",
            [Role.DATE, Role.DESCRIPTION, Role.AMOUNT],
            ("2026-03-17", -500, "Bar"),
        ),
    ],
)
def test_what_can_be_read_two_ways_is_asked(content, topic, answer, row):
    assert read(content).question.topic == topic
    assert rows(content, **{topic: answer}) == [row]


def test_an_account_with_a_cards_column_names_keeps_its_signs():
    content = "Data;Lançamento;Valor\n17/03/2026;Salário;900,00\n18/03/2026;Pagamento de boleto;-5,00"
    assert [amount for _, amount, _ in rows(content)] == [90000, -500]


@pytest.mark.parametrize(
    "bad",
    ["31/02/2026,-1.00,x,Bar", "18/03/2026,abc,x,Bar", "18/03/2026,,x,Bar", ",-1.00,x,Bar", "18/03/2026,-1,50,x,Bar",
     '18/03/2026,-1.00,x,"Bar', "18/03/20"],
)  # fmt: skip
def test_a_row_that_cannot_be_read_is_named_by_its_line(bad):
    assert complaint(nubank(("17/03/2026", "-1.00", "Bar")) + f"\n{bad}\n19/03/2026,-1.00,x,Bar").startswith("Linha 4:")


def test_files_that_are_no_statement_say_what_they_are():
    whole = ofx(("20260317", "-1.00", "Bar"), ("20260318", "x", "Bar"))
    assert complaint(whole).startswith("Linha 15:")
    assert "termina no meio" in complaint(whole[:-60])
    assert "PDF" in complaint(b"%PDF-1.7")
    assert "vazio" in complaint(b"\n")
    assert "danificada" in complaint(xlsx(A=[["Data"]])[:-40])


def test_text_that_looks_like_noise_is_still_read():
    noisy = "AÇAÍ ÁGUA ÓTICA Nº § *** ###"
    assert rows(nubank(("17/03/2026", "-5.00", noisy)).encode("cp1252")) == [("2026-03-17", -500, noisy)]


def test_a_protected_file_says_so():
    content = bytearray(xlsx(A=[["Data"]]))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(Locked):
        read(bytes(content))


def test_files_past_the_limits_are_refused():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", b" " * (LARGEST_FILE + 1))
    for content in (b" " * (LARGEST_FILE + 1), packed.getvalue(), "<OFX>" + "<STMTTRN>" * (MOST_ROWS + 1)):
        with pytest.raises(TooLarge):
            read(content)


def test_running_balances_are_checked_in_either_order():
    header = "Data;Descrição;Valor;Saldo"
    lines = ["16/03/2026;A;-1,00;9,00", "17/03/2026;B;-2,00;7,00", "17/03/2026;C;-3,00;4,00"]
    for ordered in (lines, lines[::-1]):
        (statement,) = read("\n".join([header, *ordered])).statements
        assert check_balances(statement) == (1, [], (date(2026, 3, 17), 400))
    (statement,) = read("\n".join([header, lines[0], lines[2]])).statements
    assert check_balances(statement).gaps == [Gap(3, date(2026, 3, 17), 400, 600)]


CAIXA = "Conta;Data_Mov;Nr_Doc;{}Valor;Deb_Cred\n012;20260317;1;{}80.50;D\n012;20260317;0;{}900.00;C"


def test_a_table_that_lost_the_column_that_tells_its_balances_is_not_read_unasked():
    question = read(CAIXA.format("", "", "")).question
    assert (question.topic, "coluna “Historico”" in question.message) == ("columns", True)
    assert "coluna “Historico”" in complaint(CAIXA.format("Historico;", ";", ";"))
    assert rows(CAIXA.format("Descrição;", "Quitanda;", "SALDO DIA;")) == [("2026-03-17", -8050, "Quitanda")]


def test_a_balance_row_is_left_out_even_if_its_description_is_ignored():
    columns = [Role.IGNORE, Role.DATE, Role.IGNORE, Role.IGNORE, Role.AMOUNT, Role.DIRECTION]
    assert rows(CAIXA.format("Texto;", "Quitanda;", "SALDO DIA;"), columns=columns) == [("2026-03-17", -8050, "")]
