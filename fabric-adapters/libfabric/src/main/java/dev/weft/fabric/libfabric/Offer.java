package dev.weft.fabric.libfabric;

import dev.weft.fabric.libfabric.Abi.FiDomainAttr;
import dev.weft.fabric.libfabric.Abi.FiEpAttr;
import dev.weft.fabric.libfabric.Abi.FiFabricAttr;
import dev.weft.fabric.libfabric.Abi.FiInfo;
import dev.weft.fabric.libfabric.Abi.FiRxAttr;
import dev.weft.fabric.libfabric.Abi.FiTxAttr;
import org.agrona.UnsafeApi;

/**
 * One entry in an answer of {@code fi_getinfo}.
 *
 * @param info its {@code struct fi_info}, which lasts as long as the answer
 * @param longestTransfer of any of the kinds that were asked for
 * @param receives how many may be posted at once
 * @param mode what the provider demands of its user, as does {@code mrMode} for memory
 */
record Offer(
        long info,
        Source source,
        int longestTransfer,
        int injectBytes,
        int receives,
        long mode,
        int mrMode,
        boolean hasIpAddresses) {
    /**
     * One provider may have several fabrics on one device, as efa has.
     *
     * @param provider its full name, such as {@code verbs;ofi_rxm}
     */
    record Source(String provider, String fabric, String domain) {}

    static Offer read(long info) {
        long fabric = UnsafeApi.getLong(info + FiInfo.FABRIC_ATTR);
        long domain = UnsafeApi.getLong(info + FiInfo.DOMAIN_ATTR);
        return new Offer(
                info,
                new Source(
                        name(fabric + FiFabricAttr.PROV_NAME),
                        name(fabric + FiFabricAttr.NAME),
                        name(domain + FiDomainAttr.NAME)),
                size(UnsafeApi.getLong(info + FiInfo.EP_ATTR) + FiEpAttr.MAX_MSG_SIZE),
                size(UnsafeApi.getLong(info + FiInfo.TX_ATTR) + FiTxAttr.INJECT_SIZE),
                size(UnsafeApi.getLong(info + FiInfo.RX_ATTR) + FiRxAttr.SIZE),
                UnsafeApi.getLong(info + FiInfo.MODE),
                UnsafeApi.getInt(domain + FiDomainAttr.MR_MODE),
                switch (UnsafeApi.getInt(info + FiInfo.ADDR_FORMAT)) {
                    case Abi.FI_SOCKADDR, Abi.FI_SOCKADDR_IN, Abi.FI_SOCKADDR_IN6, Abi.FI_SOCKADDR_IB -> true;
                    default -> false;
                });
    }

    /** Makes the provider work as if it had asked for these bits of {@code mr_mode} too. */
    Offer impose(int bits) {
        UnsafeApi.putInt(UnsafeApi.getLong(info + FiInfo.DOMAIN_ATTR) + FiDomainAttr.MR_MODE, mrMode | bits);
        return read(info);
    }

    private static String name(long field) {
        long address = UnsafeApi.getLong(field);
        return address == 0 ? "" : C.string(address);
    }

    /** A {@code size_t} has no sign, and providers without a limit give the greatest. */
    private static int size(long field) {
        long size = UnsafeApi.getLong(field);
        return size < 0 || size > Integer.MAX_VALUE ? Integer.MAX_VALUE : (int) size;
    }
}
