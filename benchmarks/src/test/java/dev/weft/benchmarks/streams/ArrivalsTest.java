package dev.weft.benchmarks.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ArrivalsTest {
    private final Arrivals arrivals = new Arrivals(Messages.SUBJECTS + 1);

    @Test
    void keysMayOvertakeEachOther() throws Exception {
        for (int number = Messages.SUBJECTS; number >= 1; number--) {
            arrive(number);
        }
        assertThat(arrivals.isOver()).isFalse();
        arrive(Messages.SUBJECTS + 1);
        arrivals.await(0);
    }

    @Test
    void aLossFails() {
        arrive(1);
        assertFails("Only 1 of 1001");
    }

    @Test
    void aRepeatFails() {
        arrive(1);
        arrive(1);
        assertFails("came twice");
    }

    @Test
    void aKeyOutOfOrderFails() {
        arrive(Messages.SUBJECTS + 1);
        arrive(1);
        assertFails("after a later one of its key");
    }

    @Test
    void aChangedByteFails() {
        byte[] body = Messages.CONTENT.array(1);
        body[body.length - 1]++;
        arrivals.accept(1, Messages.TENANT, body);
        assertFails("not what was sent");
    }

    @Test
    void aMissingHeaderFails() {
        arrivals.accept(1, null, Messages.CONTENT.array(1));
        assertFails("lost its header");
    }

    private void arrive(int number) {
        arrivals.accept(number, Messages.TENANT, Messages.CONTENT.array(number));
    }

    private void assertFails(String text) {
        assertThatThrownBy(() -> arrivals.await(0)).hasMessageContaining(text);
    }
}
