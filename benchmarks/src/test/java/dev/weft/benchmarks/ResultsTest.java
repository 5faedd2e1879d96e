package dev.weft.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ResultsTest {
    private final Results results = new Results();

    @Test
    void rateIsComparedByMediansWithNatsOnAsManyHosts() {
        add(Case.WEFT_OMX, List.of(Figure.RATE, Figure.RATE_CPU), 9e6, 2e6, 3e6);
        add(Case.NATS_LOCAL, List.of(Figure.RATE, Figure.RATE_CPU), 1e6);
        add(Case.NATS_ROUTED, List.of(Figure.RATE, Figure.RATE_CPU), 0.4e6, 0.6e6);

        assertThat(results.markdown())
                .contains("| Two hosts: Weft, Open-MX | 3.000 | 2.000 to 9.000 | 6.00 |")
                .contains("| Two hosts: NATS, routed | 0.500 | 0.400 to 0.600 |  |")
                .doesNotContain("Round trip", "Weft, TCP");
    }

    @Test
    void shorterTimeIsFasterAndNoRatioIsGivenWithoutItsBaseline() {
        List<Figure> figures = List.of(Figure.P50, Figure.P99, Figure.P999, Figure.TRIP_CPU);
        add(Case.WEFT_IPC, figures, 20_000);
        add(Case.NATS_LOCAL, figures, 100_000);
        add(Case.WEFT_TCP, figures, 50_000);

        assertThat(results.markdown())
                .contains("| One host: Weft, Aeron IPC | 20.0 | 20.0 to 20.0 | 5.00 |")
                .contains("| Two hosts: Weft, TCP | 50.0 | 50.0 to 50.0 |  |");
    }

    private void add(Case which, List<Figure> figures, double... values) {
        for (double value : values) {
            figures.forEach(figure -> results.add(which, figure, value));
        }
    }
}
