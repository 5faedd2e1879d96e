package dev.weft.fabric.libfabric;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import org.agrona.UnsafeApi;

/**
 * Calls C functions whose arguments are all integers or pointers. On 64-bit Linux each of those fills one register or stack slot,
 * and a function ignores any beyond its own, so three signatures serve for all.
 */
@SuppressWarnings("restricted")
final class C {
    private static final int MOST_ARGUMENTS = 9;
    private static final MethodHandle FOUR = taking(4);
    private static final MethodHandle SIX = taking(6);
    private static final MethodHandle NINE = taking(MOST_ARGUMENTS);

    private C() {}

    static MemorySegment libc(String name) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(name);
    }

    /** A function in one of an object's tables, which is how the inline functions of libfabric's headers find it. */
    static MemorySegment method(long object, int table, int entry) {
        return MemorySegment.ofAddress(UnsafeApi.getLong(UnsafeApi.getLong(object + table) + entry));
    }

    /** For a variable of the environment, as native code sees it. */
    static void setVariable(String name, String value) {
        try (Arena arena = Arena.ofConfined()) {
            call(
                    libc("setenv"),
                    arena.allocateFrom(name).address(),
                    arena.allocateFrom(value).address(),
                    1);
        }
    }

    static String string(long address) {
        return MemorySegment.ofAddress(address).reinterpret(Integer.MAX_VALUE).getString(0);
    }

    /** Allocates, so it is not for the data path. Where C returns an {@code int}, the caller narrows the result. */
    static long call(MemorySegment function, long... arguments) {
        long[] all = Arrays.copyOf(arguments, MOST_ARGUMENTS);
        return call9(function, all[0], all[1], all[2], all[3], all[4], all[5], all[6], all[7], all[8]);
    }

    static long call4(MemorySegment function, long a, long b, long c, long d) {
        try {
            return (long) FOUR.invokeExact(function, a, b, c, d);
        } catch (Throwable t) {
            throw new IllegalStateException(t);
        }
    }

    static long call6(MemorySegment function, long a, long b, long c, long d, long e, long f) {
        try {
            return (long) SIX.invokeExact(function, a, b, c, d, e, f);
        } catch (Throwable t) {
            throw new IllegalStateException(t);
        }
    }

    static long call9(MemorySegment function, long a, long b, long c, long d, long e, long f, long g, long h, long i) {
        try {
            return (long) NINE.invokeExact(function, a, b, c, d, e, f, g, h, i);
        } catch (Throwable t) {
            throw new IllegalStateException(t);
        }
    }

    private static MethodHandle taking(int count) {
        MemoryLayout[] arguments = Collections.nCopies(count, JAVA_LONG).toArray(MemoryLayout[]::new);
        return Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_LONG, arguments));
    }
}
