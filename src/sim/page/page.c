/* However large the network, a page has a bounded size: a cell may stand for several links. */
#include "sim/page/page.h"

#include "report/page.h"
#include "sim/base/array.h"
#include "sim/topology/figures.h"

#include <math.h>

extern const unsigned char sl_simulation_js[];

enum { MOST_COLUMNS = 512, MOST_ROWS = 64, LISTED_LINKS = 100 };

/* What is drawn: the result of a run, or else the flow model's loads. */
struct source {
    const struct sim_topology *topology;
    const struct sim_result *result;
    const struct sim_flow_loads *loads;
};

struct link_figures {
    int port;
    double load, bytes;
    int64_t queue_bytes;
};

static struct link_figures figures_of(const struct source *source, int port)
{
    const struct sim_result *result = source->result;
    if (!result)
        return (struct link_figures){port, sim_flow_share(source->topology, source->loads, port),
                                     source->loads->link_bytes[port], 0};
    /* A packet counts when it starts, so the last may overhang the end. */
    return (struct link_figures){port, fmin(sim_link_load(result, port), 1),
                                 (double)result->links[port].bytes,
                                 result->links[port].peak_queue_bytes};
}

/* Devices from `first` to before `end` go across, and their slots down. */
struct grid {
    int first, end, slots;
    int column_devices, row_slots;
};

static struct grid grid_of(const struct sim_topology *topology, int first, int end)
{
    struct grid grid = {.first = first, .end = end, .slots = 1};
    for (int device = first; device < end; device++)
        grid.slots = SL_MAX(grid.slots, sim_slot_count(topology, device));
    grid.column_devices = (end - first - 1) / MOST_COLUMNS + 1;
    grid.row_slots = (grid.slots - 1) / MOST_ROWS + 1;
    return grid;
}

/* The highest figures of the cell's links. */
static struct link_figures cell_at(const struct source *source, struct grid grid, int first_device,
                                   int first_slot)
{
    const struct sim_topology *topology = source->topology;
    struct link_figures cell = {0};
    for (int device = first_device; device < SL_MIN(first_device + grid.column_devices, grid.end);
         device++) {
        int end = SL_MIN(first_slot + grid.row_slots, sim_slot_count(topology, device));
        for (int slot = first_slot; slot < end; slot++) {
            struct link_figures link = figures_of(source, topology->first_port[device] + slot);
            cell.load = fmax(cell.load, link.load);
            cell.queue_bytes = SL_MAX(cell.queue_bytes, link.queue_bytes);
        }
    }
    return cell;
}

static json_t *map_of(const struct source *source, int first, int end)
{
    struct grid grid = grid_of(source->topology, first, end);
    json_t *names = json_array(), *loads = json_array(), *queues = json_array();
    for (int device = first; device < end; device += grid.column_devices)
        json_array_append_new(names, sim_device_label(source->topology, device));
    for (int slot = 0; slot < grid.slots; slot += grid.row_slots) {
        json_t *load_row = json_array(), *queue_row = json_array();
        for (int device = first; device < end; device += grid.column_devices) {
            struct link_figures cell = cell_at(source, grid, device, slot);
            json_array_append_new(load_row, json_real(ceil(cell.load * 1e4) / 1e4));
            json_array_append_new(queue_row, json_integer(cell.queue_bytes));
        }
        json_array_append_new(loads, load_row);
        json_array_append_new(queues, queue_row);
    }
    return json_pack("{s:i, s:i, s:o, s:o, s:o}", "column_devices", grid.column_devices,
                     "row_ports", grid.row_slots, "names", names, "loads", loads, "queue_bytes",
                     queues);
}

static int compare_loads(const void *first, const void *second)
{
    const struct link_figures *a = first, *b = second;
    return a->load != b->load ? SIM_ORDER(b->load, a->load) : SIM_ORDER(a->port, b->port);
}

static json_t *busiest_links(const struct source *source)
{
    const struct sim_topology *topology = source->topology;
    SIM_ARRAY(struct link_figures) used = {0};
    for (int port = 0; port < topology->port_count; port++)
        if (figures_of(source, port).bytes > 0)
            SIM_APPEND(used) = figures_of(source, port);
    SIM_SORT(used, compare_loads);
    json_t *links = json_array();
    for (size_t i = 0; i < SL_MIN(used.count, LISTED_LINKS); i++) {
        struct link_figures link = used.items[i];
        json_t *row = sim_link_figures(topology, link.port);
        json_object_update_new(row,
                               json_pack("{s:f, s:f, s:I}", "load", link.load, "bytes", link.bytes,
                                         "queue_bytes", (json_int_t)link.queue_bytes));
        json_array_append_new(links, row);
    }
    free(used.items);
    return links;
}

static sl_status write_page(const char *path, json_t *data)
{
    sl_status status = sl_page_write(path, sl_simulation_js, data);
    json_decref(data);
    return status;
}

static sl_status write_maps(const char *path, const char *kind, json_t *figures,
                            const struct source *source)
{
    const struct sim_topology *topology = source->topology;
    return write_page(path, json_pack("{s:O, s:o, s:o, s:o}", kind, figures, "nodes",
                                      map_of(source, 0, topology->node_count), "switches",
                                      map_of(source, topology->node_count, topology->device_count),
                                      "links", busiest_links(source)));
}

sl_status sim_run_page_write(const char *path, json_t *figures, const struct sim_result *result)
{
    return write_maps(path, "run", figures, &(struct source){result->topology, .result = result});
}

sl_status sim_flow_page_write(const char *path, json_t *figures,
                              const struct sim_topology *topology,
                              const struct sim_flow_loads *loads)
{
    return write_maps(path, "flow", figures, &(struct source){topology, .loads = loads});
}

sl_status sim_sweep_page_write(const char *path, json_t *figures)
{
    return write_page(path, json_pack("{s:O}", "sweep", figures));
}
