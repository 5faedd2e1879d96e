package dev.weft.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineSplitterTest {
    @Test
    void keepsEveryByteButTheLineFeeds() {
        assertThat(split(input("a\r\n\n\u00ff\0b\rc\nlast"), 100)).containsExactly("a\r", "", "\u00ff\0b\rc", "last");
    }

    @Test
    void theEndOfTheInputMakesNoEmptyLine() {
        assertThat(split(input(""), 100)).isEmpty();
        assertThat(split(input("\n"), 100)).containsExactly("");
        assertThat(split(input("a\n"), 100)).containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 65_535, 65_536, 65_537, 200_000})
    void aLineMayBeAsLongAsTheLimitAndNoLonger(int limit) {
        String longest = "x".repeat(limit);
        assertThat(split(input(longest + "\n" + longest), limit)).containsExactly(longest, longest);
        for (String end : List.of("", "\n")) {
            assertThatThrownBy(() -> split(input("a\n" + longest + "x" + end), limit))
                    .isInstanceOf(CommandException.class)
                    .hasMessageContainingAll("Line 2", limit + " bytes");
        }
    }

    @Test
    void anEndlessLineIsRefusedSoonAfterTheLimit() {
        var endless = new InputStream() {
            long bytesRead;

            @Override
            public int read() {
                bytesRead++;
                return 'x';
            }
        };
        assertThatThrownBy(new LineSplitter(endless, 300_000)::next).isInstanceOf(CommandException.class);
        assertThat(endless.bytesRead).isEqualTo(300_001);
    }

    @Test
    void aWholeLineIsReturnedWithoutWaitingForMoreInput() {
        var once = new ByteArrayInputStream("a\nb\npartial".getBytes(ISO_8859_1)) {
            @Override
            public int read(byte[] bytes, int offset, int length) {
                assertThat(available()).as("a second read would block").isPositive();
                return super.read(bytes, offset, length);
            }
        };
        var splitter = new LineSplitter(once, 100);
        assertThat(splitter.next()).containsExactly('a');
        assertThat(splitter.next()).containsExactly('b');
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void linesDoNotDependOnHowTheInputIsCutIntoReads(long seed) {
        var random = new Random(seed);
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            byte[] line = new byte[random.nextInt(1 << random.nextInt(18))];
            random.nextBytes(line);
            lines.add(new String(line, ISO_8859_1).replace('\n', '\r'));
        }
        var ragged = new ByteArrayInputStream((String.join("\n", lines) + "\n").getBytes(ISO_8859_1)) {
            @Override
            public int read(byte[] bytes, int offset, int length) {
                return super.read(bytes, offset, Math.min(length, 1 + random.nextInt(1 << random.nextInt(18))));
            }
        };
        assertThat(split(ragged, 1 << 17)).isEqualTo(lines);
    }

    private static InputStream input(String text) {
        return new ByteArrayInputStream(text.getBytes(ISO_8859_1));
    }

    private static List<String> split(InputStream in, int limit) {
        var splitter = new LineSplitter(in, limit);
        List<String> lines = new ArrayList<>();
        for (byte[] line = splitter.next(); line != null; line = splitter.next()) {
            lines.add(new String(line, ISO_8859_1));
        }
        return lines;
    }
}
