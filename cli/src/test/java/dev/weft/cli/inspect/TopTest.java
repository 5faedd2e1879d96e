package dev.weft.cli.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.report.Report;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class TopTest {
    private static final Report BEFORE = Samples.report(10, 1000, 0L, 0L, 5000L);
    private static final Report NOW = Samples.report(12, 7000, 0L, 80L, 5020L);
    private static final Frame FRAME = new Frame.Seen(Instant.EPOCH, NOW, BEFORE);

    @Test
    void ratesAndPercentilesAreOfTheIntervalAlone() {
        JsonNode json = JsonMapper.shared().readTree(Reports.line(FRAME.json()));
        assertThat(json.at("/rates/messagesIn").asDouble()).isEqualTo(3000);
        assertThat(json.at("/rates/latencyP50Ns").asLong()).isEqualTo(1625);
        assertThat(json.at("/rates/latencyP99Ns").asLong()).isEqualTo(9600);
        assertThat(json.at("/clients/0/name").asString()).isEqualTo("checkout");
        assertThat(json.at("/clients/0/messagesInPerSecond").asDouble()).isEqualTo(3000);
        assertThat(json.at("/links/0/messagesOutPerSecond").asDouble()).isEqualTo(3000);
        assertThat(json.at("/links/1/messagesOutPerSecond").isNull()).isTrue();
    }

    @Test
    void anIntervalWithoutSamplesHasNoLatency() {
        assertThat(Rates.between(BEFORE, Samples.report(11, 1000, 0L, 0L, 5000L))
                        .latencyP50Ns())
                .isNull();
    }

    @Test
    void aRestartedBrokerIsNotComparedWithItsPast() {
        assertThat(Rates.follows(BEFORE, NOW)).isTrue();
        assertThat(Rates.follows(BEFORE, Samples.report(2, 7000, 0L, 0L, 0L))).isFalse();
        assertThat(Rates.follows(BEFORE, Samples.report(60, 5, 0L, 0L, 0L))).isFalse();
    }

    @Test
    void anOrdinaryTerminalShowsEveryKindOfTroubleAndCountsWhatIsLeftOut() {
        assertThat(String.join("\n", text(FRAME, 80, 24)))
                .contains("in 3,000/s (293 KiB/s)", "p50 1.6 µs   p99 9.6 µs", "1.0 MiB of 64.0 MiB")
                .containsPattern("checkout, south +billing +orders.> +5 s")
                .contains("stalled 4 s", "\\u001b[2J\\u202e", "unreachable")
                .contains("CLIENT 3/1000");
    }

    @ParameterizedTest
    @CsvSource({"1,1", "20,7", "40,10", "61,17", "80,24", "300,90"})
    void fitsTheScreen(int width, int height) {
        for (Frame frame : List.of(FRAME, new Frame.Missing(Instant.EPOCH, "Lost\nthe broker. ".repeat(40)))) {
            assertThat(text(frame, width, height))
                    .hasSizeBetween(1, height)
                    .allMatch(line -> line.matches("[^\\p{C}]{0," + width + "}"));
        }
    }

    private static List<String> text(Frame frame, int width, int height) {
        return TopView.lines(frame, width, height).stream().map(Line::text).toList();
    }
}
