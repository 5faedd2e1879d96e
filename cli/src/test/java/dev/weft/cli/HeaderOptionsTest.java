package dev.weft.cli;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class HeaderOptionsTest {
    @Test
    void theFirstSeparatorEndsTheNameAndTheValueStaysAsItIs() {
        assertThat(HeaderOptions.parse(List.of("url=http://a?b=c", "Sum:1=1", "Type: a, b", "pad= 007\n", "none=")))
                .containsExactly(
                        entry("url", "http://a?b=c"),
                        entry("Sum", "1=1"),
                        entry("Type", "a, b"),
                        entry("pad", " 007\n"),
                        entry("none", ""));
    }

    @Test
    void headersOverTheLimitAreRefused() {
        assertThatThrownBy(() -> HeaderOptions.parse(List.of("a=" + "x".repeat(40_000), "b=" + "x".repeat(40_000))))
                .isInstanceOf(CommandException.class)
                .hasMessageContaining("limit");
    }
}
