# SPDX-License-Identifier: GPL-2.0
"""Task names, paths and marks stay text in every format."""

import json
import re
import unicodedata
from html.parser import HTMLParser

import pytest

from harness.browser import browser
from harness.tracer import tracer

# Both fill the 15 bytes of a task's name. The second also names a file, so it has no slash.
NAME = b'</script>\x1b[7m"\xff'
FILE_NAME = b"<img src=x>'\n;\x9b"
MARK = b'<!--</script><script>alert(1)</script>\x1b]0;title\x07\r\n\xe2\x80\xae\\"\xc3'


def quoted(text):
    return "$'" + "".join(f"\\x{byte:02x}" for byte in text) + "'"


@pytest.fixture(scope="module")
def run(shared_machine):
    """Runs a command on a saved trace of hostile names, and gives its bytes."""
    with shared_machine.workspace() as machine:
        with tracer(machine) as bpfpersist:
            bpfpersist.attach("sched,proc,raw_syscalls:*,cpu-clock/freq=999,stacks/")
            machine.run(
                f"cp $(type -P rename_self) {quoted(FILE_NAME)};"
                f"./{quoted(FILE_NAME)} {quoted(NAME)}; ./{quoted(FILE_NAME)} {quoted(FILE_NAME)};"
                f"bpfpersist mark {quoted(MARK)}"
            )
            path = bpfpersist.drain()
        yield lambda *words: machine.run(["bpfpersist", *words, "-i", path]).data


def as_safe_text(output):
    text = output.decode()
    unsafe = {c for c in set(text) if unicodedata.category(c) in ("Cc", "Cf")} - set("\n\t")
    assert not unsafe
    return text


@pytest.mark.parametrize("style", ["text", "ftrace"])
def test_show(run, style):
    text = as_safe_text(run("show", "--format", style))
    assert r'prev_comm=</script>\x1b[7m"\xff prev_pid' in text
    assert r"filename=./<img src=x>'\x0a;\x9b pid" in text
    assert r"alert(1)</script>\x1b]0;title\x07\x0d\x0a\xe2\x80\xae\"\xc3" + "\n" in text


def test_show_in_colour_has_only_our_own_escapes(run):
    coloured = run("show", "--color", "always")
    assert b"\x1b[7m" not in coloured
    assert re.sub(rb"\x1b\[[0-9;]*m", b"", coloured) == run("show") != coloured


def test_show_json(run):
    events = [
        json.loads(line) for line in as_safe_text(run("show", "--format", "json")).splitlines()
    ]
    for text, place in [
        (NAME, lambda event: event["comm"]),
        (b"./" + FILE_NAME, lambda event: event["fields"].get("filename")),
        (MARK, lambda event: event["fields"].get("text")),
    ]:
        assert text.decode(errors="backslashreplace") in map(place, events)


@pytest.mark.parametrize("command", [["report"], ["report", "sched"], ["top", "sched"]])
def test_tables(run, command):
    assert r"</script>\x1b[7m" in as_safe_text(run(*command, "--limit", "0"))


def test_report_json(run):
    report = json.dumps(json.loads(as_safe_text(run("report", "--format", "json", "--limit", "0"))))
    assert r"</script>\\x1b[7m" in report
    assert r"title\\x07" in report


def test_report_folded(run):
    lines = as_safe_text(run("report", "functions", "--format", "folded")).splitlines()
    assert all(re.fullmatch(r".+ \d+", line) for line in lines)
    roots = {line.split(";")[0] for line in lines}
    assert any(root.startswith("<img") and root.endswith(r"\x9b") for root in roots)


def test_report_html(run):
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)

    tags = []
    Tags().feed(as_safe_text(run("report", "--format", "html", "--limit", "0")))
    assert tags.count("script") == 2
    assert "img" not in tags


@pytest.mark.host_only
def test_report_html_in_a_browser(run, tmp_path):
    with browser(tmp_path, run("report", "--format", "html", "--limit", "0")) as page:
        text = page.execute_script("return document.querySelector('main').textContent")
        assert r'</script>\x1b[7m"\xff' in text
        assert r"<img src=x>'\x0a;\x9b" in text
        assert page.execute_script("return data.notes[0][2]").startswith("<!--</script><script>")
        assert page.execute_script("return document.images.length") == 0
