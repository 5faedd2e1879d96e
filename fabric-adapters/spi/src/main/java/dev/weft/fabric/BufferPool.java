package dev.weft.fabric;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.function.IntFunction;
import org.agrona.BufferUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Lends buffers to the links of one fabric for as long as they hold bytes, so that an idle link has none. It makes them
 * as they are first needed, and lends the latest one back first, which is still in the processor's cache.
 */
@Internal
public final class BufferPool implements AutoCloseable {
    private final ArrayDeque<UnsafeBuffer> spare = new ArrayDeque<>();
    private final IntFunction<ByteBuffer> allocator;
    private final int length;
    private final int count;
    private final @Nullable BufferPool overflow;
    private int lent;

    /** One link's claim to a buffer. It holds none until it is used. */
    public final class Loan {
        private BufferPool lender = BufferPool.this;
        private @Nullable UnsafeBuffer held;

        private Loan() {}

        /** Borrows a buffer unless one is held. What it contains at first is another link's. */
        public UnsafeBuffer view() {
            if (held == null) {
                lender = overflow != null && lent >= count ? overflow : BufferPool.this;
                held = lender.take();
            }
            return held;
        }

        /** The same memory as {@link #view}. It is cleared when it is borrowed. */
        public ByteBuffer bytes() {
            return view().byteBuffer();
        }

        /** Ends the loan, if there is one. Its view and bytes must not be touched again. */
        public void giveBack() {
            if (held != null) {
                lender.takeBack(held);
                held = null;
            }
        }
    }

    /**
     * Starts out empty.
     *
     * @param count how many buffers it keeps
     * @param overflow lends in its place while that many are out; with none, it makes more and frees them again
     */
    public BufferPool(IntFunction<ByteBuffer> allocator, int length, int count, @Nullable BufferPool overflow) {
        this.allocator = allocator;
        this.length = length;
        this.count = count;
        this.overflow = overflow;
    }

    public Loan newLoan() {
        return new Loan();
    }

    /** Frees the buffers that are not out, and those of the overflow. */
    @Override
    public void close() {
        spare.forEach(BufferUtil::free);
        spare.clear();
        if (overflow != null) {
            overflow.close();
        }
    }

    private UnsafeBuffer take() {
        UnsafeBuffer buffer = spare.isEmpty() ? new UnsafeBuffer(allocator.apply(length)) : spare.pop();
        lent++;
        buffer.byteBuffer().clear();
        return buffer;
    }

    private void takeBack(UnsafeBuffer buffer) {
        lent--;
        if (spare.size() < count) {
            spare.push(buffer);
        } else {
            BufferUtil.free(buffer);
        }
    }
}
