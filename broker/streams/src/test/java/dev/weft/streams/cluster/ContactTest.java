package dev.weft.streams.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ContactTest {
    private static final long FIRST = 71;
    private static final long SECOND = 72;

    private final Contact contact = new Contact(at(0));

    @Test
    void whatTheMeshKeptThroughAnOutageDoesNotCount() {
        assertThat(contact.onMessage(FIRST, 1, at(0), at(100))).isTrue();
        assertThat(contact.answers(at(2_000))).isTrue();

        assertThat(contact.onMessage(FIRST, 2, at(200), at(20_000))).isFalse();
        assertThat(contact.answers(at(20_000))).isFalse();

        assertThat(contact.stamp()).as("the echo that lets the two meet again").isEqualTo(2);
        assertThat(contact.onMessage(FIRST, 3, at(20_100), at(20_200))).isTrue();
    }

    @Test
    void whatWasMeantForAnotherRunDoesNotCount() {
        assertThat(contact.onMessage(FIRST, 1, at(5_000), at(100))).isFalse();
    }

    @Test
    void aRestartedMemberIsHeardOnceItsEarlierRunIsSilentAndIsNoTwin() {
        contact.onMessage(FIRST, 1, at(0), at(100));

        assertThat(contact.onMessage(SECOND, 2, at(1_000), at(1_100))).isFalse();
        assertThat(contact.onMessage(SECOND, 3, at(2_000), at(2_100))).isTrue();
        assertThat(contact.onMessage(SECOND, 4, at(2_200), at(2_300))).isTrue();
        assertThat(contact.hasTwin(at(2_300))).isFalse();
    }

    @Test
    void onlyTheRunThatHasThePlaceCanGiveItUp() {
        contact.onMessage(FIRST, 1, at(0), at(100));

        contact.onGoodbye(SECOND, at(200));
        assertThat(contact.onMessage(SECOND, 2, at(200), at(300))).isFalse();
        contact.onGoodbye(FIRST, at(400));
        assertThat(contact.onMessage(SECOND, 3, at(400), at(500))).isTrue();
    }

    private static long at(long ms) {
        return TimeUnit.MILLISECONDS.toNanos(ms);
    }
}
