package dev.weft.protocol.lane;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.protocol.Envelope;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RingTest {
    private static final int CAPACITY = 64 * 1024;
    private static final byte[] SUBJECT = {'s'};
    private static final Envelope.Fields ENVELOPE = new Fields();

    private final UnsafeBuffer memory = new UnsafeBuffer(ByteBuffer.allocateDirect(Ring.length(CAPACITY, 2)));
    private final RingKeeper keeper = new RingKeeper(memory, CAPACITY, 2);
    private final List<Integer> rung = new ArrayList<>();
    private final AtomicInteger writerRung = new AtomicInteger();
    private final RingWriter writer = new RingWriter(new Ring(memory), rung::add);
    private final List<RingReader> readers = IntStream.range(0, 2)
            .mapToObj(slot -> new RingReader(new Ring(memory), slot, writerRung::incrementAndGet, System::nanoTime))
            .toList();

    private static final class Fields implements Envelope.Fields {
        @Override
        public Kind kind() {
            return Kind.PUBLISH;
        }

        @Override
        public int length() {
            return Envelope.of(Kind.PUBLISH, SUBJECT, 0, 0, 0, 0).length;
        }

        @Override
        public int headersLength() {
            return 0;
        }

        @Override
        public long callId() {
            return 0;
        }

        @Override
        public int argument() {
            return 0;
        }
    }

    /** Real threads, since what is tested is who wins each race. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void wheneverTheLaneClosesEachReaderHasEachCommittedMessageOnce(long seed) throws Exception {
        var random = new Random(seed);
        ExecutorService threads = Executors.newFixedThreadPool(3);
        try {
            for (int round = 0; round < 100; round++) {
                new RingTest().race(threads, new Random(random.nextLong()), random.nextInt(1500));
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void theSlowestReaderHoldsTheWriterAndWakesIt() {
        int written = 0;
        while (write(written, 1000)) {
            written++;
            read(readers.get(0), new ArrayList<>());
        }
        assertThat(written).isBetween(60, 64);
        writer.awaitRoom();

        var slow = new ArrayList<Integer>();
        read(readers.get(1), slow);

        assertThat(slow).isEqualTo(numbers(written));
        assertThat(writerRung).hasValue(1);
        assertThat(write(written, Ring.maxLength(CAPACITY))).isTrue();
    }

    @Test
    void onlyAReaderThatAskedIsRungAndOnlyOnce() {
        readers.get(1).awaitRecord();

        write(0, 8);
        write(1, 8);

        assertThat(rung).containsExactly(1);
    }

    @Test
    void aRecordThatWasOpenAtTheCloseStaysWithTheWriter() {
        memory.putInt(writer.begin(ENVELOPE, 4, 0), 7, ByteOrder.BIG_ENDIAN);
        writer.extend(0);

        keeper.close(SUBJECT, 1, 0, (position, message) -> {
            throw new AssertionError("nothing was committed");
        });

        assertThat(writer.commit()).isFalse();
        assertThat(writer.takeBack()).containsExactly(new byte[] {0, 0, 0, 7}, new byte[0]);
        assertThat(readers.get(0).claim()).isNull();
    }

    @Test
    void damagedMemoryIsAProtocolErrorAndNoOtherFailure() {
        var random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 500; round++) {
            var lane = new RingTest();
            IntStream.range(0, 4).forEach(number -> lane.write(number, 8));
            int at = random.nextInt(8) == 0
                    ? Ring.slotAt(0) + random.nextInt(8)
                    : lane.memory.capacity() - CAPACITY + random.nextInt(160);
            lane.memory.putByte(at, (byte) random.nextInt());
            try {
                lane.keeper.close(SUBJECT, 1, 0, (position, message) -> {});
            } catch (ProtocolException e) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(50);
    }

    private void race(ExecutorService threads, Random random, int closeAfter) throws Exception {
        Future<Integer> committed = threads.submit(() -> {
            int number = 0;
            while (writer.uncommitted() == 0 && !(writer.isClosed() && random.nextInt(4) == 0)) {
                if (write(number, 4 + random.nextInt(random.nextInt(50) == 0 ? Ring.maxLength(CAPACITY) - 4 : 100))) {
                    number++;
                } else {
                    Thread.yield();
                }
            }
            return number;
        });
        List<Future<List<Integer>>> read = readers.stream()
                .map(reader -> threads.<List<Integer>>submit(() -> {
                    var numbers = new ArrayList<Integer>();
                    while (!committed.isDone()) {
                        read(reader, numbers);
                        Thread.yield();
                    }
                    return numbers;
                }))
                .toList();
        while (keeper.messagesWritten() < closeAfter) {
            Thread.yield();
        }

        List<List<Integer>> inherited = List.of(new ArrayList<>(), new ArrayList<>());
        keeper.close(SUBJECT, 1, 0, (position, message) -> {
            int number = message.large() == null
                    ? message.buffer().getInt(message.offset() + message.payloadsStart() + Wire.PAYLOAD_PREFIX_LENGTH)
                    : -1;
            IntStream.range(0, 2)
                    .filter(slot -> keeper.readTo(slot) <= position)
                    .forEach(slot -> inherited.get(slot).add(number));
        });

        for (int slot = 0; slot < 2; slot++) {
            List<Integer> all = read.get(slot).get();
            inherited.get(slot).forEach(number -> all.add(number < 0 ? all.size() : number));
            assertThat(all).isEqualTo(numbers(committed.get()));
        }
    }

    private boolean write(int number, int length) {
        int at = writer.begin(ENVELOPE, length, 0);
        if (at == RingWriter.NO_ROOM) {
            return false;
        }
        memory.putInt(at, number);
        return writer.commit();
    }

    private static void read(RingReader reader, List<Integer> numbers) {
        for (LaneRecord record = reader.claim(); record != null; record = reader.claim()) {
            numbers.add(record.buffer().getInt(record.start() + (record.isLarge() ? 0 : Wire.PAYLOAD_PREFIX_LENGTH)));
            reader.release();
        }
    }

    private static List<Integer> numbers(int count) {
        return IntStream.range(0, count).boxed().toList();
    }
}
