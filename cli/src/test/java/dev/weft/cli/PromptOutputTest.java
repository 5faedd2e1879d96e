package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class PromptOutputTest {
    private final List<IOException> failures = new CopyOnWriteArrayList<>();

    @Test
    void recordsOfEverySizeComeOutWholeAndInOrder() {
        var random = new Random(1);
        var expected = new ByteArrayOutputStream();
        var actual = new ByteArrayOutputStream();
        try (var output = PromptOutput.open(actual, failures::add)) {
            for (int size : new int[] {4095, 4096, 0, 4097, 1, 4094, 0, 0, 65_536, 7, 200_001, 3}) {
                for (boolean newline : new boolean[] {true, false}) {
                    byte[] bytes = new byte[size];
                    random.nextBytes(bytes);
                    output.write(bytes, newline);
                    expected.writeBytes(bytes);
                    expected.writeBytes(newline ? new byte[] {'\n'} : new byte[0]);
                }
            }
        }
        assertThat(actual.toByteArray()).isEqualTo(expected.toByteArray());
    }

    @Test
    void smallRecordsShareWritesOfAtMostAPage() {
        List<Integer> writes = new CopyOnWriteArrayList<>();
        var sink = new ByteArrayOutputStream() {
            @Override
            public void write(byte[] bytes, int offset, int length) {
                writes.add(length);
            }
        };
        try (var output = PromptOutput.open(sink, failures::add)) {
            for (int i = 0; i < 10_000; i++) {
                output.write(new byte[99], true);
            }
        }
        assertThat(writes).hasSizeLessThan(5_000).allMatch(size -> size <= 4096 && size % 100 == 0);
        assertThat(writes.stream().mapToInt(size -> size).sum()).isEqualTo(1_000_000);
    }

    @Test
    void aLoneRecordAppearsWithoutMoreTraffic() throws IOException {
        var reader = new PipedInputStream();
        try (var output = PromptOutput.open(new PipedOutputStream(reader), failures::add)) {
            for (byte value = 1; value <= 2; value++) {
                output.write(new byte[] {value}, false);
                assertThat(reader.read()).isEqualTo(value);
            }
        }
    }

    @Test
    void aFailedWriteIsReportedOnce() throws IOException {
        OutputStream broken = OutputStream.nullOutputStream();
        broken.close();
        try (var output = PromptOutput.open(broken, failures::add)) {
            for (int i = 0; i < 10; i++) {
                output.write(new byte[3000], true);
            }
        }
        assertThat(failures).hasSize(1);
    }
}
