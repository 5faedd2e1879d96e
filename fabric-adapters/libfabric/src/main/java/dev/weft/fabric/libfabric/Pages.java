package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricException;
import java.util.ArrayList;
import java.util.List;
import org.agrona.BitUtil;
import org.agrona.UnsafeApi;

/** The memory that an endpoint registers. It is cut from slabs, so that several rings share a huge page. */
final class Pages implements AutoCloseable {
    static final int BYTES = 4096;

    private static final int HUGE_BYTES = 2 * 1024 * 1024;
    private static final int SLAB_BYTES = 4 * HUGE_BYTES;

    /** With room to begin at a huge page. What is never touched takes no memory. */
    private static final int MAPPED_BYTES = SLAB_BYTES + HUGE_BYTES;

    private static final int PROT_READ_WRITE = 0x3;
    private static final int MAP_PRIVATE_ANONYMOUS = 0x22;
    private static final int MADV_HUGEPAGE = 14;

    private final List<Long> mappings = new ArrayList<>();
    private final boolean huge;
    private long next;
    private long end;

    /** A kernel that has no huge page to give uses small ones. */
    Pages(boolean huge) {
        this.huge = huge;
    }

    /** The length is of whole pages, and fits a slab. They are zeroed, and exist. */
    long take(int length) {
        if (next + length > end) {
            long mapping = C.call(C.libc("mmap"), 0, MAPPED_BYTES, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0);
            if (mapping == -1) {
                throw new FabricException("No memory is left for an ofi:// link. Raise 'ulimit -v', or free some.");
            }
            mappings.add(mapping);
            next = BitUtil.align(mapping, HUGE_BYTES);
            end = next + SLAB_BYTES;
            if (huge) {
                C.call(C.libc("madvise"), next, SLAB_BYTES, MADV_HUGEPAGE);
            }
        }
        long address = next;
        next += length;
        UnsafeApi.setMemory(address, length, (byte) 0);
        return address;
    }

    @Override
    public void close() {
        mappings.forEach(mapping -> C.call(C.libc("munmap"), mapping, MAPPED_BYTES));
        mappings.clear();
    }
}
