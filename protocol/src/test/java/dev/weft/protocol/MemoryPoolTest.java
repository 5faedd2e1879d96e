package dev.weft.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemoryPoolTest {
    @Test
    void aPartKeepsToItsOwnLimitAndToThatOfTheWhole() {
        var whole = new MemoryPool(100);
        MemoryPool first = whole.part(60);
        MemoryPool second = whole.part(60);

        assertThat(first.tryTake(50)).isTrue();
        assertThat(first.tryTake(20)).isFalse();
        assertThat(second.tryTake(55)).isFalse();
        assertThat(whole.used()).isEqualTo(50);

        first.give(50);
        assertThat(second.tryTake(55)).isTrue();
        assertThat(whole.used()).isEqualTo(55);
    }
}
