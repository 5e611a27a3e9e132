// The pages of `sluice sim run`, `flow` and `sweep`, drawn from what page.c writes.

const textColumn = (title, text) => ({ title, text, isText: true });
const hopsText = hops => hops.toFixed(2);

function heading(title, figures, ...facts) {
    document.title = `${title} ${figures.topology}`;
    const all = [plural(figures.nodes, "node"), ...facts, `seed ${figures.seed}`];
    return element("header", element("h1", document.title), element("p.note", all.filter(Boolean).join(" · ")));
}

// ---- One run. ----

function runTiles(run) {
    const first = run.jobs ? tile("Run time", timeText(run.run_time_ns), `${sizeText(sum(run.jobs.map(job => job.bytes)))} sent`)
                           : tile("Accepted load", shareText(run.accepted_load), "of a node's link");
    return element("div.tiles", first,
        tile("Mean packet latency", timeText(run.mean_latency_ns), `99% within ${timeText(run.p99_latency_ns)}`),
        tile("Mean hops", hopsText(run.mean_hops), `${shareText(run.detoured_fraction)} of packets on a detour`),
        tile("Busiest link", shareText(run.busiest_link_load ?? 0), run.busiest_link ?? "no link was used"));
}

function jobs({ jobs: rows }) {
    return rows && section("Jobs", "No network could make a job faster than its longest computing.", table({
        rows,
        columns: [
            textColumn("Trace", job => job.trace), { title: "Ranks", text: job => countText(job.ranks) },
            { title: "Run time", text: job => timeText(job.run_time_ns) },
            { title: "Computing", text: job => timeText(job.computing_ns) },
            { title: "As recorded", text: job => (job.recorded_ns === null ? "" : timeText(job.recorded_ns)) },
            { title: "Messages", text: job => countText(job.messages) }, { title: "Sent", text: job => sizeText(job.bytes) },
        ],
    }));
}

function linkMap(map, title, { member, ...view }) {
    const { names, column_devices, row_ports } = map, rows = map[member];
    const more = count => (count > 1 ? ` and the next ${count - 1}` : "");
    const firstPort = row => row * row_ports + 1;
    const isInBlocks = column_devices * row_ports > 1;
    return heatMap({
        ...view, title, rows, sideWidth: 32, height: Math.min(Math.max(14 * rows.length, 28), 320),
        across: indexAxis(names.length, column => names[column]), down: indexAxis(rows.length, row => String(firstPort(row))),
        caption: `ports down${isInBlocks ? "; a cell shows the highest of its links" : ""}`,
        cell: (row, column) => `${names[column]}${more(column_devices)}, port ${firstPort(row)}${more(row_ports)}`,
    });
}

const loadView = most => ({ label: "Load", member: "loads", text: shareText, most });

function linkMaps({ switches, nodes }, note, views) {
    const holder = styled(element("div.columns"), { "grid-template-columns": "100%" });
    const draw = view => holder.replaceChildren(linkMap(switches, "Out of switches", view), linkMap(nodes, "Out of nodes", view));
    return section("Links", note, element("div.controls", choices(views, draw)), holder);
}

function busiestLinks({ links }, ...moreColumns) {
    return section("Busiest links", "", table({
        rows: links,
        columns: [
            textColumn("From", link => link.from), { title: "Port", text: link => String(link.port) },
            textColumn("To", link => link.to), { title: "Sent", text: link => sizeText(link.bytes) }, ...moreColumns,
            { title: "Load", text: link => shareText(link.load) }, { title: "", bar: link => link.load },
        ],
    }));
}

function drawRun(data) {
    const { run } = data, traffic = run.traffic && `${run.traffic} traffic`;
    const views = [loadView(run.busiest_link_load), { label: "Longest queue", member: "queue_bytes", text: sizeText, tone: "warm" }];
    return [heading("A run on", run, `${run.routing} routing`, traffic), runTiles(run), jobs(run),
            linkMaps(data, "A link's load is the share of the time in which it was sending.", views),
            busiestLinks(data, { title: "Longest queue", text: link => sizeText(link.queue_bytes) })];
}

// ---- The flow model. ----

function drawFlow(data) {
    const { flow } = data;
    const tiles = element("div.tiles",
        tile("Least time", timeText(flow.least_time_ns), "that the busiest link needs"),
        tile("Mean hops", hopsText(flow.mean_hops), `${sizeText(flow.network_bytes)} sent`),
        tile("Mean load", shareText(flow.mean_link_load), `of ${plural(flow.used_links, "link")} in use`));
    return [heading("Link loads on", flow, `${flow.routing} routing`, flow.traffic, plural(flow.ranks, "rank")), tiles,
            linkMaps(data, "A link's load is its time over that of the busiest.", [loadView(1)]), busiestLinks(data)];
}

// ---- A sweep. ----

const hasFlows = points => "mean_completion_ns" in points[0];

function sweepCurves({ points }) {
    const end = greatest(points.map(point => point.offered_load));
    const routings = [...new Set(points.map(point => point.routing))];
    const chart = (title, member, { most = Infinity, ...options }) => {
        const pointsOf = routing => points.filter(point => point.routing === routing)
                                          .map(point => [point.offered_load, point[member]]);
        const highest = greatest(points.map(point => point[member]));
        return curves({
            title, end, most: highest > most ? most : undefined, height: 260, across: valueAxis(end, shareText), caption: "offered load",
            lines: routings.map(label => ({ label, points: pointsOf(label) })),
            point: load => `${shareText(load)} offered`, ...options,
        });
    };
    // Past saturation a latency only shows how long the run was, so it may leave the chart.
    const lightest = points.filter(point => point.offered_load === points[0].offered_load);
    const latency = (title, member) =>
        chart(title, member, { text: timeText, units: TIMES, most: 4 * greatest(lightest.map(point => point[member])) });
    const flows = hasFlows(points) ? [chart("Mean time of a flow", "mean_completion_ns", { text: timeText, units: TIMES }),
                                      chart("Time of 99% of the flows", "p99_completion_ns", { text: timeText, units: TIMES })] : [];
    return section("Curves", "A routing is saturated where it accepts less than is offered.", element("div.columns",
        chart("Accepted load", "accepted_load", { text: shareText }), latency("Mean latency", "mean_latency_ns"),
        chart("Mean hops", "mean_hops", { text: hopsText }), latency("Latency of 99% of the packets", "p99_latency_ns"), ...flows));
}

function sweepTable({ points }) {
    const column = (title, member, text) => ({ title, text: point => text(point[member]) });
    return section("Runs", "", table({
        rows: points, shown: 30,
        columns: [textColumn("Routing", point => point.routing), column("Offered", "offered_load", shareText),
                  column("Accepted", "accepted_load", shareText), column("Mean latency", "mean_latency_ns", timeText),
                  column("99%", "p99_latency_ns", timeText), column("Hops", "mean_hops", hopsText),
                  ...(hasFlows(points) ? [column("Time of a flow", "mean_completion_ns", timeText)] : [])],
    }));
}

const drawSweep = sweep => [heading("A sweep on", sweep, `${sweep.traffic} traffic`), sweepCurves(sweep), sweepTable(sweep)];

drawPage(data => (data.sweep ? drawSweep(data.sweep) : data.flow ? drawFlow(data) : drawRun(data)));
