package dev.weft.system.lab;

import dev.weft.fabric.tck.Prerequisites;

/** For tests of the {@code ofi://} fabric. */
public final class Libfabric {
    private Libfabric() {}

    /** The URL of a listener with this provider. The test is skipped where the library is missing. */
    public static String url(String host, String provider) {
        Prerequisites.requireProgram("fi_info");
        return "ofi://" + host + ":7410?provider=" + provider;
    }
}
