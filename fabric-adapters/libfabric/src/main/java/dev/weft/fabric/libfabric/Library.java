package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Platform;
import dev.weft.fabric.Text;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** The shared library, which is loaded when it is first needed and then stays. */
final class Library {
    /** The version of the interface that is asked for, 1.11. Later libraries still serve it. */
    static final int API_VERSION = 1 << 16 | 11;

    private static final String PROPERTY = "weft.libfabric";
    private static @Nullable Library loaded;

    private final SymbolLookup symbols;

    private Library(SymbolLookup symbols) {
        this.symbols = symbols;
    }

    /** Blocks for some 0.2 s the first time, and throws a {@link FabricException} that says why if there is none. */
    static synchronized Library get() {
        if (loaded == null) {
            loaded = load(System.getProperty(PROPERTY, "libfabric.so.1"));
        }
        return loaded;
    }

    @SuppressWarnings("restricted")
    static Library load(String file) {
        if (Platform.current() != Platform.LINUX || ValueLayout.ADDRESS.byteSize() != Long.BYTES) {
            throw new FabricException("The ofi:// fabric needs 64-bit Linux. Use tcp:// instead.");
        }
        String cause = "The ofi:// fabric is absent, because " + Text.quoted(file);
        String remedy =
                ". Install libfabric 1.11 or later (on Debian: apt install libfabric1), or name its file with -D"
                        + PROPERTY + "=FILE.";
        Signals.forbidPsmHandlers();
        // By default a full frame is a few bytes too long for tcp and verbs to send at once, so they would read it.
        // Ends with different values do not connect, so the user's are overruled.
        C.setVariable("FI_OFI_RXM_BUFFER_SIZE", Integer.toString(Station.RECEIVE_BYTES));
        C.setVariable("FI_OFI_RXM_EAGER_LIMIT", Integer.toString(Station.RECEIVE_BYTES));
        Library library;
        try {
            library = new Library(Signals.keptDuring(() -> SymbolLookup.libraryLookup(file, Arena.global())));
        } catch (IllegalArgumentException e) {
            throw new FabricException(cause + " cannot be loaded" + remedy, e);
        }
        if (library.symbols.find("fi_version").isEmpty()) {
            throw new FabricException(cause + " is not libfabric" + remedy);
        }
        if ((int) library.call("fi_version") < API_VERSION) {
            throw new FabricException(cause + " is version " + library.version() + remedy);
        }
        return library;
    }

    String version() {
        int version = (int) call("fi_version");
        return (version >>> 16) + "." + (version & 0xFFFF);
    }

    long call(String function, long... arguments) {
        return C.call(symbols.findOrThrow(function), arguments);
    }

    /** The words for an error number of either sign. */
    String describe(int error) {
        return C.string(call("fi_strerror", Math.abs(error)));
    }
}
