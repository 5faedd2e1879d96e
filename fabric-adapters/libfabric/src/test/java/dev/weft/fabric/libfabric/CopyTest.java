package dev.weft.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.nio.ByteBuffer;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CopyTest {
    private static final int ROOM = 20_000;

    private final UnsafeBuffer ring = new UnsafeBuffer(ByteBuffer.allocateDirect(ROOM));

    @BeforeAll
    static void requireLibrary() {
        OfiContract.requireLibrary();
    }

    @ParameterizedTest
    @CsvSource({"true, 100", "true, 16384", "false, 16384"})
    void copiesJustTheBytesNamed(boolean direct, int length) {
        byte[] bytes = new byte[ROOM];
        new Random(1).nextBytes(bytes);
        ByteBuffer memory = direct ? ByteBuffer.allocateDirect(ROOM).put(bytes) : ByteBuffer.wrap(bytes);
        byte[] expected = new byte[ROOM];
        System.arraycopy(bytes, 5 + 7, expected, 18, length);

        Copy.into(ring, 18, new UnsafeBuffer(memory, 5, ROOM - 5), 7, length);

        ring.getBytes(0, bytes);
        assertThat(bytes).isEqualTo(expected);
    }

    @Test
    void refusesToGoBeyondEitherBuffer() {
        var frame = new UnsafeBuffer(ByteBuffer.allocateDirect(ROOM));

        assertThatIndexOutOfBoundsException().isThrownBy(() -> Copy.into(ring, 0, frame, 1, ROOM));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> Copy.into(ring, 1, frame, 0, ROOM));
    }
}
