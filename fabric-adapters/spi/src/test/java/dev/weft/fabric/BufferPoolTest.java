package dev.weft.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BufferPoolTest {
    private final List<Integer> allocated = new ArrayList<>();
    private final BufferPool pool = new BufferPool(this::allocate, 64, 2, new BufferPool(this::allocate, 8, 1, null));

    @Test
    void linksThatTakeTurnsShareOneBufferAndFindItCleared() {
        Stream.generate(pool::newLoan).limit(100).forEach(loan -> {
            assertThat(loan.bytes().remaining()).isEqualTo(64);
            loan.bytes().putInt(1);
            loan.giveBack();
            loan.giveBack();
        });
        assertThat(allocated).containsExactly(64);
    }

    @Test
    void crowdGetsSmallBuffersOfWhichOnlySoManyAreKept() {
        List<BufferPool.Loan> loans = Stream.generate(pool::newLoan).limit(4).toList();
        for (int i = 0; i < 2; i++) {
            assertThat(loans.stream().map(loan -> loan.view().capacity())).containsExactly(64, 64, 8, 8);
            loans.forEach(BufferPool.Loan::giveBack);
        }
        assertThat(allocated).containsExactly(64, 64, 8, 8, 8);
    }

    private ByteBuffer allocate(int length) {
        allocated.add(length);
        return ByteBuffer.allocateDirect(length);
    }
}
