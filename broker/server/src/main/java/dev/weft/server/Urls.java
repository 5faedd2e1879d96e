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
    private static final Pattern PROVIDER = Pattern.compile("\\?provider=\\w{1,32}(;\\w{1,32}){0,2}$");
    private static final Pattern OPEN_MX = Pattern.compile("[^/?]+(?:/([^?]*))?(?:\\?endpoint=(?:[0-2]?\\d|3[01]))?");
    private static final Pattern LIKE_A_MAC = Pattern.compile("\\p{XDigit}{1,2}(:\\p{XDigit}{1,2})+");
    private static final Pattern UNICAST_MAC = Pattern.compile("(?i)(?![0:]+$)[0-9a-f][02468ace](:[0-9a-f]{2}){5}");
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
            throw new FabricException(quoted + " has an unknown scheme. " + Spelling.guess(url.scheme(), SCHEMES)
                    + "Use one of these: " + String.join(", ", SCHEMES) + ".");
        }
        if (url.scheme().equals("tcp") && !hasPort(url.address())) {
            throw new FabricException(quoted + " needs a host and a port up to " + MAX_PORT
                    + ". Write it like tcp://host:7400 or tcp://[::1]:7400.");
        }
        if (url.scheme().equals("ofi")
                && !hasPort(PROVIDER.matcher(url.address()).replaceFirst(""))) {
            throw new FabricException(quoted + " is not a libfabric URL. Write it like ofi://host:7410 or"
                    + " ofi://host:7410?provider=verbs, with a port up to " + MAX_PORT + ".");
        }
        if (url.scheme().equals("ipc") && !url.address().startsWith("/")) {
            throw new FabricException(quoted + " names no absolute directory. Write it like ipc:///dev/shm/weft.");
        }
        if (url.scheme().equals("omx") && !isOpenMx(url.address())) {
            throw new FabricException(quoted + " is not an Open-MX URL. Write it like omx://eth0, omx://eth0/NAME or"
                    + " omx://eth0/02:00:00:00:00:0b, with ?endpoint=N (0 to 31) at the end if need be.");
        }
        return url;
    }

    private static boolean isOpenMx(String address) {
        var form = OPEN_MX.matcher(address);
        if (!form.matches()) {
            return false;
        }
        String host = form.group(1);
        return host == null
                || !LIKE_A_MAC.matcher(host).matches()
                || UNICAST_MAC.matcher(host).matches();
    }

    private static boolean hasPort(String address) {
        var form = ENDS_IN_PORT.matcher(address);
        return form.matches() && Integer.parseInt(form.group(1)) <= MAX_PORT;
    }
}
