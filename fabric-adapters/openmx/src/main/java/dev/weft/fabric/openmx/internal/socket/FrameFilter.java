package dev.weft.fabric.openmx.internal.socket;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.PullAnswerPacket;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A classic BPF program that keeps the frames of other hosts, VLANs and endpoints out of a ring. */
final class FrameFilter {
    private static final int LOAD_WORD = 0x20;
    private static final int LOAD_HALF = 0x28;
    private static final int LOAD_BYTE = 0x30;
    private static final int LOAD_CONSTANT = 0x00;
    private static final int COPY_TO_X = 0x07;
    private static final int SHIFT_LEFT_BY_X = 0x6C;
    private static final int IF_EQUAL = 0x15;
    private static final int IF_AT_LEAST = 0x35;
    private static final int IF_ANY_BIT = 0x45;
    private static final int RETURN = 0x06;
    private static final int INSTRUCTION_LENGTH = 8;

    /** Not a place in the frame: the kernel's own opinion of whom it is for. */
    private static final int PACKET_TYPE = -0x1000 + 4;

    /** Nor is this: the device that the kernel has given it to, which may be a VLAN's or a macvlan on top of ours. */
    private static final int INTERFACE_INDEX = -0x1000 + 8;

    private static final int PACKET_OTHERHOST = 3;
    private static final int PACKET_OUTGOING = 4;

    private final List<Instruction> program = new ArrayList<>();
    private final Map<Label, Integer> labels = new EnumMap<>(Label.class);

    private enum Label {
        NEXT,
        PROTOCOL,
        NACK,
        PULL_ANSWER,
        ACCEPT,
        DROP
    }

    private record Instruction(int code, int operand, Label yes, Label no) {}

    /**
     * Builds the program.
     *
     * @param outgoing whether it is for the frames that other processes send, instead of those that arrive
     * @param closed a bit for each closed endpoint that we refuse packets for
     * @param refusesStrays whether we also do so for endpoints that cannot exist
     */
    FrameFilter(Nic nic, int endpoint, boolean outgoing, int closed, boolean refusesStrays) {
        long mac = nic.mac();
        add(LOAD_WORD, INTERFACE_INDEX);
        require(nic.index());
        add(LOAD_WORD, PACKET_TYPE);
        if (outgoing) {
            require(PACKET_OUTGOING);
        } else {
            branch(IF_EQUAL, PACKET_OTHERHOST, Label.DROP, Label.NEXT);
            // A neighbour's frame was taken on its way out, and a macvlan or a hairpin port would bring it again.
            add(LOAD_WORD, 8);
            branch(IF_EQUAL, (int) mac, Label.NEXT, Label.PROTOCOL);
            add(LOAD_HALF, 6);
            branch(IF_EQUAL, (int) (mac >>> Integer.SIZE), Label.DROP, Label.NEXT);
        }
        mark(Label.PROTOCOL);
        add(LOAD_HALF, 12);
        require(Packet.ETHER_TYPE);
        add(LOAD_BYTE, 16);
        branch(IF_EQUAL, Packet.RAW, Label.ACCEPT, Label.NEXT);
        add(LOAD_WORD, 2);
        require((int) mac);
        add(LOAD_HALF, 0);
        require((int) (mac >>> Integer.SIZE));

        add(LOAD_BYTE, 16);
        branch(IF_EQUAL, Packet.PULL_REPLY, Label.PULL_ANSWER, Label.NEXT);
        branch(IF_EQUAL, Packet.NACK_MCP, Label.PULL_ANSWER, Label.NEXT);
        branch(IF_EQUAL, Packet.NACK_LIB, Label.NACK, Label.NEXT);
        branch(IF_EQUAL, Packet.HOST_QUERY, Label.ACCEPT, Label.NEXT);
        branch(IF_EQUAL, Packet.HOST_REPLY, Label.ACCEPT, Label.NEXT);

        add(LOAD_BYTE, 17);
        branch(IF_AT_LEAST, EndpointPacket.ENDPOINTS, refusesStrays ? Label.ACCEPT : Label.DROP, Label.NEXT);
        add(COPY_TO_X, 0);
        add(LOAD_CONSTANT, 1);
        add(SHIFT_LEFT_BY_X, 0);
        branch(IF_ANY_BIT, closed | 1 << endpoint, Label.ACCEPT, Label.DROP);

        mark(Label.NACK);
        add(LOAD_BYTE, 25);
        branch(IF_EQUAL, endpoint, Label.ACCEPT, Label.DROP);

        mark(Label.PULL_ANSWER);
        add(LOAD_BYTE, PullAnswerPacket.PULLER_BYTE);
        branch(IF_EQUAL, PullAnswerPacket.magicOf(endpoint, 0) & 0xFF, Label.ACCEPT, Label.DROP);

        mark(Label.ACCEPT);
        add(RETURN, Integer.MAX_VALUE);
        mark(Label.DROP);
        add(RETURN, 0);
    }

    /** As a struct sock_fprog. */
    MemorySegment encode(Arena arena) {
        MemorySegment code = arena.allocate((long) program.size() * INSTRUCTION_LENGTH, Integer.BYTES);
        for (int i = 0; i < program.size(); i++) {
            Instruction instruction = program.get(i);
            long at = (long) i * INSTRUCTION_LENGTH;
            code.set(JAVA_SHORT, at, (short) instruction.code);
            code.set(JAVA_BYTE, at + 2, distance(i, instruction.yes));
            code.set(JAVA_BYTE, at + 3, distance(i, instruction.no));
            code.set(JAVA_INT, at + 4, instruction.operand);
        }
        MemorySegment header = arena.allocate(2L * Long.BYTES, Long.BYTES);
        header.set(JAVA_SHORT, 0, (short) program.size());
        header.set(ADDRESS, Long.BYTES, code);
        return header;
    }

    private byte distance(int from, Label to) {
        return (byte) (labels.getOrDefault(to, from + 1) - from - 1);
    }

    private void add(int code, int operand) {
        branch(code, operand, Label.NEXT, Label.NEXT);
    }

    private void require(int value) {
        branch(IF_EQUAL, value, Label.NEXT, Label.DROP);
    }

    private void branch(int code, int operand, Label yes, Label no) {
        program.add(new Instruction(code, operand, yes, no));
    }

    private void mark(Label label) {
        labels.put(label, program.size());
    }
}
