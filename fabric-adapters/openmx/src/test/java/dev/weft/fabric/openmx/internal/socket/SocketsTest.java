package dev.weft.fabric.openmx.internal.socket;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.fabric.FabricException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SocketsTest {
    @ParameterizedTest
    @CsvSource({"Mac OS X, aarch64", "Linux, arm"})
    void otherPlatformsAreNamedWithTheRemedy(String system, String architecture) {
        assertThatThrownBy(() -> Sockets.requirePlatform(system, architecture))
                .isInstanceOf(FabricException.class)
                .hasMessage(
                        "Open-MX needs 64-bit Linux, and this is %s on %s. Use a tcp:// URL instead.",
                        system, architecture);
    }
}
