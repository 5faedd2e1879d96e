package dev.weft.cli.omx;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads a capture a frame at a time. What is wrong with the file is a {@link dev.weft.cli.CommandException}. */
interface CaptureReader {
    int ETHERNET = 1;

    /**
     * One record of a capture.
     *
     * @param time seconds since 1970, if the file says
     * @param linkType what kind of header the bytes begin with
     * @param bytes as much of the frame as was kept
     * @param wireLength how long it was
     */
    @SuppressWarnings("ArrayRecordComponent") // it is handed on, and never compared
    record Frame(@Nullable BigDecimal time, int linkType, byte[] bytes, long wireLength) {}

    /** Returns null at the end. */
    @Nullable
    Frame next();

    /** Tells the format by the first four bytes. */
    static CaptureReader open(CaptureInput input) {
        byte[] start = input.peek(Integer.BYTES);
        if (start.length == 0) {
            throw input.failure("is empty. Name a capture, such as 'tcpdump -i IF -w FILE' writes.");
        }
        int magic = start.length < Integer.BYTES ? 0 : ByteBuffer.wrap(start).getInt();
        if (magic == PcapngReader.SECTION) {
            return new PcapngReader(input);
        }
        if (PcapReader.isMagic(magic) || PcapReader.isMagic(Integer.reverseBytes(magic))) {
            return new PcapReader(input);
        }
        if (magic >>> Short.SIZE == 0x1F8B) {
            throw input.failure("is compressed. Unpack it, as in 'zcat FILE | weft omx decode -'.");
        }
        throw input.failure("is neither pcap nor pcapng. Name a capture, such as 'tcpdump -i IF -w FILE' writes.");
    }
}
