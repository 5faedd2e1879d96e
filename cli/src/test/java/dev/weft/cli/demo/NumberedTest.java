package dev.weft.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NumberedTest {
    @ParameterizedTest
    @CsvSource({"0123, 0", "013, 1", "0213, 2", "0113, 1"})
    void lossRepetitionAndReorderingAreNoticed(String arrivals, long outOfPlace) {
        var sender = new Numbered();
        List<byte[]> messages = Stream.generate(() -> sender.next(64)).limit(4).toList();
        var receiver = new Numbered();

        arrivals.chars().forEach(digit -> receiver.check(messages.get(digit - '0')));

        assertThat(receiver.count()).isEqualTo(arrivals.length());
        assertThat(receiver.outOfPlace()).isEqualTo(outOfPlace);
    }
}
