package dev.weft.client.internal;

import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Text;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;

/** Tries a client's URLs in order. */
public final class Connector {
    private static final int MAX_URLS = 32;

    private Connector() {}

    public static Weft connect(WeftOptions options) {
        var failures = new LinkedHashSet<String>();
        for (FabricUrl url : parse(options.urls())) {
            try {
                return ClientThreads.start(options, url);
            } catch (FabricException | WeftException e) {
                failures.add(Text.printable(String.valueOf(e.getMessage())));
            }
        }
        throw new WeftException(Reason.CANNOT_CONNECT, String.join(" ", failures));
    }

    private static List<FabricUrl> parse(String urls) {
        String[] each = urls.split(",", -1);
        if (each.length > MAX_URLS) {
            throw new WeftException(
                    Reason.CANNOT_CONNECT, "There are " + each.length + " URLs. List " + MAX_URLS + " at most.");
        }
        try {
            return Arrays.stream(each).map(FabricUrl::parse).toList();
        } catch (FabricException e) {
            throw new WeftException(Reason.CANNOT_CONNECT, e.getMessage());
        }
    }
}
