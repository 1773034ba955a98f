"""Finds what overlaps, is cut off or is too small to read among the maps, their tables and their charts."""

from playwright.sync_api import expect

from mairl_lab.files.scenarios import dumps

FAULTS = """lab => {
    const faults = [];
    const shown = (selector) => [...lab.querySelectorAll(selector)].filter((each) => each.checkVisibility());
    const name = (each) => `${each.getAttribute("class") ?? each.tagName} "${each.textContent.slice(0, 30)}"`;
    const inked = (each) => {
        const range = document.createRange();
        range.selectNodeContents(each);
        return (each.matches(".ml-caption") ? range : each).getBoundingClientRect();
    };
    const parts = shown(`.ml-plot > svg, .ml-map-title, .ml-caption:not(:empty), .ml-gallery > *, .ml-weights table,
        .ml-legend > *, .ml-chart-title, .ml-chart > .bqplot, .ml-aside table, .ml-aside p,
        .ml-cautions:not(:empty), .ml-status`);
    const side = lab.querySelector(".ml-right-side").getBoundingClientRect();
    parts.forEach((one, i) => {
        const a = inked(one);
        if (a.left < side.left - 1 || a.right > side.right + 1) faults.push(`${name(one)} sticks out`);
        for (const other of parts.slice(0, i)) {
            const b = inked(other);
            const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
            const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
            if (across > 1 && down > 1) faults.push(`${name(one)} overlaps ${name(other)}`);
        }
    });
    for (const each of shown(".ml-map-title, .ml-caption, .ml-weights td, .ml-aside td")) {
        if (parseFloat(getComputedStyle(each).fontSize) < 11) faults.push(`${name(each)} is in small type`);
    }
    for (const each of shown(".ml-plot > svg")) {
        const { width, height } = each.getBoundingClientRect();
        if (Math.sqrt(width * height) < 70) faults.push(`a map is only ${width} by ${height}`);
    }
    for (const each of shown(".ml-chart > .bqplot")) {
        if (each.clientHeight < 80) faults.push(`a chart is only ${each.clientHeight} high`);
    }
    const scrollers = innerWidth < 700 ? [] : [document.documentElement, ...shown(".ml-page, .ml-main")];
    for (const each of [...scrollers, ...shown(".ml-aside, .ml-weights")]) {
        const isCutOff = each.scrollHeight > each.clientHeight + 1 || each.scrollWidth > each.clientWidth + 1;
        if (isCutOff) faults.push(`${name(each)} scrolls`);
    }
    return faults;
}"""


def faults(app):
    return app.page.locator(".ml-lab").evaluate(FAULTS)


def learn_from(app, scenario):
    """Until its captions have their intervals, which is when they are longest."""
    app.upload({"crowd.json": dumps(scenario)})
    expect(app.maps).to_have_count(len(scenario.world.agents))
    app.learn()
    expect(app.page.locator(".ml-legend")).to_contain_text("90% interval")
