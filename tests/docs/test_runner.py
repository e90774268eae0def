import pytest

from tests.docs.runner import run_page


def run(tmp_path, *blocks):
    page = tmp_path / "page.md"
    page.write_text("".join(f"Prose.\n\n```{block}\n```\n" for block in blocks))
    return run_page(page, tmp_path)


def test_blocks_share_their_folder_and_variables(tmp_path):
    blocks = [
        "sh\nmkdir inner && cd inner\nexport WHO=Ada",
        "text file=deep/note.txt\none\ntwo\nthree",
        "console\n$ cat deep/note.txt\no...\n...\n$ echo \\\n  $WHO >&2; exit 3  # exits 3\nAda",
        "console\n$ cat <<'EOF'\n$WHO\nEOF\n$WHO\n$ true",
        "python\nopen('made', 'w')",
        "sh skip\nfalse",
        "yaml\nshown: only",
    ]
    assert run(tmp_path, *blocks) == 5
    assert (tmp_path / "inner/made").exists()


@pytest.mark.parametrize(
    "block",
    [
        "console\n$ echo one\ntwo",
        "console\n$ echo unlisted",
        "console\n$ true  # exits 3",
        "console\necho no prompt",
        "sh\nfalse\ntrue",
        "python\n1 / 0",
    ],
)
def test_a_block_that_is_wrong_fails_with_its_line(tmp_path, block):
    with pytest.raises(AssertionError, match=r"page\.md:3: "):
        run(tmp_path, block)
