// The parts that pages are made of. They know nothing of ranks or hosts.
// Every string that they are given becomes a text node, and never markup.
"use strict";

// ---- Elements. `name` may have classes, as in "p.note". Children that are falsy are left out. ----

function element(name, ...children) {
    const [tag, ...classes] = name.split(".");
    const node = document.createElement(tag);
    node.classList.add(...classes);
    node.append(...children.filter(Boolean));
    return node;
}

function styled(node, style) {
    for (const [name, value] of Object.entries(style)) node.style.setProperty(name, value);
    return node;
}

function section(title, note, ...children) {
    const heading = element("div", element("h2", title), note && element("p.note", note));
    return element("section", heading, ...children);
}

function tile(label, value, note) {
    return element("div.tile", element("span.note", label), element("b", value), element("span.note", note));
}

// Buttons of which one is pressed. `choose` gets its option at once, and at each change.
function choices(options, choose, first = 0) {
    const buttons = options.map(option => element("button", option.label));
    const press = chosen => {
        buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === chosen));
        choose(options[chosen]);
    };
    buttons.forEach((button, i) => button.addEventListener("click", () => press(i)));
    press(first);
    return element("div.choices", ...buttons);
}

// `draw` gets the page's data and returns its elements. It runs again when the colours change.
function drawPage(draw) {
    const data = JSON.parse(document.getElementById("data").textContent);
    const main = document.body.appendChild(element("main"));
    const redraw = () => {
        try {
            main.replaceChildren(...draw(data).filter(Boolean), tip);
        } catch (error) {
            main.replaceChildren(section("This page's data is damaged", String(error)));
        }
    };
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
    redraw();
}

// ---- Figures in words. ----

const sum = values => values.reduce((total, value) => total + value, 0);
const greatest = values => values.reduce((most, value) => Math.max(most, value), 0);
const range = (count, make = i => i) => Array.from({ length: count }, (_, i) => make(i));
const falling = (rows, value) => [...rows].sort((a, b) => value(b) - value(a));
const shareOf = (part, whole) => (whole ? part / whole : 0);
const countText = value => value.toLocaleString("en-US", { maximumFractionDigits: value < 100 ? 1 : 0 });
const shareText = share => `${share > 0 && share < 0.001 ? "<0.1" : countText(100 * share)}%`;
const plural = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;

function unitText(value, units) {
    const [size, name] = units.findLast(([least]) => value >= least) ?? units[0];
    return value ? `${Number((value / size).toPrecision(value / size < 1000 ? 3 : 4))} ${name}` : "0";
}

const SIZES = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"].map((name, i) => [1024 ** i, name]);
const TIMES = [[1, "ns"], [1e3, "µs"], [1e6, "ms"], [1e9, "s"], [60e9, "min"], [3600e9, "h"]];
const sizeText = bytes => unitText(bytes, SIZES);
const timeText = ns => unitText(ns, TIMES);
const rateText = bytesPerSecond => (bytesPerSecond ? `${sizeText(bytesPerSecond)}/s` : "0");

// ---- Axes. An axis is a list of [place from 0 to 1, label]. ----

// Round values from zero to `end`. With `units`, round in the unit that they are written in.
function valueAxis(end, text, units = [], count = 6) {
    const [unit] = units.findLast(([size]) => end >= 2 * size) ?? [1];
    const rough = end / unit / count, power = 10 ** Math.floor(Math.log10(rough));
    const step = unit * power * [1, 2, 5, 10].find(factor => factor * power >= rough);
    return end > 0 ? range(Math.floor(end / step + 1e-9) + 1, i => [i * step / end, text(i * step)]) : [];
}

// Of `count` things side by side, at most `most`, a power of two apart.
function indexAxis(count, text = String, most = 8) {
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(count / most)));
    return range(Math.ceil(count / step), i => [(i * step + 0.5) / count, text(i * step)]);
}

const tip = element("div.tip");
tip.hidden = true;

// `describe` gets the pointer's place, across and down from 0 to 1, and returns the tip's text.
function followPointer(area, describe) {
    area.addEventListener("pointerleave", () => (tip.hidden = true));
    area.addEventListener("pointermove", ({ clientX, clientY }) => {
        const box = area.getBoundingClientRect(), within = place => Math.min(Math.max(place, 0), 1 - 1e-9);
        tip.textContent = describe(within((clientX - box.left) / box.width), within((clientY - box.top) / box.height));
        tip.hidden = false;
        const left = Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20);
        styled(tip, { left: `${left}px`, top: `${clientY - tip.offsetHeight - 10}px` });
    });
}

// Every second label needs half the width to stand clear, every fourth a quarter, and so on.
function widthNeeded(axis, i) {
    const LETTER_PX = 7, letters = greatest(axis.map(([, text]) => text.length)) + 1;
    return i && letters * LETTER_PX / ((i & -i) * Math.abs(axis[i][0] - axis[i - 1][0]));
}

function figure({ title, across, down, caption, describe, sideWidth = 64 }, drawing, size, legend) {
    const labels = (name, axis, edge) => element(name, ...axis.map(([place, text], i) =>
        styled(element("span", text), { [edge]: `${100 * place}%`, "--needs": `${widthNeeded(axis, i)}px` })));
    const area = styled(element("div.area", drawing), size);
    area.setAttribute("role", "img");
    area.setAttribute("aria-label", title ?? caption);
    followPointer(area, describe);
    const frame = element("div.frame", labels("div.side", down, "top"), area, labels("div.foot", across, "left"),
                          element("div.caption", element("span", caption), element("span.legend", ...legend)));
    return element("figure", title && element("h3", title), styled(frame, { "--side": `${sideWidth}px` }));
}

// ---- Heat maps. ----

const themeColours = name => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim().split(/\s+/);
const channels = colour => [1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16));
const swatch = (name, background) => styled(element(name), { background });

function blend(stops, level) {
    const place = level * (stops.length - 1), low = Math.min(Math.floor(place), stops.length - 2);
    return stops[low].map((value, i) => value + (stops[low + 1][i] - value) * (place - low));
}

// `rows` holds numbers, and null for what is unknown. Zero has no colour, and anything else some.
// `text` writes a value, and `cell(row, column)` names a cell. `most` fixes the scale's top.
// `ringsPeak` helps where cells are tiny. Without a `height` it is square.
// The other options are figure's.
function heatMap({ rows, text, cell, tone = "cool", most, isLogarithmic, ringsPeak, height, ...options }) {
    const DECADES = 4, values = rows.flat(), top = most || greatest(values);
    const colours = themeColours(`${tone}-scale`), stops = colours.map(channels), [missing] = themeColours("missing");
    const level = value => Math.min(1, isLogarithmic ? Math.max(0, 1 + Math.log10(value / top) / DECADES) : value / top);
    const canvas = Object.assign(element("canvas"), { width: rows[0].length, height: rows.length });
    const image = new ImageData(canvas.width, canvas.height);
    values.forEach((value, i) => {
        if (value !== 0) image.data.set([...(value === null ? channels(missing) : blend(stops, level(value))), 255], 4 * i);
    });
    canvas.getContext("2d").putImageData(image, 0, 0);

    const describe = (across, down) => {
        const row = Math.floor(down * canvas.height), column = Math.floor(across * canvas.width);
        return `${cell(row, column)}\n${rows[row][column] === null ? "unknown" : text(rows[row][column])}`;
    };
    const bottom = text(isLogarithmic ? top / 10 ** DECADES : 0);
    const legend = top ? [bottom, swatch("i.scale", `linear-gradient(90deg, ${colours})`), text(top)] : ["all zero"];
    if (values.includes(null)) legend.push(swatch("i", missing), "unknown");
    const drawing = element("div", canvas);
    if (ringsPeak && top) {
        const peak = values.indexOf(greatest(values)), middle = (index, count) => `${100 * (index + 0.5) / count}%`;
        const [left, down] = [middle(peak % canvas.width, canvas.width), middle(Math.floor(peak / canvas.width), canvas.height)];
        drawing.append(styled(element("i.ring"), { left, top: down }));
        legend.push(element("i.ring"), "peak");
    }
    return figure({ ...options, describe }, drawing, height ? { height: `${height}px` } : { "aspect-ratio": 1 }, legend);
}

// ---- Curves. ----

function svgElement(name, attributes) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
    return node;
}

// Each of `lines` has a `label` and `points` of [x, y], by rising x from 0 to `end`. `text` writes a
// y, in `units`, and `point` names an x. With `step`, each point is a level of that width.
function curves({ lines, end, step, text, units, point, most, height = 170, ...options }) {
    const top = most || 1.05 * greatest(lines.map(line => greatest(line.points.map(([, y]) => y)))) || 1;
    const down = valueAxis(top, text, units, 4).map(([place, label]) => [1 - place, label]);
    const palette = themeColours("curves"), colour = i => palette[i % palette.length];
    const svg = svgElement("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
    svg.append(svgElement("path", { class: "rule", d: down.map(([place]) => `M0 ${place}H1`).join("") }));
    lines.forEach(({ points }, i) => {
        const strokes = points.map(([x, y]) => `${x / end} ${1 - y / top}${step ? `h${step / end}` : ""}`);
        svg.append(svgElement("path", { d: `M${strokes.join("L")}`, stroke: colour(i) }));
    });

    // Where many points share a few pixels, the highest is the one that shows.
    const describe = across => {
        const distance = ([x]) => Math.max(Math.abs((x + (step ?? 0) / 2) / end - across), 0.005);
        const nearest = ({ points }) => points.reduce((best, next) =>
            (distance(next) - distance(best) || best[1] - next[1]) < 0 ? next : best);
        return lines.map(line => [line.label, ...nearest(line)])
                    .map(([label, x, y]) => `${point(x)}, ${label}: ${text(y)}`).join("\n");
    };
    const legend = lines.flatMap((line, i) => [swatch("i", colour(i)), line.label]);
    return figure({ ...options, down, describe }, svg, { height: `${height}px` }, legend);
}

// ---- Tables. ----

// A column has a `title`, and either `text(row)`, with `isText` unless it is a figure, or `bar(row)`
// from 0 to 1. Rows past `shown` come on request, a few hundred at a time.
function table({ title, columns, rows, shown = 10 }) {
    const MORE = 250, kind = column => (column.bar ? ".bar" : column.isText ? ".text" : "");
    const content = (column, row) =>
        column.bar ? styled(element("i"), { width: `${100 * column.bar(row)}%` }) : column.text(row);
    const head = element("tr", ...columns.map(column => element(`th${kind(column)}`, column.title)));
    const body = element("tbody"), button = element("button"), more = element("div.choices", button);
    const show = count => {
        for (const row of rows.slice(body.rows.length, body.rows.length + count))
            body.append(element("tr", ...columns.map(column => element(`td${kind(column)}`, content(column, row)))));
        button.textContent = `${countText(rows.length - body.rows.length)} more`;
        more.hidden = body.rows.length === rows.length;
    };
    button.addEventListener("click", () => show(MORE));
    show(shown);
    const contents = rows.length ? element("table", element("thead", head), body) : element("p.note", "None.");
    return element("div.table", title && element("h3", title), contents, more);
}
