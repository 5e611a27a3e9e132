"""Records the UDP packets that reach this test host, until a line comes. Then sends each to the
port that it went to, on loopback: as it was, cut short, and with a bit of its header changed."""

import random
import select
import socket
import sys

IP, UDP, HEADER_BYTES = 0x0800, 17, 40
tap = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM)
tap.bind(("eth0", IP))
print(flush=True)
packets = []
while tap in select.select([tap, sys.stdin], [], [])[0]:
    frame = tap.recv(1 << 16)
    if frame[9] == UDP:
        packets.append((int.from_bytes(frame[22:24], "big"), frame[28:]))

lots = random.Random(1)
sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
for port, packet in packets[:100] + packets[-100:]:
    changed = bytearray(packet)
    changed[lots.randrange(HEADER_BYTES)] ^= 1 << lots.randrange(8)
    for variant in packet, packet[: lots.randrange(len(packet))], changed:
        sender.sendto(variant, ("127.0.0.1", port))
print(len(packets))
