/* What a file says of a site's network, before anything is numbered or routed. */
#ifndef SL_SIM_SITE_SURVEY_H
#define SL_SIM_SITE_SURVEY_H
#include "sim/base/lines.h"
#include "sim/topology/topology.h"

enum { SIM_MOST_SITE_SWITCHES = 8192, SIM_MOST_SITE_PORTS = 1 << 21 };

/* On InfiniBand. It answers to 2^lmc LIDs from the first. All 0 if the file does not tell. */
struct sim_address {
    uint64_t guid;
    int lid, lmc;
};

struct sim_socket {
    int at, slot; /* The first is a position among the survey's switches. */
};

struct sim_survey {
    struct sim_surveyed_switch {
        char *name;
        int slot_count;
        uint64_t guid;
        struct sim_address address;
    } * switches;
    /* Whatever is plugged into a switch and is none itself. Each port of an adapter is one. */
    struct sim_terminal {
        char *name;
        char *host;   /* NULL if it is not known. */
        bool is_node; /* Not so a router, or a part of a switch. */
        struct sim_socket socket;
        float gbps; /* 0 if it is not known. */
        struct sim_address address;
    } * terminals;
    struct sim_trunk {
        struct sim_socket ends[2];
        float gbps;
    } * trunks;
    int switch_count, terminal_count, trunk_count;
};

/* topology.conf does not count the cables between switches, so the user does. */
struct sim_uplinks {
    double taper; /* A leaf's nodes for each cable that leads up from it. */
    int cables;   /* If not 0, between any two switches that are joined. */
};

/* These fill an empty survey, which is to be destroyed even after a failure. */
sl_status sim_survey_slurm(struct sim_lines *lines, struct sim_uplinks uplinks, int most_ports,
                           struct sim_survey *survey);
sl_status sim_survey_ibnetdiscover(struct sim_lines *lines, int most_ports,
                                   struct sim_survey *survey);

void sim_survey_destroy(struct sim_survey *survey);

/* Drops all but one of the fabrics that no cable joins: that of the switch or host so named, or the
 * one with most nodes if the name is NULL. Then sorts the switches by name, and the terminals by
 * socket with the nodes first, so that the order of a file's lines does not matter. */
sl_status sim_survey_settle(struct sim_survey *survey, const char *origin, const char *within);

#endif
