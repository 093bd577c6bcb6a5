# SPDX-License-Identifier: GPL-2.0
"""The HTML report, in a browser."""

import re
import shlex

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from harness.browser import browser
from harness.machine import wait_until
from harness.tracer import tracer

pytestmark = pytest.mark.host_only


@pytest.fixture(scope="module")
def saved(shared_machine):
    """A machine, the path of a trace on it, and the pid of the trace's workload."""
    with shared_machine.workspace() as machine:
        with tracer(machine) as bpfpersist:
            bpfpersist.attach("sched,cpu-clock/freq=999,stacks/")
            pid = machine.run(["rename_self", "spinner"]).pid
            bpfpersist("mark", "spun")
            path = bpfpersist.drain()
        yield machine, path, pid


@pytest.fixture(scope="module")
def opened(saved, tmp_path_factory):
    machine, path, _ = saved
    html = machine.run(["bpfpersist", "report", "-i", path, "--format", "html", "--limit", "0"])
    with browser(tmp_path_factory.mktemp("page"), html.data) as page:
        yield page


@pytest.fixture
def page(opened):
    opened.refresh()
    opened.execute_script("scrollTo(0, 0)")
    return opened


def find(page, selector):
    return page.find_element(By.CSS_SELECTOR, selector)


def point(page, canvas, x, y):
    """Selenium counts from the middle of an element."""
    size = canvas.size
    return ActionChains(page, duration=0).move_to_element_with_offset(
        canvas, int(x - size["width"] / 2), int(y - size["height"] / 2)
    )


def command_after(page, action):
    before = find(page, "#timeline code").text
    action()
    wait_until(lambda: find(page, "#timeline code").text != before, "the timeline to move")
    return shlex.split(find(page, "#timeline code").text)


def test_the_page_fetches_nothing_and_has_every_table(page, saved):
    machine, path, _ = saved
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
    text = machine.run(["bpfpersist", "report", "sched", "-i", path]).stdout
    titles = [title.text for title in page.find_elements(By.CSS_SELECTOR, "#sched h3")]
    assert titles and all(title in text for title in titles)


def test_the_timeline_has_the_runs_of_the_trace(page, saved):
    machine, path, pid = saved
    data = page.execute_script("return data")
    index = [tid for _, tid, _ in data["timeline"]["threads"]].index(pid)
    slices = [lane["slices"] for lane in data["timeline"]["lanes"]]
    runs = sum(n for lane in slices for n, who in zip(lane[3::5], lane[4::5]) if who == index)
    shown = machine.run(["bpfpersist", "show", "-i", path, "-e", "sched:sched_switch"]).stdout

    assert runs == shown.count(f" next_pid={pid} ") >= 3
    assert [text for _, _, text in data["notes"]] == ["spun"]
    for heat_map in data["heatMaps"]:
        assert sum(heat_map["cells"][2::3]) == heat_map["total"]
    assert data["heatMaps"][0]["title"] == "Run-queue delay"


def test_dragging_zooms_and_names_the_command_for_that_time(page, saved):
    def times(command):
        lines = saved[0].run([*command, "--format", "json"]).stdout
        return [int(time) for time in re.findall(r'"time_ns":(\d+)', lines)]

    canvas = find(page, "#timeline canvas")
    width = canvas.size["width"]
    whole = times(shlex.split(find(page, "#timeline code").text))
    drag = point(page, canvas, width * 0.3, 50).click_and_hold()
    part = times(command_after(page, drag.move_by_offset(int(width * 0.4), 0).release().perform))

    assert whole[0] < part[0] < part[-1] < whole[-1]
    assert times(command_after(page, find(page, "#timeline button").click)) == whole


def test_pointing_at_a_lane_names_its_task(page, saved):
    lane, start, end = page.execute_script(
        """const runs = data.timeline.lanes.flatMap(({slices}, lane) => {
             let time = 0;
             return slices.filter((_, i) => i % 5 === 0).map((gap, i) =>
                 [lane, time += gap, time += slices[5 * i + 1], slices[5 * i + 4]]);
           }).filter(run => data.timeline.threads[run[3]][1] === arguments[0]);
           return runs.sort((a, b) => b[2] - b[1] - a[2] + a[1])[0].slice(0, 3);""",
        saved[2],
    )
    command_after(page, lambda: page.execute_script("timeline.reveal(...arguments)", start, end))
    canvas = find(page, "#timeline canvas")
    y = page.execute_script("return timeline.tracks[arguments[0] + 1].top", lane)
    point(page, canvas, canvas.size["width"] / 2, y + 2).perform()
    assert find(page, "#tip").text.startswith(f"spinner {saved[2]}\n")


def test_a_table_leads_to_its_worst_moment(page):
    command_after(page, find(page, ".moment[data-from] button").click)
    assert page.execute_script("return scrollY") == 0


def test_headings_sort_by_value(page):
    heading = find(page, "#sched th.n:last-of-type, #sched th.n")
    values = """const heading = arguments[0];
        return [...heading.closest('table').tBodies].map(
            row => Number(row.rows[0].cells[heading.cellIndex].dataset.value || -1));"""
    for descends in True, False:
        heading.click()
        column = page.execute_script(values, heading)
        assert len(set(column)) > 1 and column == sorted(column, reverse=descends)


def test_times_sort_by_value_and_not_by_their_text(page):
    order = page.execute_script(
        """const cell = document.querySelector('#sched td.time'), table = cell.closest('table');
        const times = () => [...table.querySelectorAll('td.time')];
        for (const time of times()) time.textContent = 1e12 - time.dataset.value;
        table.tHead.rows[0].cells[cell.cellIndex].click();
        return times().map(time => Number(time.dataset.value));"""
    )
    assert len(set(order)) > 1 and order == sorted(order)


def test_the_flame_graph_finds_the_workload(page):
    find(page, "#functions .flame input").send_keys("spinner")
    hint = find(page, "#functions .flame .note")
    wait_until(lambda: "matches" in hint.text, "the search")
    assert float(hint.text.split("%")[0]) > 0


def test_a_long_trace_makes_a_small_page_and_loses_no_run(machine, bpfpersist, tmp_path):
    bpfpersist.attach("sched:sched_switch")
    machine.run(["taskset", "1", "perf", "bench", "sched", "pipe", "-l", "200000"])
    bpfpersist("stop")
    html = bpfpersist("report", "--format", "html").data
    assert len(html) < 6e6
    with browser(tmp_path, html) as page:
        slices, runs = page.execute_script(
            """const runs = data.timeline.lanes.flatMap(
                   lane => lane.slices.filter((_, i) => i % 5 === 3));
               return [runs.length, runs.reduce((a, b) => a + b)];"""
        )
    assert slices <= 200000 and runs >= 400000
