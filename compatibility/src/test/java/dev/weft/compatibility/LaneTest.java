package dev.weft.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.protocol.Envelope;
import dev.weft.protocol.lane.LaneRecord;
import dev.weft.protocol.lane.Ring;
import dev.weft.protocol.lane.RingKeeper;
import dev.weft.protocol.lane.RingReader;
import dev.weft.protocol.lane.RingWriter;
import dev.weft.protocol.sbe.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A lane's memory on a little-endian host, with three records, of which one of two readers has taken the first. */
class LaneTest {
    static final String FIXTURE = "lane.gz";

    private static final int CAPACITY = 64 * 1024;
    private static final int READERS = 2;
    private static final String LARGE = "0123456789".repeat(2_000);

    private record Fields(Kind kind, long callId, int argument, int headersLength, int length)
            implements Envelope.Fields {}

    static void make(Path fixture) throws IOException {
        Fixtures.compress(usedLane(), fixture);
    }

    static List<Path> fixtures() throws IOException {
        return Fixtures.all(FIXTURE);
    }

    /** Its three users may each be of another release, so each must put everything where the others look for it. */
    @ParameterizedTest
    @MethodSource("fixtures")
    void theSameUseLeavesTheSameBytes(Path fixture) throws IOException {
        assertThat(Arrays.mismatch(usedLane(), Fixtures.expand(fixture)))
                .as("the first byte that differs")
                .isEqualTo(-1);
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void theOtherReaderGetsEveryRecord(Path fixture) throws IOException {
        byte[] bytes = Fixtures.expand(fixture);
        var reader = new RingReader(
                new Ring(
                        new UnsafeBuffer(ByteBuffer.allocateDirect(bytes.length).put(bytes))),
                1,
                () -> {},
                () -> 0);
        var records = new ArrayList<String>();

        for (LaneRecord record = reader.claim(); record != null; record = reader.claim()) {
            String payloads =
                    record.buffer().getStringWithoutLengthAscii(record.start(), record.end() - record.start());
            records.add(record.kind() + " " + record.callId() + " " + record.headersLength() + " " + payloads);
        }

        assertThat(records)
                .containsExactly("PUBLISH 0 0 \3\0one\5\0other", "REQUEST 7 4 \10\0headbody", "REPLY 8 0 " + LARGE);
    }

    private static byte[] usedLane() {
        var memory = new UnsafeBuffer(ByteBuffer.allocateDirect(Ring.length(CAPACITY, READERS)));
        new RingKeeper(memory, CAPACITY, READERS);
        var writer = new RingWriter(new Ring(memory), _ -> {});
        var reader = new RingReader(new Ring(memory), 0, () -> {}, () -> 5_000);
        memory.putStringWithoutLengthAscii(writer.begin(new Fields(Kind.PUBLISH, 0, 0, 0, 60), 3, 1_000), "one");
        memory.putStringWithoutLengthAscii(writer.extend(5), "other");
        writer.commit();
        memory.putStringWithoutLengthAscii(writer.begin(new Fields(Kind.REQUEST, 7, 10_000, 4, 60), 8, 0), "headbody");
        writer.commit();
        memory.putStringWithoutLengthAscii(writer.begin(new Fields(Kind.REPLY, 8, 0, 0, 60), LARGE.length(), 0), LARGE);
        writer.commit();
        reader.claim();
        reader.release();
        reader.awaitRecord();
        writer.awaitRoom();
        var bytes = new byte[memory.capacity()];
        memory.getBytes(0, bytes);
        return bytes;
    }
}
