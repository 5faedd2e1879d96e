package dev.weft.fabric.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AcceptLimitTest {
    @Test
    void fabricsOfOneProcessShareItsDescriptors() {
        var main = new AcceptLimit(Integer.MAX_VALUE, 1);
        var partition = new AcceptLimit(Integer.MAX_VALUE, 1);

        partition.onAccepted();
        boolean hadRoom = main.makeRoom();
        partition.onReleased(null);

        assertThat(hadRoom).isFalse();
        assertThat(main.makeRoom()).isTrue();
    }
}
