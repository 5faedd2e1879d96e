package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import dev.weft.fabric.libfabric.Abi.FiDomainAttr;
import dev.weft.fabric.libfabric.Abi.FiEpAttr;
import dev.weft.fabric.libfabric.Abi.FiFabricAttr;
import dev.weft.fabric.libfabric.Abi.FiInfo;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.agrona.UnsafeApi;
import org.jspecify.annotations.Nullable;

/** Asks {@code fi_getinfo} for providers, and keeps its answers while a {@link Choice} among them is in use. */
final class Offers implements AutoCloseable {
    private static final long SENDS = Abi.FI_MSG | Abi.FI_SEND | Abi.FI_RECV;
    private static final long READS = Abi.FI_RMA | Abi.FI_READ | Abi.FI_REMOTE_READ;

    private final Library library = Library.get();
    private final List<Long> answers = new ArrayList<>();
    private final Choice choice;
    private final List<Offer> fit;

    /** An empty provider stands for any. The node is where an endpoint is to be, in the provider's terms. */
    Offers(String provider, @Nullable String node) {
        choice = new Choice(ask(provider, node, SENDS | READS), ask(provider, node, SENDS));
        fit = choice.fit();
    }

    /** The full name, such as {@code verbs;ofi_rxm}, of the best provider of that name that works at an address of this host. */
    static String choose(String wanted, InetAddress local) {
        try (var anywhere = new Offers(wanted, null)) {
            for (String provider : anywhere.providers()) {
                try (var offers = at(provider, local)) {
                    if (!offers.fit.isEmpty()) {
                        return provider;
                    }
                }
            }
            throw anywhere.none(wanted, local);
        }
    }

    /** Only a provider whose addresses are IP addresses is bound to this one. Any other takes its first device. */
    static Offers at(String provider, InetAddress local) {
        var anywhere = new Offers(provider, null);
        if (anywhere.fit.isEmpty() || !anywhere.fit.getFirst().hasIpAddresses() || local.isAnyLocalAddress()) {
            return anywhere;
        }
        anywhere.close();
        return new Offers(provider, local.getHostAddress());
    }

    /** Without the utility provider that libfabric has put over it. */
    static String shortName(String provider) {
        return provider.replaceFirst(";.*", "");
    }

    /** The first that will do. The arguments are for the error if none does. */
    Offer best(String wanted, InetAddress local) {
        if (fit.isEmpty()) {
            throw none(wanted, local);
        }
        return fit.getFirst();
    }

    @Override
    public void close() {
        answers.forEach(first -> library.call("fi_freeinfo", first));
    }

    private FabricException none(String wanted, InetAddress local) {
        if (fit.isEmpty() && !choice.offers().isEmpty()) {
            return choice.refusal();
        }
        List<String> others;
        try (var all = new Offers("", null)) {
            others = all.providers().stream().map(Offers::shortName).distinct().toList();
        }
        return new FabricException("libfabric has no provider " + (wanted.isEmpty() ? "" : Text.quoted(wanted) + " ")
                + "with reliable datagrams and RMA at " + local.getHostAddress()
                + ". Check the address, the device and FI_PROVIDER with 'fi_info -t FI_EP_RDM'"
                + (others.isEmpty() ? "." : "; this host has " + String.join(", ", others) + "."));
    }

    private List<String> providers() {
        return fit.stream().map(offer -> offer.source().provider()).distinct().toList();
    }

    private List<Offer> ask(String provider, @Nullable String node, long capabilities) {
        var offers = new ArrayList<Offer>();
        long hints = hints(provider, capabilities);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment answer = arena.allocate(ValueLayout.JAVA_LONG);
            long name = node == null ? 0 : arena.allocateFrom(node).address();
            long flags = node == null ? 0 : Abi.FI_SOURCE;
            long result = Signals.keptDuring(
                    () -> library.call("fi_getinfo", Library.API_VERSION, name, 0, flags, hints, answer.address()));
            long first = (int) result == 0 ? answer.get(ValueLayout.JAVA_LONG, 0) : 0;
            answers.add(first);
            for (long info = first; info != 0; info = UnsafeApi.getLong(info + FiInfo.NEXT)) {
                offers.add(Offer.read(info));
            }
        } finally {
            library.call("fi_freeinfo", hints);
        }
        return offers;
    }

    /** No size is asked for, so that an offer shows its own limits, and no order, so that it holds no message back. */
    private long hints(String provider, long capabilities) {
        long hints = library.call("fi_dupinfo", 0);
        if (hints == 0) {
            throw new OutOfMemoryError("libfabric cannot allocate its hints");
        }
        UnsafeApi.putLong(hints + FiInfo.CAPS, capabilities);
        UnsafeApi.putLong(hints + FiInfo.MODE, Choice.MODES);
        UnsafeApi.putInt(UnsafeApi.getLong(hints + FiInfo.EP_ATTR) + FiEpAttr.TYPE, Abi.FI_EP_RDM);
        long domain = UnsafeApi.getLong(hints + FiInfo.DOMAIN_ATTR);
        UnsafeApi.putInt(domain + FiDomainAttr.THREADING, Abi.FI_THREAD_DOMAIN);
        UnsafeApi.putInt(domain + FiDomainAttr.DATA_PROGRESS, Abi.FI_PROGRESS_MANUAL);
        UnsafeApi.putInt(domain + FiDomainAttr.RESOURCE_MGMT, Abi.FI_RM_ENABLED);
        UnsafeApi.putInt(domain + FiDomainAttr.MR_MODE, Choice.MR_MODES);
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
}
