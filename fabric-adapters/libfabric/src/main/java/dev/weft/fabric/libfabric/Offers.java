package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import dev.weft.fabric.libfabric.Abi.FiDomainAttr;
import dev.weft.fabric.libfabric.Abi.FiEpAttr;
import dev.weft.fabric.libfabric.Abi.FiFabricAttr;
import dev.weft.fabric.libfabric.Abi.FiInfo;
import dev.weft.fabric.libfabric.Abi.FiTxAttr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.agrona.UnsafeApi;
import org.jspecify.annotations.Nullable;

/** An answer of {@code fi_getinfo}: the providers that can do what links need, the best first. */
final class Offers implements AutoCloseable {
    /** Every operation has a context that the provider may use, and none carries completion data. */
    private static final long MODES = Abi.FI_CONTEXT | Abi.FI_CONTEXT2 | Abi.FI_RX_CQ_DATA;

    /** All memory is allocated and registered before use, and the other end is told its key and address. */
    private static final int MR_MODES =
            Abi.FI_MR_LOCAL | Abi.FI_MR_VIRT_ADDR | Abi.FI_MR_ALLOCATED | Abi.FI_MR_PROV_KEY;

    private static final long CAPABILITIES =
            Abi.FI_MSG | Abi.FI_SEND | Abi.FI_RECV | Abi.FI_RMA | Abi.FI_READ | Abi.FI_REMOTE_READ;

    private final Library library = Library.get();
    private final long first;

    /** An empty provider stands for any. The node is where an endpoint is to be, in the provider's terms. */
    Offers(String provider, @Nullable String node) {
        long hints = hints(provider);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment answer = arena.allocate(ValueLayout.JAVA_LONG);
            long name = node == null ? 0 : arena.allocateFrom(node).address();
            long flags = node == null ? 0 : Abi.FI_SOURCE;
            long result = Signals.keptDuring(
                    () -> library.call("fi_getinfo", Library.API_VERSION, name, 0, flags, hints, answer.address()));
            first = (int) result == 0 ? answer.get(ValueLayout.JAVA_LONG, 0) : 0;
        } finally {
            library.call("fi_freeinfo", hints);
        }
    }

    /** The full name, such as {@code verbs;ofi_rxm}, of the best provider of that name that works at an address of this host. */
    static String choose(String wanted, InetAddress local) {
        for (String provider : providers(wanted)) {
            try (var offers = at(provider, local)) {
                if (!offers.isEmpty()) {
                    return provider;
                }
            }
        }
        throw none(wanted, local);
    }

    /** Only a provider whose addresses are IP addresses is bound to this one. Any other takes its first device. */
    static Offers at(String provider, InetAddress local) {
        var anywhere = new Offers(provider, null);
        if (anywhere.isEmpty() || !anywhere.hasIpAddresses() || local.isAnyLocalAddress()) {
            return anywhere;
        }
        anywhere.close();
        return new Offers(provider, local.getHostAddress());
    }

    static FabricException none(String wanted, InetAddress local) {
        List<String> others =
                providers("").stream().map(Offers::shortName).distinct().toList();
        return new FabricException("libfabric has no provider " + (wanted.isEmpty() ? "" : Text.quoted(wanted) + " ")
                + "with reliable datagrams and RMA at " + local.getHostAddress()
                + ". Check the address, the device and FI_PROVIDER with 'fi_info -t FI_EP_RDM'"
                + (others.isEmpty() ? "." : "; this host has " + String.join(", ", others) + "."));
    }

    /** Without the utility provider that libfabric has put over it. */
    static String shortName(String provider) {
        return provider.replaceFirst(";.*", "");
    }

    boolean isEmpty() {
        return first == 0;
    }

    /** The best offer's {@code struct fi_info}, which the methods below describe too. */
    long info() {
        return first;
    }

    int injectBytes() {
        return (int) Math.min(
                Integer.MAX_VALUE, UnsafeApi.getLong(UnsafeApi.getLong(first + FiInfo.TX_ATTR) + FiTxAttr.INJECT_SIZE));
    }

    int mrMode() {
        return UnsafeApi.getInt(mrModeField());
    }

    /** Makes the provider work as if it had asked for these bits of {@code mr_mode} too. */
    void impose(int bits) {
        UnsafeApi.putInt(mrModeField(), mrMode() | bits);
    }

    boolean hasIpAddresses() {
        return switch (UnsafeApi.getInt(first + FiInfo.ADDR_FORMAT)) {
            case Abi.FI_SOCKADDR, Abi.FI_SOCKADDR_IN, Abi.FI_SOCKADDR_IN6, Abi.FI_SOCKADDR_IB -> true;
            default -> false;
        };
    }

    @Override
    public void close() {
        library.call("fi_freeinfo", first);
    }

    private static List<String> providers(String wanted) {
        var names = new ArrayList<String>();
        try (var offers = new Offers(wanted, null)) {
            for (long info = offers.first; info != 0; info = UnsafeApi.getLong(info + FiInfo.NEXT)) {
                long fabric = UnsafeApi.getLong(info + FiInfo.FABRIC_ATTR);
                names.add(C.string(UnsafeApi.getLong(fabric + FiFabricAttr.PROV_NAME)));
            }
        }
        return names.stream().distinct().toList();
    }

    /** No order is asked for: links number their messages, so a provider need not hold any back. */
    private long hints(String provider) {
        long hints = library.call("fi_dupinfo", 0);
        if (hints == 0) {
            throw new OutOfMemoryError("libfabric cannot allocate its hints");
        }
        UnsafeApi.putLong(hints + FiInfo.CAPS, CAPABILITIES);
        UnsafeApi.putLong(hints + FiInfo.MODE, MODES);
        UnsafeApi.putInt(UnsafeApi.getLong(hints + FiInfo.EP_ATTR) + FiEpAttr.TYPE, Abi.FI_EP_RDM);
        long domain = UnsafeApi.getLong(hints + FiInfo.DOMAIN_ATTR);
        UnsafeApi.putInt(domain + FiDomainAttr.THREADING, Abi.FI_THREAD_DOMAIN);
        UnsafeApi.putInt(domain + FiDomainAttr.DATA_PROGRESS, Abi.FI_PROGRESS_MANUAL);
        UnsafeApi.putInt(domain + FiDomainAttr.RESOURCE_MGMT, Abi.FI_RM_ENABLED);
        UnsafeApi.putInt(domain + FiDomainAttr.MR_MODE, MR_MODES);
        if (!provider.isEmpty()) {
            try (Arena arena = Arena.ofConfined()) {
                // fi_freeinfo frees the name.
                long name =
                        C.call(C.libc("strdup"), arena.allocateFrom(provider).address());
                UnsafeApi.putLong(UnsafeApi.getLong(hints + FiInfo.FABRIC_ATTR) + FiFabricAttr.PROV_NAME, name);
            }
        }
        return hints;
    }

    private long mrModeField() {
        return UnsafeApi.getLong(first + FiInfo.DOMAIN_ATTR) + FiDomainAttr.MR_MODE;
    }
}
