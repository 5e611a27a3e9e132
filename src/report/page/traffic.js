// The page of a job's traffic, drawn from the JSON that docs/traffic.md describes.

const answering = report => range(report.rank_count).filter(rank => report.ranks.host[rank] !== null);

// `count` things in blocks of `size`, as the rows or columns of a map.
function blocksOf(count, size, noun, nameOf = String, dash = "-") {
    const members = block => range(Math.min(size, count - block * size), i => block * size + i);
    const name = block => {
        const [first, last] = [members(block)[0], members(block).at(-1)];
        return first === last ? `${noun} ${nameOf(first)}` : `${noun}s ${nameOf(first)}${dash}${nameOf(last)}`;
    };
    const length = Math.ceil(count / size);
    const axis = most => indexAxis(length, block => nameOf(block * size), most);
    return { length, members, name, axis, note: size > 1 ? `, in blocks of ${size}` : "" };
}

// The last interval ends with the run.
function intervalsOf({ timeline, duration_ns }) {
    const start = i => i * timeline.interval_ns, end = i => Math.min(start(i + 1), duration_ns);
    return {
        length: i => Math.max(end(i) - start(i), 1),
        name: i => `${timeText(start(i))} to ${timeText(end(i))}`,
        axis: valueAxis(start(timeline.intervals), timeText, TIMES, 10),
    };
}

function heading(report) {
    const began = new Date(1000 * report.began_s).toISOString().slice(0, 16).replace("T", " ");
    const facts = [`${plural(report.rank_count, "rank")} on ${plural(report.hosts.length, "host")}`,
                   timeText(report.duration_ns), `${began} UTC`, `Sluice ${report.sluice}`];
    document.title = `Traffic of ${report.program}`;
    return element("header", element("h1", document.title), element("p.note", facts.join(" · ")));
}

function tiles(report) {
    const { bytes, ranks, counters } = report, time = report.duration_ns * answering(report).length;
    const kinds = [["point-to-point", bytes.point_to_point], ["collective", bytes.collective], ["one-sided", bytes.one_sided]];
    const split = kinds.filter(([, part]) => part).map(([name, part]) => `${shareText(part / bytes.total)} ${name}`);
    const worst = times => `up to ${shareText(shareOf(greatest(times), report.duration_ns))} on one rank`;
    return element("div.tiles",
        tile("Data sent", sizeText(bytes.total), split.join(", ")),
        tile("Time in MPI", shareText(shareOf(sum(ranks.in_mpi_ns), time)), worst(ranks.in_mpi_ns)),
        tile("Stalled in sending", shareText(shareOf(sum(ranks.stalled_ns), time)), worst(ranks.stalled_ns)),
        tile("Unexpected messages", shareText(shareOf(sum(counters.unexpected_arrivals), sum(ranks.arrivals))),
             `of ${plural(sum(ranks.arrivals), "message")}`));
}

function findings(report) {
    const items = report.findings.map(({ kind, text }) => element(kind === "longest_call" ? "li.mild" : "li", text));
    return section("Findings", !items.length && "Nothing stands out.", items.length && element("ul.findings", ...items));
}

// ---- Rank by rank. ----

function pairMaps(report, interval, isLogarithmic) {
    const isWhole = interval < 0, source = isWhole ? report.map : report.timeline.pairs;
    const blocks = blocksOf(report.rank_count, source.block, "rank"), side = blocks.length;
    const map = (title, values, options) => heatMap({
        title, isLogarithmic, ringsPeak: side > 48, across: blocks.axis(), down: blocks.axis(), sideWidth: 40,
        rows: isWhole ? values : range(side, from => range(side, to => values[from * side + to][interval])),
        most: isWhole ? 0 : greatest(values.map(greatest)),
        caption: `senders down, receivers across${blocks.note}`,
        cell: (from, to) => `${blocks.name(from)} to ${blocks.name(to)}`,
        ...options,
    });
    return [map("Bytes", source.bytes, { text: sizeText }),
            map("Time stalled", source.stall_ns, { text: timeText, tone: "warm" })];
}

function rankByRank(report) {
    const maps = element("div.columns"), when = element("output");
    const slider = Object.assign(element("input"), { type: "range", min: -1, max: report.timeline.intervals - 1, value: -1 });
    let scale;
    const draw = () => {
        const interval = Number(slider.value);
        when.textContent = interval < 0 ? "The whole run; drag for one interval" : intervalsOf(report).name(interval);
        maps.replaceChildren(...pairMaps(report, interval, scale.isLogarithmic));
    };
    slider.setAttribute("aria-label", "Interval");
    slider.addEventListener("input", draw);
    const scales = choices([{ label: "Linear" }, { label: "Logarithmic", isLogarithmic: true }], chosen => {
        scale = chosen;
        draw();
    });
    return section("Rank by rank", "A sender stalls while it has data that the receiver has no credit, room or receive for.",
                   maps, element("div.controls", scales, slider, when));
}

// ---- Over time. ----

// A view has `rows` of amounts, which it shows as a rate, or as a share of the time of `ranksIn(row)`.
function timeMaps(report, title, blocks, views, sideWidth) {
    const intervals = intervalsOf(report), holder = element("div");
    const draw = ({ rows, ranksIn, text = ranksIn ? shareText : rateText, tone }) => holder.replaceChildren(heatMap({
        rows: rows.map((row, block) => {
            const unit = ranksIn ? 1 / Math.max(ranksIn(block), 1) : 1e9;
            return row.map((amount, i) => amount && amount * unit / intervals.length(i));
        }),
        text, tone, sideWidth, most: ranksIn && 1, height: Math.min(Math.max(18 * blocks.length, 40), 256),
        across: intervals.axis, down: blocks.axis(16), caption: `${title.toLowerCase()} down${blocks.note}, time across`,
        cell: (block, i) => `${blocks.name(block)}, ${intervals.name(i)}`,
    }));
    return element("div", element("div.controls", element("h3", title), choices(views, draw)), holder);
}

function portViews(report) {
    const { ports } = report.timeline.hosts, all = report.hosts.flatMap(host => host.ports);
    const counted = (label, rows, noun) => ({ label, rows, tone: "warm", text: rate => `${countText(rate)} ${noun}/s` });
    return [
        all.length && { label: "Ports sent", rows: ports.sent_bytes },
        all.length && { label: "Ports received", rows: ports.received_bytes },
        all.some(port => port.kind === "infiniband") && counted("InfiniBand waits", ports.wait_ticks, "ticks"),
        all.some(port => port.drops) && counted("Drops", ports.drops, "packets"),
        all.some(port => port.errors) && counted("Errors", ports.errors, "packets"),
    ].filter(Boolean);
}

function overTime(report) {
    const { hosts, ranks } = report.timeline;
    const hostBlocks = blocksOf(report.hosts.length, hosts.block, "host", host => report.hosts[host].name, " to ");
    const rankBlocks = blocksOf(report.rank_count, ranks.block, "rank");
    const shares = (series, ranksIn) => [{ label: "Stalled", rows: series.stalled_ns, ranksIn, tone: "warm" },
                                         { label: "In MPI", rows: series.in_mpi_ns, ranksIn }];
    const onHosts = block => sum(hostBlocks.members(block).map(host => report.hosts[host].ranks));
    const hostViews = [{ label: "Sent or fetched", rows: hosts.moved_bytes }, ...shares(hosts, onHosts), ...portViews(report)];
    const rankViews = [
        { label: "Received", rows: ranks.received_bytes },
        { label: "Sent", rows: ranks.sent_bytes },
        { label: "Kept others waiting", rows: ranks.stall_caused_ns, tone: "warm", text: ns => `${countText(ns / 1e9)} senders` },
        ...shares(ranks, block => rankBlocks.members(block).length),
    ];
    return section("Over time", `In intervals of ${timeText(report.timeline.interval_ns)}.`,
                   timeMaps(report, "Hosts", hostBlocks, hostViews, 96), timeMaps(report, "Ranks", rankBlocks, rankViews, 96));
}

// ---- Each rank. ----

function eachRank(report) {
    const { ranks, rank_count: count } = report, ofRun = ns => shareOf(ns, report.duration_ns);
    const line = (label, values) => ({ label, points: values.map((value, rank) => [rank, value]) });
    const shape = { end: count, step: 1, across: indexAxis(count), caption: "rank", point: rank => `rank ${rank}` };
    const pairs = (title, value) => table({
        title, shown: 8, rows: falling(report.heaviest_pairs.filter(value), value),
        columns: [{ title: "From rank", text: pair => String(pair.from) }, { title: "To rank", text: pair => String(pair.to) },
                  { title: "Bytes", text: pair => sizeText(pair.bytes) }, { title: "Stalled", text: pair => shareText(ofRun(pair.stall_ns)) }],
    });
    return section("Each rank", null, element("div.columns",
        curves({ ...shape, title: "Bytes", text: sizeText, units: SIZES,
                 lines: [line("sent", ranks.sent_bytes), line("received", ranks.received_bytes)] }),
        curves({ ...shape, title: "Share of the run", text: shareText, most: 1,
                 lines: [line("in MPI", ranks.in_mpi_ns.map(ofRun)), line("stalled", ranks.stalled_ns.map(ofRun))] }),
        pairs("The pairs with the most bytes", pair => pair.bytes),
        pairs("The pairs with the longest stalls", pair => pair.stall_ns)));
}

function calls(report) {
    const time = report.duration_ns * answering(report).length, longest = greatest(report.calls.map(call => call.ns));
    return report.calls.length && section("Time in calls", "By sampling, so a call that is seldom met may be missing.", table({
        rows: falling(report.calls, call => call.ns),
        columns: [
            { title: "Call", isText: true, text: call => call.name },
            { title: "Of all ranks' time", text: call => shareText(shareOf(call.ns, time)) },
            { bar: call => shareOf(call.ns, longest) },
            { title: "Most on one rank", text: call => timeText(call.most_ns) },
            { title: "On rank", text: call => String(call.most_rank) },
        ],
    }));
}

// ---- Queues and ports. ----

function depthTable(title, counts) {
    const name = i => (i === 0 ? "1" : countText(2 ** i) + (i + 1 < counts.length ? `-${countText(2 ** (i + 1) - 1)}` : " or more"));
    return table({
        title, shown: counts.length, rows: range(counts.findLastIndex(Boolean) + 1),
        columns: [{ title: "Depth of the match", isText: true, text: name },
                  { title: "Matches", text: i => countText(counts[i]) }, { bar: i => counts[i] / greatest(counts) }],
    });
}

function queues(report) {
    const { counters, ranks, queues: { posted, unexpected } } = report, listed = answering(report);
    const ratio = (parts, wholes) => parts.map((part, rank) => shareOf(part, wholes[rank]));
    const ofQueue = (name, queue, peaks) => [
        [`${name}: mean length`, queue.mean_length], [`${name}: greatest length`, peaks],
        [`${name}: mean depth of a match`, ratio(queue.depth_sum, queue.matches)], [`${name}: greatest depth`, queue.greatest_depth]];
    const rows = [
        ["Share of messages that were unexpected", ratio(counters.unexpected_arrivals, ranks.arrivals), shareText],
        ...ofQueue("Posted receives", posted, counters.posted_receives_peak),
        ...ofQueue("Unexpected messages", unexpected, counters.unexpected_messages_peak),
        ["Unexpected messages: most bytes held", counters.unexpected_bytes_peak, sizeText],
        ["Greatest budget", counters.budget_bytes_peak, sizeText],
        ["Sends that waited for an envelope", counters.sends_delayed],
    ].map(([name, values, text = countText]) => ({ name, values, text, order: falling(listed, rank => values[rank]) }));
    const at = place => ({ values, text, order }) => text(values[order.at(place)]);
    const columns = [{ title: "", isText: true, text: row => row.name }, { title: "Least", text: at(-1) },
                     { title: "Median rank", text: at(listed.length >> 1) }, { title: "Most", text: at(0) },
                     { title: "On rank", text: row => (at(0)(row) === at(-1)(row) ? "all" : String(row.order[0])) }];
    return section("Queues", "A message is unexpected if it comes before its receive. The oldest entry of a queue has depth 1.",
        table({ columns, rows, shown: rows.length }),
        element("div.columns", depthTable("Posted receives", posted.matches_by_depth),
                depthTable("Unexpected messages", unexpected.matches_by_depth)));
}

function ports(report) {
    const rows = report.hosts.flatMap(host => host.ports.map(port => ({ ...port, host: host.name })));
    const bytes = port => Math.max(port.sent_bytes, port.received_bytes);
    const load = port => 8e9 * shareOf(bytes(port), port.bits_per_s * report.duration_ns);
    const counter = (title, name, text) => ({
        title, text: port => (port[name] === null ? "" : (port.gaps.includes(name) ? "≥ " : "") + text(port[name])) });
    const note = "These count all that a host sends. ≥ marks a counter that was reset, stuck at its limit or unreadable.";
    return rows.length && section("Network ports", note, table({
        rows: falling(rows, bytes),
        columns: [
            { title: "Host", isText: true, text: port => port.host }, { title: "Port", isText: true, text: port => port.name },
            { title: "Rate", text: port => (port.bits_per_s ? `${port.bits_per_s / 1e9} Gb/s` : "") },
            counter("Sent", "sent_bytes", sizeText), counter("Received", "received_bytes", sizeText),
            { title: "Mean load", text: port => (port.bits_per_s ? shareText(load(port)) : "") },
            counter("Ticks waited", "wait_ticks", countText), counter("Drops", "drops", countText), counter("Errors", "errors", countText),
        ],
    }));
}

drawPage(report => [heading, tiles, findings, rankByRank, overTime, eachRank, calls, queues, ports].map(part => part(report)));
