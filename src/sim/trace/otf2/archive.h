/* An OTF2 archive that is being read. No number in it is trusted. */
#ifndef SL_SIM_TRACE_OTF2_ARCHIVE_H
#define SL_SIM_TRACE_OTF2_ARCHIVE_H
#include "sim/base/map.h"
#include "sim/trace/calls.h"

#include <otf2/otf2.h>

/* What a definition is of, and what is kept under its number. */
enum sim_defined {
    SIM_DEFINED_STRING,    /* Which of `strings`. */
    SIM_DEFINED_CALL,      /* A region of MPI's: its traits. */
    SIM_DEFINED_PARAMETER, /* enum sim_parameter */
    SIM_DEFINED_LOCATION,  /* Its process. */
    SIM_DEFINED_PROCESS,   /* Its rank in the job. */
    SIM_DEFINED_GROUP,     /* Which of the trace's, or SIM_SELF_GROUP. */
    SIM_DEFINED_COMM,      /* Which of `comms`. */
    SIM_DEFINED_WINDOW,    /* Likewise. */
    SIM_DEFINED_MEMBER     /* By sim_member_number: where a rank is in a group. */
};
enum sim_parameter { SIM_PEER_PARAMETER, SIM_BYTES_PARAMETER, SIM_PERSISTENT_PARAMETER };
enum { SIM_SELF_GROUP = -1 };

struct sim_location {
    uint64_t number, event_count;
    int64_t process, rank; /* -1 if it is no rank's. */
};

struct sim_comm {
    int64_t group;  /* Of an intercommunicator, both sides in one. */
    int first_size; /* Of that one's first side, or else 0. */
};

struct sim_archive {
    struct sim_builder *builder;
    sl_status status; /* Of the first callback that has failed. */
    double tick_ps;
    uint64_t first_tick;
    struct sim_map definitions;
    SIM_ARRAY(char *) strings;
    SIM_ARRAY(struct sim_location) locations;
    SIM_ARRAY(struct sim_comm) comms;

    /* Of the rank whose events are being read. */
    int rank; /* In the trace. */
    uint16_t thread;
    int64_t time_ps;
    uint64_t block_peer;
    SIM_ARRAY(struct sim_record) records;
};

static inline const struct sim_entry *sim_defined(const struct sim_archive *archive,
                                                  enum sim_defined what, uint64_t number)
{
    return sim_map_find(&archive->definitions, (struct sim_key){what, number});
}

static inline uint64_t sim_member_number(int64_t group, int rank)
{
    return (uint64_t)group << 32 | (uint32_t)rank;
}

/* Keeps a callback's status, and has OTF2 stop if it is a failure. */
static inline OTF2_CallbackCode sim_conclude(struct sim_archive *archive, sl_status status)
{
    archive->status = status;
    return status == SL_OK ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
}

/* Their data is the archive. The caller deletes them. */
OTF2_GlobalDefReaderCallbacks *sim_definition_callbacks(void);
OTF2_EvtReaderCallbacks *sim_event_callbacks(void);

#endif
