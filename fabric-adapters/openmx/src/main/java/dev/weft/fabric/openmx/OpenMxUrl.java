package dev.weft.fabric.openmx;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.wire.Mac;
import java.util.OptionalLong;

/**
 * The parts of an {@code omx://} URL.
 *
 * @param interfaceName a local interface
 * @param mac a host on that interface's segment, if the URL names one
 */
record OpenMxUrl(String interfaceName, OptionalLong mac) {
    static OpenMxUrl parse(FabricUrl url) {
        String address = url.address();
        int slash = address.indexOf('/');
        if (slash < 0) {
            return new OpenMxUrl(address, OptionalLong.empty());
        }
        OptionalLong mac = Mac.parse(address.substring(slash + 1));
        if (mac.isEmpty() || !Mac.isUnicast(mac.getAsLong())) {
            throw namesNoHost(url);
        }
        return new OpenMxUrl(address.substring(0, slash), mac);
    }

    static FabricUrl of(String interfaceName, long mac) {
        return new FabricUrl(OpenMxProvider.CAPABILITIES.scheme(), interfaceName + "/" + Mac.format(mac));
    }

    static FabricException namesNoHost(FabricUrl url) {
        return new FabricException(Text.quoted(url.toString())
                + " does not end in a host's MAC address. Write it like omx://eth0/02:00:00:00:00:0b.");
    }
}
