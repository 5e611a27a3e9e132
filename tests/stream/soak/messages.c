/* One message, or a train of short ones that must arrive in order, between two ranks. */
#include "stream/soak/soak.h"
#include "support/random.h"

enum { CARRIAGE_BYTES = 1 << 13 };

/* In both, the modes that block come last. */
enum send_mode { ISEND, ISSEND, SEND_INIT, FREED_ISEND, SEND, SSEND, SEND_MODES };
enum receive_mode { IRECV, RECV_INIT, RECV, MATCHED_IRECV, RECEIVE_MODES };

static void send(struct buffer buffer, int dest, int tag)
{
    MPI_Request request = MPI_REQUEST_NULL;
    switch (random_below(&own, dest != rank && random_below(&own, 2) ? SEND_MODES : SEND)) {
    case ISEND:
        MPI_Isend(buffer.memory, buffer.count, buffer.type, dest, tag, WORLD, &request);
        break;
    case ISSEND:
        MPI_Issend(buffer.memory, buffer.count, buffer.type, dest, tag, WORLD, &request);
        break;
    case SEND_INIT:
        MPI_Send_init(buffer.memory, buffer.count, buffer.type, dest, tag, WORLD, &request);
        MPI_Start(&request);
        break;
    case FREED_ISEND:
        MPI_Isend(buffer.memory, buffer.count, buffer.type, dest, tag, WORLD, &request);
        MPI_Request_free(&request);
        keep_for_round(buffer);
        return;
    case SEND:
        MPI_Send(buffer.memory, buffer.count, buffer.type, dest, tag, WORLD);
        break;
    default:
        MPI_Ssend(buffer.memory, buffer.count, buffer.type, dest, tag, WORLD);
    }
    leave_pending(request, buffer);
}

static void receive(struct buffer buffer, int source, int tag)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Message message;
    int mode = random_below(&own, source != rank && random_below(&own, 2) ? RECEIVE_MODES : RECV);
    source = random_below(&own, 4) ? source : MPI_ANY_SOURCE;
    switch (mode) {
    case IRECV:
        MPI_Irecv(buffer.memory, buffer.count, buffer.type, source, tag, WORLD, &request);
        break;
    case RECV_INIT:
        MPI_Recv_init(buffer.memory, buffer.count, buffer.type, source, tag, WORLD, &request);
        MPI_Start(&request);
        break;
    case RECV:
        MPI_Recv(buffer.memory, buffer.count, buffer.type, source, tag, WORLD, MPI_STATUS_IGNORE);
        buffer_check(&buffer);
        break;
    default:
        MPI_Mprobe(source, tag, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Imrecv(buffer.memory, buffer.count, buffer.type, &message, &request);
    }
    leave_pending(request, buffer);
}

void begin_messages(int step)
{
    int source = random_below(&common, size), dest = random_below(&common, size);
    int count = random_below(&common, 4) ? 1 : 1 + random_below(&common, LONGEST_TRAIN);
    for (int i = 0; i < count; i++) {
        int bytes = draw_length(&common, count > 1 ? CARRIAGE_BYTES : MOST_BYTES);
        /* Long ones are the agent's chief work. */
        if (count == 1 && random_below(&common, 4) == 0)
            bytes = MOST_BYTES - bytes;
        const unsigned char *payload = noise(random_next(&common));
        if (rank == source) {
            struct buffer buffer = random_buffer(bytes, "a send");
            buffer_fill(&buffer, payload);
            send(buffer, dest, step);
        }
        if (rank == dest) {
            struct buffer buffer = random_buffer(bytes, "a receive");
            buffer_expect(&buffer, payload);
            receive(buffer, source, step);
        }
    }
}
