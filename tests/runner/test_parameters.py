import ast
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_notebook
from papermill.translators import PythonTranslator

from webclust.errors import InputError
from webclust.handover import REPORT_FOLDER_VARIABLE
from webclust.runner import begin
from webclust.runner.parameters import Unquoted, check, declared, read_yaml


def parameters(source):
    return declared(new_notebook(cells=[new_code_cell(source, metadata={"tags": ["parameters"]})]))


def typed(annotation, text):
    return check({"x": Unquoted(text)}, parameters(f"x: {annotation} = None"))["x"]


@pytest.mark.parametrize(
    ("annotation", "text", "expected"),
    [
        ("list[int]", "[1,2]", [1, 2]),
        ("list[int]", "1, 2", [1, 2]),
        ("list[int]", "7", [7]),
        ("list[int | None]", "[1, null]", [1, None]),
        ("list[list[int]]", "[[1], [2, 3]]", [[1], [2, 3]]),
        ("list[str] | None", "a,b", ["a", "b"]),
        ("list[str] | None", "[no, 2013, 007, 'a,b']", ["no", "2013", "007", "a,b"]),
        ("list[str] | None", "None", None),
        ("list[str]", "[]", []),
        ("list[str] | str", "a", "a"),
        ("list[str] | str", "[a]", ["a"]),
        ("float", "1e-3", 0.001),
        ("float", "2", 2.0),
        ("int", "010", 10),
        ("int | float", "0.5", 0.5),
        ("str", "007", "007"),
        ("str", "[draft] a, b: #1", "[draft] a, b: #1"),
        ("str", "None", "None"),
        ("bool", "False", False),
        ("Optional[int]", "null", None),
        ("Literal['none', 'idf']", "none", "none"),
        ("Literal['auto'] | int", "5", 5),
        ("Literal[1, 2]", "2", 2),
        ("list[Literal['no', 'yes']]", "no,yes", ["no", "yes"]),
        ("dict[str, float]", "{a: 1}", {"a": 1.0}),
        ("Anything", "1e-3", 0.001),
        ("Anything", "a,b", "a,b"),
    ],
)
def test_the_annotation_decides_the_type(annotation, text, expected):
    assert repr(typed(annotation, text)) == repr(expected)


@pytest.mark.parametrize(
    ("annotation", "text"),
    [
        ("int", "1.5"),
        ("int", "true"),
        ("int", "null"),
        ("int", ""),
        ("float", "nan"),
        ("bool", "2"),
        ("list[int]", "[1, x]"),
        ("list[int]", "[1, 2"),
        ("list[int]", "&a [*a]"),
        ("list[str]", "[[a]]"),
        ("list[str]", "a,,b"),
        ("Literal['a', 'b']", "c"),
        ("Annotated[float, Field(gt=0, le=1)]", "1.5"),
        ("Annotated[list[PositiveInt], Field(min_length=1)]", "[]"),
    ],
)
def test_a_wrong_type_is_refused_by_name(annotation, text):
    with pytest.raises(InputError, match="Parameter 'x' must be"):
        typed(annotation, text)


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'seed'"):
        check({"sead": 1}, parameters("corpus: str = 'a'\nseed: int = 0"))


def test_without_an_annotation_the_default_gives_the_type():
    found = parameters("name = 'a'\nsizes = [1]\nlimit = None\nroot = 2 ** 4")
    values = {"name": "007", "sizes": "3,4", "limit": "5", "root": "9"}
    expected = {"name": "007", "sizes": [3, 4], "limit": 5, "root": 9}
    assert check({name: Unquoted(text) for name, text in values.items()}, found) == expected


@given(st.lists(st.text(min_size=1)), st.floats(allow_nan=False, allow_infinity=False), st.integers())
def test_values_survive_from_a_yaml_writer_to_the_injected_cell(tmp_path_factory, words, rate, count):
    path = tmp_path_factory.getbasetemp() / "values.yaml"
    values = {"words": words, "rate": rate, "count": count}
    path.write_text(yaml.safe_dump(values))
    checked = check(read_yaml(path), parameters("words: list[str] = []\nrate: float = 0\ncount: int = 0"))
    assert {name: ast.literal_eval(PythonTranslator.translate(value)) for name, value in checked.items()} == values


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_however_an_editor_saved_it(tmp_path, encoding):
    (path := tmp_path / "p.yaml").write_bytes("name: año 中国\r\n".encode(encoding))
    assert read_yaml(path) == {"name": "año 中国"}


@pytest.mark.parametrize(
    ("text", "message"),
    [("a: 1\na: 2", "line 2: 'a' is given twice"), ("a: [1\n", "not valid YAML"), ("- 1", "name: value")],
)
def test_a_faulty_file_names_the_cause(tmp_path, text, message):
    Path(path := tmp_path / "p.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_yaml(path)


CELL = "corpus: str = 'manual'\ncolumns: Literal['none', 'idf'] = 'none'\nsizes: list[int] = [1]\nn: PositiveInt = 1"


def begun(**values):
    namespace = {"In": ["", "import os", CELL, "begin(globals())"], "corpus": "manual", "columns": "none", **values}
    begin(namespace)
    return namespace


def test_begin_refuses_a_bad_value_and_mends_what_papermill_left_as_text():
    assert begun(corpus=Path("pages"))["corpus"] == "pages"
    assert begun(sizes="[1, 2]")["sizes"] == [1, 2]
    with pytest.raises(InputError, match=r"'columns' must be Literal\['none', 'idf'\], not 'IDF'"):
        begun(columns="IDF")
    with pytest.raises(InputError, match="'n' must be PositiveInt"):
        begun(n=0)


@pytest.mark.parametrize(
    ("corpus", "by_runner", "expected"),
    [("pages", False, "."), ("../pages", False, "notebooks"), ("manual", False, "."), ("pages", True, "notebooks")],
)
def test_begin_starts_relative_paths_where_the_command_does(project, monkeypatch, corpus, by_runner, expected):
    (start := project.folder / "notebooks").mkdir()
    monkeypatch.chdir(start)
    monkeypatch.setattr("webclust.runner.start.KERNEL_START", start)
    monkeypatch.setattr("sys.path", [])
    if by_runner:
        monkeypatch.setenv(REPORT_FOLDER_VARIABLE, "")
    for _ in range(2):
        begun(corpus=corpus)
        assert Path.cwd().samefile(project.folder / expected)


def test_begin_refuses_a_name_that_papermill_injected_and_the_cell_lacks():
    injected = PythonTranslator.codify({"colums": "idf", "PAPERMILL_INPUT_PATH": "a.ipynb"}).strip()
    with pytest.raises(InputError, match=r"Unknown parameter 'colums'\. Did you mean 'columns'"):
        begin({"In": ["", CELL, injected, "begin(globals())"]})
    begin({"In": ["", CELL, injected.replace("colums", "columns"), "begin(globals())"]})


@pytest.mark.parametrize(("annotation", "value"), [("tuple[int, int]", (1, 2)), ("set[str]", {"a", "b"})])
def test_begin_restores_the_tuples_and_sets_that_papermill_turns_into_text(annotation, value):
    namespace = {"In": ["", f"x: {annotation} = None"], "x": ast.literal_eval(PythonTranslator.translate(value))}
    begin(namespace)
    assert namespace["x"] == value


def test_an_alias_from_a_cell_above_is_checked_before_a_kernel_starts():
    above = new_code_cell("Model = Literal['none', 'Model']\nModels = list[Model]")
    cell = new_code_cell("x: Optional[Models] = None", metadata={"tags": ["parameters"]})
    found = declared(new_notebook(cells=[above, cell]))
    assert check({"x": Unquoted("none,Model")}, found) == {"x": ["none", "Model"]}
    with pytest.raises(InputError, match="should be 'none' or 'Model'"):
        check({"x": Unquoted("idf")}, found)


@pytest.mark.parametrize(
    ("annotation", "right", "wrong", "reason"),
    [
        ("Count", "1", "0", "greater than or equal to 1"),
        ("Optional[Count]", "null", "0", "greater than or equal to 1"),
        ("Counts", "1,2", "[]", "at least 1 item"),
        ("Seed", "0", "4294967296", "less than 4294967296"),
        ("Shares", "0,1", "0.5,2", "less than or equal to 1"),
    ],
)
def test_our_types_are_read_by_papermill_and_a_refusal_gives_the_range(annotation, right, wrong, reason):
    [seen] = PythonTranslator.inspect({"source": f"x: {annotation} = None  # why"})
    assert (seen.inferred_type_name, seen.help) == (annotation, "why")
    typed(annotation, right)
    with pytest.raises(InputError, match=reason):
        typed(annotation, wrong)
