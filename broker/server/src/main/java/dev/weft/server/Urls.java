package dev.weft.server;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Text;
import java.util.List;
import java.util.ServiceLoader;
import java.util.regex.Pattern;

/**
 * Refuses URLs that could work on no machine. A fabric reads an address only when it is used, which for a second choice
 * is in the middle of a failure. The finer points of an address are still left to it.
 */
public final class Urls {
    private static final Pattern ENDS_IN_PORT = Pattern.compile(".+:(\\d{1,5})/?");
    private static final int MAX_PORT = 65_535;
    private static final List<String> SCHEMES =
            ServiceLoader.load(FabricProvider.class, Urls.class.getClassLoader()).stream()
                    .map(provider -> provider.get().capabilities().scheme())
                    .sorted()
                    .toList();

    private Urls() {}

    /**
     * Reads a URL as a user types it.
     *
     * @throws FabricException if it is malformed, or of no installed fabric
     */
    public static FabricUrl parse(String text) {
        FabricUrl url = FabricUrl.parse(text);
        String quoted = Text.quoted(url.toString());
        if (!SCHEMES.contains(url.scheme())) {
            throw new FabricException(
                    quoted + " has an unknown scheme. Use one of these: " + String.join(", ", SCHEMES) + ".");
        }
        if (url.scheme().equals("tcp") && !hasPort(url.address())) {
            throw new FabricException(quoted + " needs a host and a port up to " + MAX_PORT
                    + ". Write it like tcp://host:7400 or tcp://[::1]:7400.");
        }
        if (url.scheme().equals("ipc") && !url.address().startsWith("/")) {
            throw new FabricException(quoted + " names no absolute directory. Write it like ipc:///dev/shm/weft.");
        }
        return url;
    }

    private static boolean hasPort(String address) {
        var form = ENDS_IN_PORT.matcher(address);
        return form.matches() && Integer.parseInt(form.group(1)) <= MAX_PORT;
    }
}
