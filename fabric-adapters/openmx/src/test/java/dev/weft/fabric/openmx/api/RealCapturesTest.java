package dev.weft.fabric.openmx.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.openmx.internal.engine.Captures;
import dev.weft.fabric.openmx.internal.engine.Captures.Recorded;
import dev.weft.fabric.openmx.internal.engine.Frames;
import dev.weft.fabric.openmx.internal.wire.Packet;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@EnabledIfEnvironmentVariable(named = "WEFT_SHARED", matches = ".+")
class RealCapturesTest {
    private static final String NAMES = "dev.weft.fabric.openmx.internal.engine.Captures#names";

    @ParameterizedTest
    @MethodSource(NAMES)
    void everyFrameDecodesAndEncodesToTheSameBytes(String name) {
        assertThat(Captures.frames(name))
                .isNotEmpty()
                .extracting(Recorded::bytes)
                .allSatisfy(frame -> {
                    Packet packet = Frames.decode(frame);
                    assertThat(packet).isNotNull();
                    assertThat(Captures.meaning(Frames.encode(packet))).isEqualTo(Captures.meaning(frame));
                });
    }

    @ParameterizedTest
    @MethodSource(NAMES)
    void standsInForTheHostThatBegins(String name) {
        new Replay(name, true).run();
    }

    @ParameterizedTest
    @MethodSource(NAMES)
    void standsInForTheHostThatAnswers(String name) {
        new Replay(name, false).run();
    }
}
